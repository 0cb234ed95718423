"""Turns text into terms that stay the same from one firing of a failure to the next."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

LONGEST_CHUNK = 200  # A longer run without spaces is split, which bounds the regular expressions' time.

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CHUNK = re.compile(rf"\S{{1,{LONGEST_CHUNK}}}")
_VOLATILE = re.compile(
    r"""(?<![a-z0-9])(?:
        \d{4}[-/]\d\d[-/]\d\d(?:T[\d:.]+Z?)?                        # date
      | \d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?Z?                          # time
      | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}                 # UUID
      | (?<=-)[b-df-hj-np-tv-z2-9]{8,10}-[b-df-hj-np-tv-z2-9]{5}    # the pod of a Deployment
      | 0x[0-9a-f]{9,} | (?=[a-f]*\d)[0-9a-f]{7,}                   # address, hash, long number
      | \d+(?:[.,]\d+)?(?:%|[nuμm]?s|m|h|[kmgt]i?b|[kmg]i?|min|sec) # measured value
      | (?<!\.)\d+\.\d+(?!\.\d)
    )(?![a-z0-9])""",
    re.VERBOSE | re.IGNORECASE,
)
_TOKEN = re.compile(rf"([{_CJK}]+)|([^\W{_CJK}]+(?:[.\-][^\W{_CJK}]+)*)")
_JOINT = re.compile(r"[._\-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NUMBERED = re.compile(r"[a-z][-_]\d\d?$", re.IGNORECASE)
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|(?<![sui])s)$")
_DOUBLED = re.compile(r"([bdgmnprt])\1$")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be been but by for from had has have i if in into is it its of on or our s so"
        " t that the their then there these they this to was we were when which while will with you",
    )
)


class Terms(NamedTuple):
    words: list[str]  # stems, in order; Chinese, Japanese and Korean as pairs of characters
    identifiers: list[str]  # compounds, whole: dim_plant_region, ora-12839


def terms_of(text: str) -> Terms:
    """The words and identifiers of a text, without timestamps, hashes and measured values."""
    words: list[str] = []
    identifiers: list[str] = []
    for chunk in map(_read_chunk, _CHUNK.findall(text)):
        words += chunk.words
        identifiers += chunk.identifiers
    return Terms(words, identifiers)


def plain_words(text: str) -> list[str]:
    """The words as the embedding model reads them best: lower case, compounds split, no punctuation or digits."""
    return [word for chunk in _CHUNK.findall(text) for word in _read_chunk(chunk).plain]


def surface_forms(text: str) -> dict[str, str]:
    """How each term was first written in the text, for showing to people."""
    forms: dict[str, str] = {}
    for chunk in map(_read_chunk, _CHUNK.findall(text)):
        for term, form in chunk.forms:
            forms.setdefault(term, form)
    return forms


class _Chunk(NamedTuple):
    words: tuple[str, ...]
    identifiers: tuple[str, ...]
    plain: tuple[str, ...]
    forms: tuple[tuple[str, str], ...]


@lru_cache(maxsize=8192)
def _read_chunk(chunk: str) -> _Chunk:
    words: list[str] = []
    identifiers: list[str] = []
    plain: list[str] = []
    forms: list[tuple[str, str]] = []
    for unspaced, token in _TOKEN.findall(_VOLATILE.sub(" ", unicodedata.normalize("NFKC", chunk))):
        if unspaced:
            pairs = [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
            words += pairs
            forms += zip(pairs, pairs, strict=True)
            plain.append(unspaced)
            continue
        parts = [part for part in _JOINT.split(token) if part]
        if len(parts) > 1:
            identifiers.append(token.casefold())
            forms.append((token.casefold(), token))
        # A host's number is left out, so that `web-1` and `db-1` share no word.
        ordinal = parts[-1] if _NUMBERED.search(token) else None
        for part in parts:
            if len(part) > (2 if part.isdigit() else 1):
                plain.append(part.lower())
            is_ordinal = part == ordinal
            if part.casefold() not in _STOP_WORDS and not is_ordinal:
                words.append(_stem(part.casefold()))
                forms.append((words[-1], part))
    return _Chunk(tuple(words), tuple(identifiers), tuple(plain), tuple(forms))


def _stem(word: str) -> str:
    """Folds English plurals and tenses: "queries" and "query", "stopped" and "stops"."""
    stem = _DOUBLED.sub(r"\1", _ENDING.sub("", word))
    if len(stem) > 3:
        stem = stem.removesuffix("e")
    return stem[:-1] + "i" if len(stem) > 3 and stem.endswith("y") else stem


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
