"""How alike wordings are, signal by signal."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from kairo_bot.recall.background import Background
from kairo_bot.recall.entries import (
    IN_FIX,
    IN_OPENING,
    IN_TITLE,
    MARK_BITS,
    PAIR,
    Floats,
    Hashes,
    Wording,
    hashes,
    unit_vectors,
)

RARITY_POWER = 5  # Rarity is raised to this power, so that one shared error code outweighs many everyday words.
EVIDENCE_UNIT = 3  # Evidence is divided by this, so that one rare term in a body counts for little.
MEANING_PER_COVERAGE = 0.85  # Where a vector is missing, meaning is estimated as this share of coverage.

_MARKS = (1 << MARK_BITS) - 1
_EMPHASIS = np.array([1 + bool(m & IN_TITLE) + 2 * bool(m & IN_OPENING) for m in range(_MARKS + 1)], np.float32)
_NO_KEY = -1
_TINY = 1e-9


def term_weights(alert: Wording, background: Background) -> Floats:
    """What each of the alert's terms is worth when looking for candidates."""
    terms = np.frombuffer(alert.terms, "<u4")
    weights: Floats = _EMPHASIS[terms & _MARKS] * background.rarity(terms >> MARK_BITS) ** 3
    return weights


def text_signals(
    alert: Wording, others: Sequence[Wording], background: Background, *, fixes: bool = False
) -> dict[str, Floats]:
    """Each text signal of the alert against each other wording. Terms of fixes count only with `fixes`."""
    ours, (theirs, ends) = np.frombuffer(alert.terms, "<u4"), _joined(others)
    mine, shared = _shared(ours, theirs)
    if not fixes:
        kept = theirs[shared] & IN_FIX == 0
        mine, shared = mine[kept], shared[kept]
    owners = ends.searchsorted(shared, "right")
    emphasis, rarity = _EMPHASIS[ours & _MARKS], background.rarity(ours >> MARK_BITS)
    evidence = (emphasis * rarity**RARITY_POWER)[mine] * _EMPHASIS[theirs[shared] & _MARKS]
    said = emphasis * rarity * (ours & PAIR == 0)
    coverage = np.bincount(owners, said[mine], len(others)) / (said.sum() + _TINY)
    topic, meaning = _cosines(alert, others, MEANING_PER_COVERAGE * coverage, [0, background.centre])
    return {
        "rare_terms": np.log1p(np.bincount(owners, evidence, len(others)) / EVIDENCE_UNIT),
        "coverage": coverage,
        "meaning": meaning,
        "topic": topic,
    }


def likeness(alert: Wording, others: Sequence[Wording], rarity: Callable[[Hashes], Floats]) -> Floats:
    """How much each other wording is the same kind of alert as this one, from 0 to 1. It is symmetric."""

    def weigh(terms: Hashes) -> Floats:
        squares: Floats = (terms & PAIR == 0) * rarity(hashes(terms.tobytes())) ** 2
        return squares

    ours, (theirs, ends) = np.frombuffer(alert.terms, "<u4"), _joined(others)
    owners, weights = ends.searchsorted(np.arange(len(theirs)), "right"), weigh(theirs)
    _, shared = _shared(ours, theirs)
    norms = np.bincount(owners, weights, len(others)) * weigh(ours).sum()
    words = np.bincount(owners[shared], weights[shared], len(others)) / np.sqrt(norms + _TINY)
    (topic,) = _cosines(alert, others, words, [0])
    alike: Floats = np.clip((words + topic) / 2, 0, 1)
    return alike


def _joined(wordings: Sequence[Wording]) -> tuple[Hashes, NDArray[np.intp]]:
    """All the wordings' terms in one array, and the position at which each wording ends."""
    terms = [wording.terms for wording in wordings]
    return np.frombuffer(b"".join(terms), "<u4"), np.cumsum(list(map(len, terms))) // 4


def _shared(ours: Hashes, theirs: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The positions of equal terms in our sorted ones and in theirs."""
    our_keys, their_keys = ours >> MARK_BITS, theirs >> MARK_BITS
    mine = our_keys.searchsorted(their_keys)
    equal = np.flatnonzero(np.append(our_keys, _NO_KEY)[mine] == their_keys)
    return mine[equal], equal


def _cosines(
    alert: Wording, others: Sequence[Wording], fallback: Floats, origins: Sequence[Floats | float]
) -> list[Floats]:
    """The cosines of the vectors as seen from each origin; the fallback where one is missing."""
    cosines = [fallback.copy() for _ in origins]
    embedded = [n for n, other in enumerate(others) if other.vector]
    if alert.vector and embedded:
        vectors = unit_vectors([alert.vector, *[others[n].vector for n in embedded]])
        for cosine, origin in zip(cosines, origins, strict=True):
            moved = vectors - origin
            # einsum, unlike @, never wakes BLAS threads, which spin for longer than this takes.
            norms = np.sqrt(np.einsum("ij,ij->i", moved, moved))
            cosine[embedded] = np.einsum("ij,j->i", moved[1:], moved[0]) / (norms[1:] * norms[0])
    return cosines
