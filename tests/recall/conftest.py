from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from kairo_bot.core.brief import Query
from kairo_bot.core.episode import Episode, Lesson
from kairo_bot.recall.analyser import Analyser
from kairo_bot.recall.compose import compose
from kairo_bot.recall.embedder import DEFAULT_MODEL, load_embedder
from kairo_bot.recall.index import Index
from kairo_bot.recall.thesaurus import Thesaurus

NOW = datetime(2026, 12, 1, tzinfo=UTC)


class Memory:
    """An index with the episodes beside it, as the service keeps them."""

    def __init__(self, analyser):
        self.analyser, self.index, self.episodes = analyser, Index(analyser), {}
        self.now, self._clicks = NOW, count()

    def add(self, incident_id, text, *, days=30, actions=(), **fields):
        title, *symptoms = text.split("\n")
        self.episodes[incident_id] = episode = Episode(
            incident_id=incident_id,
            title=title,
            symptoms=symptoms,
            started_at=NOW - timedelta(days=days),
            actions=[{"text": text, "outcome": outcome} for text, outcome in actions],
            **fields,
        )
        self.index.update([(incident_id, self.analyser.pack(episode))])

    def remove(self, item_id):
        self.index.update([(item_id, None)])

    def teach(self, kind, incident_id, wording, **fields):
        n = next(self._clicks)
        fields = {"alert_id": f"A{n}", "user": f"U{n}", "at": NOW + timedelta(seconds=n), **fields}
        lesson = Lesson(id=f"L{n}", kind=kind, incident_id=incident_id, wording=wording, **fields)
        self.index.update([(lesson.id, self.analyser.pack(lesson))])
        return lesson.id

    def rank(self, text, *, channel=None, also=(), **fields):
        reading = self.analyser.read(Query(text=text, **fields))
        return self.index.rank(reading, now=NOW, channel=channel, also=also)

    def ask(self, text, **options):
        ranking = self.rank(text, **options)
        return compose(ranking, {name: self.episodes[name] for name in ranking.incident_ids})

    def ids(self, text, **options):
        return [match.incident_id for match in self.ask(text, **options).matches]

    def search(self, text, **options):
        return self.index.search(self.analyser.read(Query(text=text)), **options)


@pytest.fixture(scope="session")
def sentence_model():
    return load_embedder(DEFAULT_MODEL)


@pytest.fixture(scope="session", params=["hybrid", "lexical"])
def analyser(request, sentence_model):
    return Analyser(sentence_model if request.param == "hybrid" else None, Thesaurus())


@pytest.fixture
def empty(analyser):
    return Memory(analyser)


@pytest.fixture
def memory(empty):
    """Three unrelated problems."""
    empty.add(
        "SMS",
        "OtpDeliveryLow notify-api\nTwilio error 30008 for numbers in India",
        classification="vendor_side",
        vendor="Twilio",
        root_cause="A carrier dropped the route",
        actions=[("Switch traffic to Plivo", "worked")],
    )
    empty.add(
        "POOL",
        "HighLatency orders-api\np99 latency 6.2s, timed out waiting for a connection from the postgres pool",
        classification="internal",
        service="orders-api",
        root_cause="A deploy shrank the pool",
        actions=[("Restart the pods", "harmful"), ("Roll back the pool setting", "worked")],
    )
    empty.add("ETL", "Nightly load failed\nORA-12839 on merge into dim_plant_region", classification="internal")
    return empty
