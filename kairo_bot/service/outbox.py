"""What Kairo owes Slack, for the job that delivers it."""

from kairo_bot.core.alert import Message, Triage
from kairo_bot.core.post import Post
from kairo_bot.service.alerts import reading, updates
from kairo_bot.service.kairo import Kairo, transaction
from kairo_bot.store import alerts, messages, posts
from kairo_bot.store.database import Tx

DELIVER, MOST_AT_ONCE = posts.DELIVER, posts.MOST_AT_ONCE


async def owed(kairo: Kairo, channel: str) -> list[tuple[Post, float]]:
    """The channel's next posts, each with the time when it is due."""
    return await kairo.db.read(posts.owed, channel)


async def send(kairo: Kairo, post: Post) -> None:
    await kairo.db.write(posts.send, post)


async def triage_for(kairo: Kairo, post: Post) -> Triage | None:
    """What an alert's reply shows. None until there is a brief; the triage job then makes the post due again."""
    now = kairo.now()
    found = await kairo.db.read(lambda tx: (alert := alerts.get(tx, post.id)) and reading.gather(tx, alert, now))
    return found if found and found.alert.brief else None


def is_wanted(kairo: Kairo, post: Post, found: Triage) -> bool:
    """Whether to send the reply. A posted one is kept up to date; a withheld one is dropped once its alert ends."""
    alert = found.alert
    is_over = alert.resolved_at or kairo.now() - alert.last_seen_at > kairo.settings.quiet_period
    is_late = post.withheld and is_over and not alert.asked
    return bool(post.ts or post.begun_at) or (found.deserves_reply and not is_late)


async def begin(kairo: Kairo, post: Post, seconds: float) -> bool:
    return await kairo.db.write(posts.begin, post, seconds)


async def settle(kairo: Kairo, post: Post, retry_in: float | None = None, **learned: object) -> None:
    await kairo.db.write(posts.settle, post, retry_in, **learned)


async def record_sent(kairo: Kairo, post: Post, ts: str, drawn: str) -> None:
    def commit(tx: Tx) -> None:
        posts.settle(tx, post, ts=ts, drawn=drawn, error=None, failures=0)
        if not (post.ts or post.thread_ts or post.notice):  # This reply to a webhook's alert starts its thread.
            messages.save(tx, Message(channel=post.channel, ts=ts, alert_id=post.id, at=kairo.now()))

    await kairo.db.write_unsynced(commit)


@transaction
def relocate(tx: Tx, kairo: Kairo, alert_id: str, private_to: str | None) -> None:
    """The alert's channel has become private or public, so remake its brief from the memory that it may now see."""
    if alert := alerts.get(tx, alert_id):
        updates.mark_stale(tx, alert.model_copy(update={"private_to": private_to}), even_if_judged=not private_to)
