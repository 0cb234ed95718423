"""What is ordinary in this team's memory, and so says little when two texts share it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kairo_bot.core.episode import Boundary
from kairo_bot.recall.entries import Entry, Floats, Hashes, hashes, unit_vectors

BUCKETS = 1 << 21  # The size of the table of term counts. A collision only makes a term look a little more common.
PRIOR_EPISODES = 20  # This many are added to the count of episodes, as a small memory says little about what is usual.


class Background:
    """Counts each problem's first episode only: a failure that keeps recurring stays distinctive."""

    def __init__(self) -> None:
        self.problems = 0
        self.boundaries: Counter[Boundary] = Counter()
        self._counts = np.zeros(BUCKETS, np.int32)
        self._vector_sum: Floats = np.zeros(1)

    def count(self, entries: Sequence[Entry], sign: int) -> None:
        """Add the entries to the counts (`sign` 1), or take them out (-1)."""
        firsts = [entry for entry in entries if entry.kind == "episode" and not entry.recurrence_of]
        self.problems += sign * len(firsts)
        for entry in firsts:
            self.boundaries[entry.boundary] += sign
        keys = [hashes(b"".join([entry.wordings[0].terms for entry in firsts if len(entry.wordings) == 1]))]
        documents = (entry.wordings for entry in firsts if len(entry.wordings) > 1)
        keys += [np.unique(hashes(b"".join([passage.terms for passage in passages]))) for passages in documents]
        (np.add if sign > 0 else np.subtract).at(self._counts, np.concatenate(keys) % BUCKETS, np.int32(1))
        if vectors := [entry.wordings[0].vector for entry in firsts if entry.wordings[0].vector]:
            self._vector_sum = self._vector_sum + sign * unit_vectors(vectors).sum(axis=0)

    def rarity(self, keys: Hashes) -> Floats:
        """Inverse document frequency, scaled so that a term of at most one episode has 1."""
        total = self.problems + PRIOR_EPISODES
        counts = np.maximum(self._counts[keys % BUCKETS], 1) + 1
        rarity: Floats = np.log(np.maximum(total / counts, 1.01)) / np.log(total / 2)
        return rarity.astype(np.float32)

    @property
    def centre(self) -> Floats:
        """The mean vector."""
        return (self._vector_sum / (self.problems + PRIOR_EPISODES)).astype(np.float32)
