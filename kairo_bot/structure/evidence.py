"""What an alert's sentences say, apart from the measurements and ids that change at every firing."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from kairo_bot.core.structure import Structure
from kairo_bot.core.terms import terms_of
from kairo_bot.structure import values
from kairo_bot.structure.labels import label_of
from kairo_bot.structure.rules import SMALL_WORDS
from kairo_bot.structure.titles import without_times_and_amounts

MOST_SWAPPED = 2  # Words. With more, two sentences are not from one template.
FEWEST_KEPT = 2

_TOKEN = re.compile(r"[\w/][\w./:-]*\w|\w")
_NAME = re.compile(r"/?[\w/](?:[\w./-]|:(?=[/\d]))*(?<![.-])")
_SEARCHED = 8_000  # Characters.
_MENTIONS_AND_DAYS = re.compile(r"(?<!\w)@[\w.-]+|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b")
_LINK = re.compile(r"https?://([^\s/]+)\S*")
_ERROR = re.compile(r"\b[A-Z]\w+(?:Error|Exception)\b|(?i:\b(?:fatal|error|panic|x509|caused by)): .{15,}")


class _Token(NamedTuple):
    text: str
    stem: str


@lru_cache(maxsize=1024)
def _sentences(evidence: str, members_matter: bool) -> list[list[_Token]]:
    lines = without_times_and_amounts(_MENTIONS_AND_DAYS.sub("", _LINK.sub(r"\1", evidence))).split("\n")
    compared = values.exact_of if members_matter else values.stem_of

    def stem(token: str) -> str:
        return token.lower() if token.isalpha() else "" if values.is_measurement(token) else compared(token)

    tokens = ((_Token(token, stem(token)) for token in _TOKEN.findall(line)) for line in lines)
    return [[token for token in line if token.stem] for line in tokens]


def says_the_same(then: str, now: str) -> bool:
    return then == now or tokens_of(then) == tokens_of(now)


@lru_cache(maxsize=256)
def tokens_of(evidence: str) -> set[str]:
    return {stem for sentence in _sentences(evidence, False) for _, stem in sentence}


@lru_cache(maxsize=1024)
def words_of(evidence: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, terms_of(" ".join(tokens_of(evidence))).words))


def names_all(alert: Structure, text: str, wanted: Sequence[str]) -> bool:
    """Whether its labels have each of these values; or its text, if it has no labels."""
    if not wanted:
        return True
    named = [label.value for label in alert.labels] or _NAME.findall(text[:_SEARCHED])
    return {label_of("", each).exact for each in named}.issuperset(label_of("", each).exact for each in wanted)


def errors_in(evidence: str) -> set[frozenset[str]]:
    """The exceptions and error messages that it quotes."""
    return {words_of(found) for found in _ERROR.findall(evidence)}


def _is_a_level(word: str) -> bool:
    return values.is_severity(word) or word in ("ok", "resolved", "recovered")


def swapped_words(then: str, now: str, members_matter: bool = False) -> Iterator[tuple[str, str]]:
    """Where a sentence is an earlier one but for a word or two, as when another name fills the same template."""
    for old, new in _changed_sentences(then, now, members_matter):
        if len(old) == len(new):
            swaps = [(a, b) for a, b in zip(old, new, strict=True) if a.stem != b.stem]
            if len(swaps) <= min(MOST_SWAPPED, len(old) // 2) and len(old) - len(swaps) >= FEWEST_KEPT:
                yield from ((a.text, b.text) for a, b in swaps if _mean_other_things([a], [b]))


def swapped_phrases(then: str, now: str) -> Iterator[tuple[str, str]]:
    """Where a sentence opens as an earlier one does and then says something else: "will expire", "has expired"."""
    for old, new in _changed_sentences(then, now, False):
        start = _kept_from_the_start(old, new)
        end = _kept_from_the_start(old[start:][::-1], new[start:][::-1])
        before, after = old[start : len(old) - end], new[start : len(new) - end]
        if start and before and after and _mean_other_things(before, after):
            yield " ".join(token.text for token in before), " ".join(token.text for token in after)


def _changed_sentences(then: str, now: str, members_matter: bool) -> Iterator[tuple[list[_Token], list[_Token]]]:
    """Each new sentence, with the one most like it among those that have gone."""
    earlier, later = (
        {tuple(token.stem for token in sentence): sentence for sentence in _sentences(each, members_matter)}
        for each in (then, now)
    )
    if gone := [stems for stems in earlier if stems not in later]:
        for stems in (each for each in later if each not in earlier):
            nearest = max(gone, key=lambda old: len(set(old).intersection(stems)))
            yield earlier[nearest], later[stems]


def _kept_from_the_start(old: list[_Token], new: list[_Token]) -> int:
    return len(list(takewhile(lambda pair: pair[0].stem == pair[1].stem, zip(old, new, strict=False))))


def _mean_other_things(old: list[_Token], new: list[_Token]) -> bool:
    """Another level, a plural or a small word does not."""
    old, new = ([token for token in each if token.stem not in SMALL_WORDS] for each in (old, new))
    if all(_is_a_level(token.stem) for token in (*old, *new)):
        return False
    return len(old) != len(new) or any(
        a.stem.removesuffix("s") != b.stem.removesuffix("s") for a, b in zip(old, new, strict=True)
    )
