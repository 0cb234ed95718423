"""The problems worth scoring for one alert, each with its signals."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from kairo_bot.recall.analyser import AnalysedQuery
from kairo_bot.recall.corpus import Corpus, Problem
from kairo_bot.recall.entries import Entry, Floats, Wording
from kairo_bot.recall.excerpts import LONGEST_REPORT
from kairo_bot.recall.finder import best_rows
from kairo_bot.recall.scoring import DISPUTED, STRENGTH, STRENGTH_BY_JUDGEMENT
from kairo_bot.recall.signals import term_weights, text_signals
from kairo_bot.structure.comparing import Comparison

ROWS_PER_ROUND = 24  # by terms, and as many by vector
FEWEST_PROBLEMS = 8
MOST_ROUNDS = 8
MOST_DOUBTS = 4
HALF_AGED = 150 * 86_400  # seconds; an episode without a date counts as this old
# Age chooses between partial matches. For an episode that says all that the alert does, it only breaks ties.
AGE_BY_COVERAGE = ((0.65, 0.95), (1, 0.02))
CROWDED = 50  # problems; among far fewer, being recent singles nothing out


class Kinship(IntEnum):
    """What a precedent has in common with the alert, nearest first."""

    REPEAT = auto()  # The same rule and target, and nothing in the evidence against it.
    SAME_RULE = auto()  # No known difference, but the text must decide.
    SAME_RULE_AND_WORKLOAD = auto()  # In another environment, say.
    OTHER_RULE = auto()  # On the same workload.
    OTHER_TARGET = auto()  # Of the same rule.
    WORDING = auto()  # Only the text can tell.
    UNRELATED = auto()  # Another rule on another target.


class Hit(NamedTuple):
    """A wording that the alert may see, and what it leads to."""

    wording: Wording
    episode: Entry
    problem: Problem
    source: Entry  # Whose wording it is: the episode, or an alert that was accepted for it.


@dataclass(slots=True, eq=False)
class Candidate:
    """A problem, by the episode and the wording that are most like the alert."""

    hit: Hit
    signals: dict[str, float]
    strength: float
    comparison: Comparison = Comparison()
    kinship: Kinship = Kinship.WORDING
    corrects: Problem | None = None  # the guess that a person replaced with this one


@dataclass(frozen=True, slots=True)
class View:
    """The corpus as one alert may see it."""

    corpus: Corpus
    analysed: AnalysedQuery
    channel: str | None
    now: float
    until: float = math.inf
    searching: bool = False

    def episode(self, incident_id: str | None) -> Entry | None:
        entry = self.corpus.episode(incident_id, self.channel)
        return entry if entry and (entry.at or 0) <= self.until else None

    def episodes(self, problem: Problem) -> list[Entry]:
        """Oldest first."""
        if (problem.episodes[-1].at or 0) <= self.until:
            return problem.episodes
        return problem.episodes[: bisect_right(problem.episodes, self.until, key=lambda entry: entry.at or 0)]

    def named(self, incident_ids: Iterable[str | None]) -> list[Hit]:
        return self._hits_of(filter(None, map(self.episode, incident_ids)))

    def of_rule(self) -> list[Hit]:
        return self._hits_of(self.corpus.targets.of_rule(self.analysed.structure, self.sees))

    def of_workload(self) -> list[Hit]:
        return self._hits_of(self.corpus.targets.of_workload(self.analysed.structure, self.sees))

    def sees(self, entry: Entry) -> bool:
        return entry.visible(self.channel) and bool(self.episode(entry.incident_id))

    def nearest(self, problems: int = FEWEST_PROBLEMS) -> list[Hit]:
        """While the repeats of too few problems fill the list, look again without them."""
        alert = self.analysed.wording
        weights = term_weights(alert, self.corpus.background)
        nearness = self.corpus.finder.nearness(alert, weights, self.channel, self.until)
        hits: list[Hit] = []
        for _ in range(MOST_ROUNDS):
            rows = {row for scores in nearness for row in best_rows(scores, max(ROWS_PER_ROUND, problems))}
            fresh = self._hits(sorted(rows))
            hits += fresh
            if not rows or len({hit.problem for hit in hits}) >= problems:
                break
            spent = np.concatenate([list(rows), *[problem.rows for problem in {hit.problem for hit in fresh}]])
            for scores in nearness:
                scores[spent] = 0
        return hits

    def measure(self, hits: Sequence[Hit]) -> dict[str, Floats]:
        """A column of each signal, with a value for each hit."""
        background, query = self.corpus.background, self.analysed.query
        signals = text_signals(self.analysed.wording, [hit.wording for hit in hits], background, fixes=self.searching)
        episodes = [hit.episode for hit in hits]
        text = query.text[:LONGEST_REPORT].casefold()
        services = _meant(query.service, {name for entry in episodes for name in entry.services}, text)
        vendors = _meant(query.vendor, {entry.vendor for entry in episodes}, text)
        regions = _meant(query.region, {entry.region for entry in episodes}, text)
        seconds = np.maximum([HALF_AGED if entry.at is None else self.now - entry.at for entry in episodes], 0)
        partial = np.interp(signals["coverage"], *AGE_BY_COVERAGE)
        crowded = background.problems / (background.problems + CROWDED)
        facts = {
            "age": seconds / (seconds + HALF_AGED) * partial * crowded,
            "recurrences": np.log([len(self.episodes(hit.problem)) for hit in hits]),
            "service": [not services.isdisjoint(entry.services) for entry in episodes],
            "vendor": [entry.vendor in vendors for entry in episodes],
            "region": [entry.region in regions for entry in episodes],
            "imported": [entry.imported for entry in episodes],
            "accepted": [hit.source.kind == "accept" for hit in hits],
            "doubts": np.clip([hit.problem.doubts - DISPUTED + 1 for hit in hits], 0, MOST_DOUBTS),
        }
        return signals | {name: np.asarray(column, np.float64) for name, column in facts.items()}

    def weigh(self, hits: Sequence[Hit]) -> list[Candidate]:
        """Every hit, strongest first; among equals, the newest."""
        if not hits:
            return []
        signals, weights = self.measure(hits), STRENGTH | STRENGTH_BY_JUDGEMENT
        table = np.array(list(signals.values()))
        strengths = np.einsum("i,ij->j", [weights.get(name, 0) for name in signals], table).tolist()
        candidates = [
            Candidate(hit, dict(zip(signals, values, strict=True)), strength)
            for hit, values, strength in zip(hits, table.T.tolist(), strengths, strict=True)
        ]
        return sorted(candidates, key=lambda c: (-c.strength, -(c.hit.episode.at or 0), c.hit.episode.incident_id))

    def _hits_of(self, entries: Iterable[Entry]) -> list[Hit]:
        return self._hits(row for entry in entries for row in self.corpus.rows_of(entry))

    def _hits(self, rows: Iterable[int]) -> list[Hit]:
        hits = []
        for entry, wording in filter(None, map(self.corpus.rows.__getitem__, rows)):
            if episode := self.episode(entry.incident_id):
                problem = self.corpus.problem(episode, self.channel)
                hits.append(Hit(wording, episode, problem, entry))
        return hits


def wordings_of(hits: Sequence[Hit]) -> Iterator[Wording]:
    """Their own, and those of the alerts that their problems were last judged for."""
    yield from (hit.wording for hit in hits)
    for problem in {hit.problem for hit in hits}:
        yield from (lesson.wordings[0] for lesson in problem.lessons[-ROWS_PER_ROUND:])


def _meant(given: str | None, names: Iterable[str | None], text: str) -> set[str]:
    """The name that the alert gives in its own field, or else those that its text mentions."""
    if given:
        return {given.casefold()}
    return {name for name in names if name and name in text and re.search(rf"\b{re.escape(name)}\b", text)}
