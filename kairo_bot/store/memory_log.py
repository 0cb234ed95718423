"""The log of changes to memory. Each index, and the team's bank, catches up from it by revision."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from kairo_bot.core.episode import Episode, Lesson
from kairo_bot.core.feedback import Feedback
from kairo_bot.store import jobs
from kairo_bot.store.database import Tx, upsert
from kairo_bot.store.tables import cards, digests, episodes, feedback

EPISODE, LESSON = "episode:", "lesson:"
SYNC_BANK = jobs.Job("bank")

_LATEST = select(func.coalesce(func.max(cards.c.revision), 0))


class Change(NamedTuple):
    id: str
    revision: int
    live: bool
    was_public: bool
    digest: bytes | None


def id_of(item: Episode | Lesson) -> str:
    return EPISODE + item.incident_id if isinstance(item, Episode) else LESSON + item.id


def latest(tx: Tx) -> int:
    return int(tx.execute(_LATEST).scalar_one())


def record(tx: Tx, items: Mapping[str, Episode | Lesson | None]) -> None:
    """Note that these cards changed; None removes one. Rows are never deleted, so revisions only grow."""
    if not items:
        return
    public = set(tx.scalars(select(cards.c.id).where(cards.c.id.in_(items), cards.c.was_public)))
    public.update(item_id for item_id, item in items.items() if item and not item.private_to)
    rows = [
        {"id": item_id, "revision": revision, "live": item is not None, "was_public": item_id in public}
        for revision, (item_id, item) in enumerate(items.items(), latest(tx) + 1)
    ]
    upsert(tx, cards, rows)
    tx.execute(delete(digests).where(digests.c.item_id.in_(items)))
    jobs.schedule(tx, SYNC_BANK)


def move_to_end(tx: Tx, item_ids: Iterable[str]) -> None:
    for item_id in item_ids:
        tx.execute(update(cards).where(cards.c.id == item_id).values(revision=latest(tx) + 1))


def since(tx: Tx, revision: int, analyser: str, limit: int) -> list[Change]:
    cached = (digests.c.item_id == cards.c.id) & (digests.c.analyser == analyser)
    query = select(cards, digests.c.digest).outerjoin(digests, cached).where(cards.c.revision > revision)
    return [Change(*row) for row in tx.execute(query.order_by(cards.c.revision).limit(limit))]


def known(tx: Tx, item_ids: Iterable[str]) -> set[str]:
    return set(tx.scalars(select(cards.c.id).where(cards.c.id.in_(item_ids))))


def count_since(tx: Tx, revision: int) -> int:
    return tx.execute(select(func.count()).where(cards.c.revision > revision)).scalar_one()


def contents(tx: Tx, item_ids: Sequence[str]) -> dict[str, Episode | Lesson]:
    def named(prefix: str) -> list[str]:
        return [item_id.removeprefix(prefix) for item_id in item_ids if item_id.startswith(prefix)]

    recallable = episodes.c.incident_id.in_(named(EPISODE)) & (episodes.c.review != "draft")
    given = tx.scalars(select(feedback.c.document).where(feedback.c.id.in_(named(LESSON))))
    items: list[Episode | Lesson | None] = [
        *map(Episode.load, tx.scalars(select(episodes.c.document).where(recallable))),
        *(Feedback.load(document).lesson for document in given),
    ]
    return {id_of(item): item for item in items if item}


def cache(tx: Tx, analyser: str, made: Iterable[tuple[str, bytes]], as_of: int | None = None) -> None:
    """Keep digests for the next start. Those of cards that changed after `as_of` are dropped."""
    fresh = dict(made)
    if as_of is not None:
        changed = select(cards.c.id).where(cards.c.id.in_(fresh), cards.c.revision > as_of)
        for item_id in tx.scalars(changed).all():
            del fresh[item_id]
    upsert(tx, digests, [{"item_id": key, "analyser": analyser, "digest": fresh[key]} for key in fresh])
