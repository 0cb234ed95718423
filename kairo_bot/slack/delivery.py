"""A channel's job: send what it is owed, in order, at Slack's pace, and never twice."""

import json
import time
from typing import Any

import structlog

from kairo_bot import metrics
from kairo_bot.core.actor import Place
from kairo_bot.core.alert import Message
from kairo_bot.core.episode import derived_id
from kairo_bot.core.errors import NotFound, Unavailable
from kairo_bot.core.post import Post
from kairo_bot.jobs.broker import Broker
from kairo_bot.jobs.runner import MOST_ATTEMPTS, backoff
from kairo_bot.service.briefs import triage
from kairo_bot.service.kairo import Kairo
from kairo_bot.slack import replies
from kairo_bot.slack.gateway import CALL_SECONDS, Gateway, Refused
from kairo_bot.store import messages, posts
from kairo_bot.store.database import Tx

log = structlog.get_logger()

SECONDS_BETWEEN_POSTS = 1.0
_EDITS = "chat.update"  # Slack limits posts for each channel, but edits for the whole workspace.
_LITERAL = {"parse": "none", "link_names": False}


async def deliver(kairo: Kairo, slack: Gateway, broker: Broker, channel: str) -> float | None:
    """Returns the seconds until something more is due."""
    place, next_times = await slack.place(channel), []
    owed = await kairo.db.read(posts.owed, channel)
    for post, due_at in owed:
        wait = max(due_at, post.sending_until) - time.time()
        if wait <= 0:
            wait = await _attempt(kairo, slack, broker, place, post)
        if wait > 0:
            next_times.append(time.time() + wait)
    if len(owed) == posts.MOST_AT_ONCE:
        next_times.append(time.time() + SECONDS_BETWEEN_POSTS)
    return max(min(next_times) - time.time(), 0) if next_times else None


async def _attempt(kairo: Kairo, slack: Gateway, broker: Broker, place: Place, post: Post) -> float:
    """A post that cannot be sent is set aside, so that it holds up no other. An outage holds up all."""
    try:
        return await _send(kairo, slack, broker, place, post)
    except Unavailable:
        raise
    except Refused as refusal:
        log.error("post_refused", post=post.id, channel=post.channel, reason=str(refusal))
        await kairo.db.write(posts.settle, post, error=str(refusal), withheld=True, begun_at=post.begun_at)
        return 0
    except Exception:
        log.exception("post_failed", post=post.id, channel=post.channel)
        retry_in = backoff(post.failures) if post.failures + 1 < MOST_ATTEMPTS else None
        error = "Kairo could not prepare this reply; see its log"
        await kairo.db.write(posts.settle, post, retry_in, failures=post.failures + 1, error=error)
        return retry_in or 0


async def _send(kairo: Kairo, slack: Gateway, broker: Broker, place: Place, post: Post) -> float:
    content = await _draw(kairo, place, post)
    drawn = derived_id("D", json.dumps(content))
    if content is None or drawn == post.drawn:
        await kairo.db.write(posts.settle, post, withheld=content is None)
        return 0
    ts = post.ts or (await _find(slack, post) if post.begun_at else None)
    lane = _EDITS if ts else post.channel
    if wait := await broker.wait_for(lane):
        if ts:  # To the back of the queue: held edits must not keep a new brief waiting.
            await kairo.db.write(posts.settle, post, wait)
        return wait
    if not ts and not await kairo.db.write(posts.begin, post, CALL_SECONDS + 1):
        return 0.1
    try:
        with metrics.STAGE_SECONDS.labels("post").time():
            ts = await _write(slack, broker, post, ts, content)
    except Unavailable as error:
        if not error.retry_after:  # It may have arrived: the next attempt looks before it posts.
            await kairo.db.write(posts.settle, post, 0)
            raise
        await broker.hold(lane, error.retry_after)
        await kairo.db.write(posts.settle, post, 0, begun_at=post.begun_at)
        return error.retry_after
    await kairo.db.write_unsynced(_record, kairo, post, ts, drawn)
    return 0


async def _draw(kairo: Kairo, place: Place, post: Post) -> dict[str, Any] | None:
    """The message as it should be now; None when nothing should be said."""
    if place.external:
        return None
    if post.notice:
        return replies.notice(post.notice)
    try:
        found = await triage.triage(kairo, post.id)
        if found.alert.private_to != place.private_to and not post.ts and not place.problem:
            found = await triage.relocate(kairo, post.id, place.private_to)
    except NotFound:
        return None
    alert, now = found.alert, kairo.now()
    is_over = alert.resolved_at or now - alert.last_seen_at > kairo.settings.quiet_period
    is_wanted = found.deserves_reply and not (post.withheld and is_over and not alert.asked)
    return replies.triage(found, now) if post.ts or post.begun_at or is_wanted else None


async def _write(slack: Gateway, broker: Broker, post: Post, ts: str | None, content: dict[str, Any]) -> str:
    if ts:
        await slack.call("chat.update", channel=post.channel, ts=ts, **content, **_LITERAL)
        return ts
    try:
        posted = await slack.call(
            "chat.postMessage",
            channel=post.channel,
            thread_ts=post.thread_ts,
            metadata={"event_type": "kairo_post", "event_payload": {"id": post.id}},
            unfurl_links=False,
            unfurl_media=False,
            **content,
            **_LITERAL,
        )
    finally:
        await broker.hold(post.channel, SECONDS_BETWEEN_POSTS)
    return str(posted["ts"])


async def _find(slack: Gateway, post: Post) -> str | None:
    """The message that an interrupted send left in Slack, if it left one."""
    method, cursor = "conversations.replies" if post.thread_ts else "conversations.history", None
    since = f"{(post.begun_at or 0) - 60:.6f}"  # Slack's clock is not ours.
    while True:
        page = await slack.call(
            method,
            channel=post.channel,
            ts=post.thread_ts,
            oldest=since,
            cursor=cursor,
            limit=200,
            include_all_metadata=1,
        )
        for message in page["messages"]:
            if message.get("metadata", {}).get("event_payload", {}).get("id") == post.id:
                return str(message["ts"])
        if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            return None


def _record(tx: Tx, kairo: Kairo, post: Post, ts: str, drawn: str) -> None:
    posts.settle(tx, post, ts=ts, drawn=drawn, error=None, failures=0)
    if not (post.ts or post.thread_ts or post.notice):  # A webhook's alert: this reply starts its thread.
        messages.save(tx, Message(channel=post.channel, ts=ts, alert_id=post.id, at=kairo.now()))
