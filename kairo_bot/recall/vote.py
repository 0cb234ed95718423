"""Whose fault it was, by a weighted vote of the relevant episodes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kairo_bot.core.brief import Vote
from kairo_bot.core.episode import Boundary

# The winner needs more of the weight than its share of the whole memory, within these bounds. Where four
# incidents in five are internal, a vote of three in five for `internal` is a reason to doubt it.
SMALLEST_MAJORITY = 0.55
LARGEST_MAJORITY = 0.75
MOST_NAMED = 20


class Ballot(NamedTuple):
    incident_id: str
    boundary: Boundary
    weight: float


def count_votes(ballots: Iterable[Ballot], usual: Mapping[Boundary, int]) -> tuple[Boundary, Vote]:
    """The boundary, which is `unknown` when the episodes disagree or say nothing, and how they divide.

    `usual` counts the boundaries of the whole memory.
    """
    cast = [ballot for ballot in ballots if ballot.boundary != "unknown"]
    if not cast:
        return "unknown", Vote()
    weights: dict[Boundary, float] = {}
    for ballot in cast:
        weights[ballot.boundary] = weights.get(ballot.boundary, 0) + ballot.weight
    winner = max(weights, key=weights.__getitem__)
    share = usual.get(winner, 0) / max(sum(usual.values()) - usual.get("unknown", 0), 1)
    majority = min(max(share, SMALLEST_MAJORITY), LARGEST_MAJORITY)
    vote = Vote(
        counts=Counter(ballot.boundary for ballot in cast),
        incident_ids=tuple(ballot.incident_id for ballot in cast[:MOST_NAMED]),
    )
    return winner if weights[winner] > majority * sum(weights.values()) else "unknown", vote
