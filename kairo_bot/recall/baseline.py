"""How alike unrelated failures look in this team's memory, learned from its own links."""

import heapq
from collections.abc import Iterable

import numpy as np

from kairo_bot.core.brief import Query
from kairo_bot.recall import scoring
from kairo_bot.recall.analyser import AnalysedQuery
from kairo_bot.recall.candidates import View
from kairo_bot.recall.corpus import Corpus
from kairo_bot.recall.entries import IN_FIX, Entry
from kairo_bot.recall.kinship import best_of_each_problem

FEWEST_LINKS = 10  # With fewer links than this, an unlinked episode may well be a repeat, so nothing is shifted.


class Baseline:
    """Scores the newest first times against earlier episodes, where any match is by chance. Not thread-safe."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._newest: list[Entry] = []
        self._odds: dict[Entry, float | None] = {}

    def note(self, entries: Iterable[Entry | None]) -> None:
        """Take the entries that the corpus has just been given."""
        firsts = (entry for entry in entries if entry and entry.at and not entry.recurrence_of)
        fresh = [entry for entry in firsts if entry.visible(None) and not entry.documented]
        live = (entry for entry in self._newest + fresh if self._corpus.episodes.get(entry.incident_id) is entry)
        self._newest = heapq.nlargest(scoring.FIRST_TIMES, live, key=lambda entry: (entry.at, entry.incident_id))

    def shift(self) -> float:
        """Log-odds to add to every score. Each episode is scored only once."""
        if len(self._corpus.episodes) - self._corpus.background.problems < FEWEST_LINKS:
            return 0
        known = self._odds
        self._odds = {entry: known[entry] if entry in known else self._ask(entry) for entry in self._newest}
        return scoring.shift_for([odds for odds in self._odds.values() if odds is not None])

    def _ask(self, entry: Entry) -> float | None:
        """The log-odds of its best match. None if there is none, or if it is plainly an unlinked repeat."""
        terms, at = np.frombuffer(entry.wordings[0].terms, "<u4"), entry.at or 0
        wording = entry.wordings[0]._replace(terms=terms[terms & IN_FIX == 0].tobytes())
        query = Query.model_construct(text="", service=next(iter(entry.services), None), region=entry.region)
        view = View(self._corpus, AnalysedQuery(query, wording=wording), None, now=at, until=at - 1)
        self._corpus.background.count([entry], -1)  # Leave it out, or its terms would look less rare.
        try:
            found = best_of_each_problem(view, view.nearest())
        finally:
            self._corpus.background.count([entry], 1)
        if not found or scoring.resemblance(found[0].signals) >= scoring.VERBATIM:
            return None
        return scoring.log_odds(found[0].signals | {"lead": scoring.lead([each.strength for each in found])})
