"""What an alert's sentences say, apart from the measurements and ids that change at every firing."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from kairo_bot.core.terms import terms_of
from kairo_bot.structure import values
from kairo_bot.structure.titles import without_times_and_amounts

MOST_SWAPPED = 2  # Words. With more, two sentences are not from one template.
FEWEST_KEPT = 2

_TOKEN = re.compile(r"[\w/][\w./:-]*\w|\w")
_NAME = re.compile(r"/?[\w/](?:[\w./-]|:(?=[/\d]))*(?<![.-])")
_SEARCHED = 8_000  # Characters.
_MENTION = re.compile(r"(?<!\w)@[\w.-]+")
_LINK = re.compile(r"https?://([^\s/]+)\S*")
_ERROR = re.compile(r"\b[A-Z]\w+(?:Error|Exception)\b|(?i:\b(?:fatal|error|panic|x509|caused by)): .{15,}")


@lru_cache(maxsize=1024)
def _sentences(evidence: str, members_matter: bool) -> list[list[tuple[str, str]]]:
    """Each line's tokens, as written and as compared."""
    lines = without_times_and_amounts(_MENTION.sub("", _LINK.sub(r"\1", evidence))).split("\n")
    kept = ([token for token in _TOKEN.findall(line) if not values.is_measurement(token)] for line in lines)
    compared = values.exact_of if members_matter else values.stem_of
    return [[(token, stem) for token in line if (stem := compared(token))] for line in kept]


def says_the_same(then: str, now: str) -> bool:
    return then == now or tokens_of(then) == tokens_of(now)


@lru_cache(maxsize=256)
def tokens_of(evidence: str) -> set[str]:
    return {stem for sentence in _sentences(evidence, False) for _, stem in sentence}


@lru_cache(maxsize=1024)
def words_of(evidence: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, terms_of(" ".join(tokens_of(evidence))).words))


def names_all(text: str, wanted: Sequence[str]) -> bool:
    """Whether the text names each of these, or another member of its fleet."""
    named = {values.stem_of(token) for token in _NAME.findall(text[:_SEARCHED])} if wanted else set()
    return named.issuperset(map(values.stem_of, wanted))


def errors_in(evidence: str) -> set[frozenset[str]]:
    """The exceptions and error messages that it quotes."""
    return {words_of(found) for found in _ERROR.findall(evidence)}


def _is_a_level(word: str) -> bool:
    return values.is_severity(word) or word in ("ok", "resolved", "recovered")


def swapped_words(then: str, now: str, members_matter: bool = False) -> Iterator[tuple[str, str]]:
    """Where a sentence is an earlier one but for a word or two, as when another name fills the same template."""
    if then == now:
        return
    earlier, later = _sentences(then, members_matter), _sentences(now, members_matter)
    known, kept = ([[stem for _, stem in sentence] for sentence in each] for each in (earlier, later))
    for sentence, stems in zip(later, kept, strict=True):
        if stems in known:
            continue
        for old, old_stems in zip(earlier, known, strict=True):
            if len(old) != len(sentence) or old_stems in kept:
                continue
            swaps = [(a, b) for a, b in zip(old, sentence, strict=True) if a[1] != b[1]]
            swaps = [(a, b) for a, b in swaps if not (_is_a_level(a[1]) and _is_a_level(b[1]))]
            if len(swaps) <= min(MOST_SWAPPED, len(old) // 2) and len(old) - len(swaps) >= FEWEST_KEPT:
                yield from ((a[0], b[0]) for a, b in swaps if words_of(a[1]) != words_of(b[1]) or not a[1].isalpha())
                break
