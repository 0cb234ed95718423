"""Narrows all wordings down to a few worth comparing: postings for terms, sign bits for vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kairo_bot.recall.entries import Entry, Floats, Hashes, Wording, hashes

POSTINGS_BUDGET = 12_000  # An alert reads this many postings, rarest terms first, so time does not grow with memory.
SIGN_BYTES = 48  # the signs of a vector's first 384 dimensions
LARGEST_MERGE = 4_000_000  # A merge takes at most this many postings, which bounds an update's memory and time.


_NOBODY, _EVERYONE = 0, 1


class Finder:
    """Wordings by row number. Rows are never reused. Not thread-safe."""

    def __init__(self) -> None:
        self.size = 0
        self._segments: list[NDArray[np.uint64]] = []  # sorted postings: a term's hash, then a row
        self._signs = np.zeros((SIGN_BYTES // 8, 0), np.uint64)
        self._times = np.zeros(0)
        self._audiences = np.zeros(0, np.int32)
        self._audience_of: dict[str | None, int] = {None: _EVERYONE}

    def add(self, rows: Sequence[tuple[Entry, Wording]]) -> None:
        """Give the wordings the next row numbers."""
        start, self.size = self.size, self.size + len(rows)
        if self.size > len(self._times):
            spare = (0, self.size + self.size // 4 - len(self._times))
            self._signs = np.pad(self._signs, ((0, 0), spare))
            self._times, self._audiences = np.pad(self._times, spare), np.pad(self._audiences, spare)
        new, known = slice(start, self.size), self._audience_of
        wordings = [wording for _, wording in rows]
        self._signs[:, new] = _signs(wordings).T
        self._times[new] = [entry.at or 0 if entry.kind == "episode" else 0 for entry, _ in rows]
        self._audiences[new] = [known.setdefault(entry.private_to, len(known) + 1) for entry, _ in rows]
        numbers = np.arange(start, self.size, dtype=np.uint32).repeat([len(w.terms) // 4 for w in wordings])
        self._post(hashes(b"".join([wording.terms for wording in wordings])), numbers)

    def remove(self, row: int) -> None:
        self._audiences[row] = _NOBODY

    def nearness(self, alert: Wording, weights: Floats, channel: str | None, until: float) -> list[NDArray[np.float32]]:
        """Rough scores of every row, by shared terms and by vector. A row that scores zero is never chosen."""
        scores = [self._by_terms(hashes(alert.terms), weights)]
        if alert.vector:
            agreeing = np.ones(self.size, np.uint16)
            for theirs, ours in zip(self._signs, ~_signs([alert])[0], strict=True):
                agreeing += np.bitwise_count(theirs[: self.size] ^ ours)
            scores.append(agreeing.astype(np.float32))
        audiences = self._audiences[: self.size]
        hidden = (audiences != _EVERYONE) & (audiences != self._audience_of.get(channel, _EVERYONE))
        hidden |= self._times[: self.size] > until
        for score in scores:
            score[hidden] = 0
        return scores

    def _by_terms(self, keys: Hashes, weights: Floats) -> NDArray[np.float32]:
        scores = np.zeros(self.size, np.float32)
        if not self._segments:
            return scores
        bounds = np.stack([keys, keys + 1], axis=1).astype(np.uint64) << 32
        spans = np.array([segment.searchsorted(bounds) for segment in self._segments])
        starts, lengths = spans[..., 0], spans[..., 1] - spans[..., 0]
        totals = lengths.sum(axis=0)
        order = np.argsort(totals, kind="stable")
        lengths[:, order[np.cumsum(totals[order]) - totals[order] > POSTINGS_BUDGET]] = 0
        for segment, start, length in zip(self._segments, starts, lengths, strict=True):
            ends = length.cumsum()
            if len(ends) and ends[-1]:
                postings = (start - ends + length).repeat(length) + np.arange(ends[-1])
                np.add.at(scores, segment[postings].astype(np.uint32), weights.repeat(length))
        return scores

    def _post(self, keys: Hashes, rows: NDArray[np.uint32]) -> None:
        """Add a segment, folding in those of its own size, so that there are only ever a few."""
        postings = keys.astype(np.uint64)
        postings <<= 32
        postings |= rows
        while self._segments and len(self._segments[-1]) <= min(4 * len(postings), LARGEST_MERGE - len(postings)):
            last = self._segments.pop()
            if not (living := self._audiences[: self.size] != _NOBODY).all():
                last = last[living[last.astype(np.uint32)]]
            postings = np.concatenate([last, postings])
        postings.sort()
        self._segments.append(postings)


def best_rows(scores: NDArray[np.float32], count: int) -> list[int]:
    """The rows with the highest positive scores; among equals, the last added."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    best: list[int] = rows[np.argsort(scores[rows], kind="stable")[-count:]].tolist()
    return best


def _signs(wordings: Sequence[Wording]) -> NDArray[np.uint64]:
    width = 8 * SIGN_BYTES
    joined = b"".join([wording.vector[:width].ljust(width, b"\0") for wording in wordings])
    return np.packbits(np.frombuffer(joined, np.int8) > 0).view(np.uint64).reshape(-1, SIGN_BYTES // 8)
