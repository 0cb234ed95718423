"""Whether two root causes are one cause in other words."""

from functools import lru_cache

from kairo_bot.core.actions import NEGATIONS, key_words, same_action
from kairo_bot.core.episode import Episode
from kairo_bot.core.terms import terms_of
from kairo_bot.recall.entries import Entry
from kairo_bot.recall.excerpts import LONGEST_LINE
from kairo_bot.recall.thesaurus import Thesaurus

# Two causes are the same when they share at least this much of the shorter one's words.
SAME_CAUSE = 0.7  # This keeps "primary disk full" apart from "replica disk full".
UNRELATED_CAUSE = 0.25  # Linked episodes belong together, so their causes are unrelated only up to this share.
MOST_FIXES = 20  # Only this many of an episode's fixes are compared.

_THESAURUS = Thesaurus()


def cause_key(cause: str | None) -> str:
    """The cause's key words, sorted and joined by spaces. Empty when there is no cause."""
    return " ".join(sorted(key_words(cause[:LONGEST_LINE]))) if cause else ""


def same_cause(key: str, other_key: str) -> bool:
    ours, theirs = set(key.split()), set(other_key.split())
    return _overlap(ours, theirs) >= SAME_CAUSE and ours.isdisjoint(NEGATIONS) == theirs.isdisjoint(NEGATIONS)


def have_one_cause(one: Entry, other: Entry) -> bool:
    """ "Log files filled the volume" is nearly "WAL files filled the volume", but their fixes tell them apart."""
    ours, theirs = set(one.cause.split()), set(other.cause.split())
    fixes_agree = not (one.fix and other.fix) or same_cause(one.fix, other.fix)
    return same_cause(one.cause, other.cause) and (ours <= theirs or theirs <= ours or fixes_agree)


def compete(one: Episode, other: Episode) -> bool:
    """Whether linked episodes have unrelated causes, and also opposite boundaries or no fix in common."""
    if not (one.root_cause and other.root_cause) or one.root_cause == other.root_cause:
        return False
    if _overlap(_ideas(one.root_cause), _ideas(other.root_cause)) > UNRELATED_CAUSE:
        return False
    opposite = {one.classification, other.classification} == {"internal", "vendor_side"}
    return opposite or (bool(_fixes(one) and _fixes(other)) and not share_a_fix(one, other))


def share_a_fix(one: Episode, other: Episode) -> bool:
    return any(same_action(ours, theirs) for ours in _fixes(one) for theirs in _fixes(other))


def _fixes(episode: Episode) -> list[str]:
    return [action.text for action in episode.actions if action.outcome in ("worked", "partial")][:MOST_FIXES]


@lru_cache(maxsize=1024)
def _ideas(cause: str) -> set[str]:
    return {*cause_key(cause).split(), *_THESAURUS.concepts(terms_of(cause[:LONGEST_LINE]).words)}


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)
