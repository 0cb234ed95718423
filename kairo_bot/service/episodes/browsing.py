"""Looking through memory: search, an episode's versions, its problem, and the review queue."""

from typing import NamedTuple

from kairo_bot.core.actor import Actor
from kairo_bot.core.brief import Query
from kairo_bot.core.episode import Episode
from kairo_bot.core.version import Version
from kairo_bot.service.episodes.storing import find
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import episodes, feedback
from kairo_bot.store.database import Tx

_MOST_OF_PROBLEM = 200


class Queue(NamedTuple):
    """A page of episodes to review, each with whether it is disputed."""

    items: list[tuple[Episode, bool]]
    total: int


async def search(kairo: Kairo, text: str, actor: Actor, limit: int = 10) -> list[Episode]:
    query, here = Query(text=text), actor.private_channel
    ids = await kairo.memory.use(lambda index: index.search(index.analyser.read(query), channel=here, limit=limit))
    ids = list(dict.fromkeys([query.text, query.text.upper(), *ids]))  # The text may be an episode's id.
    found = await kairo.db.read(episodes.load, ids)
    return [found[each] for each in ids if each in found and actor.sees(found[each].private_to)][:limit]


async def get(kairo: Kairo, incident_id: str, actor: Actor) -> Episode:
    return await kairo.db.read(find, incident_id, actor)


async def newest(kairo: Kairo, actor: Actor, offset: int, limit: int) -> tuple[list[Episode], int]:
    """A page of episodes, and how many there are in all."""
    return await kairo.db.read(episodes.newest, actor, None, offset, limit)


async def show(kairo: Kairo, incident_id: str, actor: Actor) -> list[Version]:
    """The versions that the actor may see, the current one last."""
    versions = await kairo.db.read(lambda tx: episodes.history(tx, find(tx, incident_id, actor).incident_id))
    return [version for version in versions if actor.sees(version.episode.private_to)]


async def problem(kairo: Kairo, incident_id: str, private_channel: str | None) -> list[Episode]:
    """The latest episodes of its problem, newest first."""
    ids = await kairo.memory.use(lambda index: index.problem_of(incident_id, private_channel))
    found = await kairo.db.read(episodes.load, ids[-_MOST_OF_PROBLEM:])
    return [found[each] for each in reversed(ids) if each in found]


async def review_queue(kairo: Kairo, actor: Actor, offset: int = 0, limit: int = 10) -> Queue:
    any_rejects = await kairo.db.read(feedback.any_rejects)  # Without any, the index need not be loaded.
    disputed_ids = await kairo.memory.use(lambda index: index.disputed()) if any_rejects else set()

    def read(tx: Tx) -> Queue:
        disputed = [each for _, each in sorted(episodes.load(tx, disputed_ids).items()) if actor.sees(each.private_to)]
        items, total = [(each, True) for each in disputed[offset : offset + limit]], len(disputed)
        for review in ("draft", "imported"):
            page, count = episodes.newest(tx, actor, review, max(offset - total, 0), limit - len(items))
            items += [(each, False) for each in page]
            total += count
        return Queue(items, total)

    return await kairo.db.read(read)
