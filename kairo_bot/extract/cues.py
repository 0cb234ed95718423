"""Which cues a sentence holds, found in one pass over its words."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import product, takewhile

from kairo_bot.core.episode import Outcome
from kairo_bot.core.terms import word_set
from kairo_bot.extract.lexicon import PHRASES, Cue

_WORD = re.compile(r"\w+|;")
_IN_A_YEAR = re.compile(r"in 20\d\d")
_SPELLINGS = {
    ", ": " ; ",
    ": ": " ; ",
    " - ": " ; ",
    "’": "'",
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "n't": " not",
    "'ll": " will",
    "'re": " are",
    "let's": "let us",
    "it's": "it is",
    "that's": "that is",
}
_NEGATION_REACH = 3  # words: "did not seem to fix"
_CLAUSE_STARTS = word_set("; and but so then we until after")
_DETERMINERS = word_set("the a an their our its any")
_SUCCESS = {Cue.FIXED, Cue.RECOVERED}
_VOID_IF_NEGATED = {Cue.REMEDY, Cue.CAUSE, Cue.HARMFUL, Cue.CLEARED}
_COMMON = word_set("""
    the and was were for that this with from had has have been are its our their which all not but then after
    when into out back issue incident problem team""")
_DOERS = word_set("""
    we i team engineer engineers engineering sre sres ops oncall call responder responders operator operators
    admin admins administrator administrators developer developers staff dba dbas maintainer maintainers
    technician contractor member colleague someone he she""")
_ADVERBS = word_set(
    "then also have had has quickly immediately manually eventually finally first temporarily therefore now"
)
_IRREGULAR_DEEDS = word_set("ran rebuilt took put set sent brought shut split cut wrote withdrew spun gave made")
_NOT_DEEDS = word_set("""
    noticed observed received experienced encountered realized realised discovered identified determined
    decided started continued confirmed learned believed suspected assumed needed wanted expected detected
    investigated checked looked reviewed examined verified monitored tried attempted reported alerted paged
    notified informed contacted declared escalated joined acknowledged discussed agreed failed missed lacked
    caused triggered affected impacted resolved mitigated fixed recovered repaired opened closed posted
    communicated suffered worked estimated elevated degraded delayed related unrelated planned scheduled
    debugged compared tested automated detailed limited need based called asked raised
    published facilitated managed noted listed mentioned followed concluded diagnosed traced""")
_STEM_LENGTH = 5


@dataclass(slots=True)
class _Node:
    cues: set[Cue] = field(default_factory=set)
    following: dict[str, "_Node"] = field(default_factory=dict)


@cache
def _phrase_tree() -> _Node:
    root = _Node()
    for cue, phrases in PHRASES.items():
        for phrase in phrases.split(","):
            slots = [slot.rstrip("?").split("/") + [""] * slot.endswith("?") for slot in phrase.split()]
            for choice in product(*slots):
                node = root
                for word in " ".join(choice).replace("_", " ").split():
                    node = node.following.setdefault(word, _Node())
                node.cues.add(cue)
    return root


def words_of(text: str) -> list[str]:
    text = text.lower()
    for short, long in _SPELLINGS.items():
        text = text.replace(short, long)
    return _WORD.findall(text)


def find_cues(words: list[str]) -> dict[Cue, int]:
    """Each cue, with the position of the word where it first begins."""
    first_words = _phrase_tree().following
    found: dict[Cue, int] = {}
    taken = 0
    for start, word in enumerate(words):
        if word not in first_words:
            continue
        node: _Node | None = first_words[word]
        cues: set[Cue] = set()
        end = start + 1
        while node:
            if node.cues and end > taken:
                cues, taken = node.cues, end
            node = node.following.get(words[end]) if end < len(words) else None
            end += 1
        if word == "stopped" and "".join(words[start + 1 : start + 2]).endswith("ing"):
            cues = {Cue.TROUBLE}
        elif cues and start:
            cues = _in_context(cues, word, words[max(0, start - _NEGATION_REACH) : start])
        for cue in cues:
            found.setdefault(cue, start)
    if Cue.RECOVERED in found and {"but", "not"} <= set(words[found[Cue.RECOVERED] :]):
        del found[Cue.RECOVERED]  # "the host came back, but the service did not"
    if _IN_A_YEAR.fullmatch(" ".join(words[:2])):
        found[Cue.HISTORY] = 0
    if (deed := _first_deed(words)) is not None:
        found[Cue.DEED] = deed
    return found


def _in_context(cues: set[Cue], word: str, before: list[str]) -> set[Cue]:
    if before[-1] in _DETERMINERS and word.endswith("ed"):  # "the deployed version"
        return cues - {Cue.REMEDY, Cue.RECOVERED}
    if before[-2:] == ["had", "been"]:  # "had been restarted" describes the time before the incident
        return cues - {Cue.REMEDY}
    negated = before[-1] in ("no", "without") or (word == "to" and before[-1] in ("failed", "unable"))
    for other in takewhile(lambda other: other not in _CLAUSE_STARTS, reversed(before)):
        negated = negated or other in ("not", "never", "neither", "nor")
    if not negated:
        return cues
    return {Cue.FAILED} if cues & _SUCCESS else cues - _VOID_IF_NEGATED


def _first_deed(words: list[str]) -> int | None:
    """Find the first past-tense verb that opens the sentence or follows a responder, such as "we"."""
    for place, word in enumerate(words):
        if (word.endswith("ed") or word in _IRREGULAR_DEEDS) and word not in _NOT_DEEDS:
            before = [other for other in words[max(0, place - 3) : place] if other not in _ADVERBS]
            if not before or before[-1] in _DOERS:
                return place
    return None


def stated_outcome(cues: dict[Cue, int]) -> Outcome:
    """What the wording says became of an action."""
    if Cue.HARMFUL in cues:
        return "harmful"
    if Cue.PARTIAL in cues:
        return "partial"
    success = max(cues.get(Cue.FIXED, -1), cues.get(Cue.RECOVERED, -1))
    failure = max(cues.get(Cue.FAILED, -1), cues.get(Cue.CLEARED, -1))
    if Cue.STILL in cues and cues.get(Cue.TROUBLE, -1) > cues[Cue.STILL]:
        failure = max(failure, cues[Cue.STILL])
    if success == failure:
        return "unknown"
    if success > failure:
        return "worked"
    # "Errors subsided but latency persists" is a partial success; "to fix it, with no luck" is a failure.
    return "partial" if Cue.RECOVERED in cues else "failed"


def stems(words: list[str]) -> frozenset[str]:
    """Return the stems of the uncommon words, which are enough to notice that two sentences say the same."""
    return frozenset(word[:_STEM_LENGTH] for word in words if len(word) > 2 and word not in _COMMON)


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of `one` that `other` also has."""
    return len(one & other) / len(one) if one else 0.0
