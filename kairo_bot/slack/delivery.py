"""The delivery job: send a channel's due posts in order, at Slack's pace, and never twice."""

import json
import time
from typing import Any

import structlog

from kairo_bot import metrics
from kairo_bot.core.actor import Place
from kairo_bot.core.episode import derived_id
from kairo_bot.core.errors import Unavailable
from kairo_bot.core.post import Post
from kairo_bot.jobs.broker import Broker
from kairo_bot.jobs.runner import MOST_ATTEMPTS, backoff
from kairo_bot.service import outbox
from kairo_bot.service.kairo import Kairo
from kairo_bot.slack import replies
from kairo_bot.slack.gateway import CALL_SECONDS, Gateway, Refused

log = structlog.get_logger()

SECONDS_BETWEEN_POSTS = 1.0
_EDITS = "chat.update"  # Slack limits posts for each channel, but edits for the whole workspace.
_NO_MARKUP = {"parse": "none", "link_names": False}


class _Pace:
    """For one run of the job. Once a post has had to wait, so do those behind it, or they could overtake it."""

    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self._waits: dict[str, float] = {}

    async def wait_for(self, lane: str) -> float:
        self._waits[lane] = self._waits.get(lane) or await self.broker.wait_for(lane)
        return self._waits[lane]


async def deliver(kairo: Kairo, slack: Gateway, broker: Broker, channel: str) -> float | None:
    """Send the channel's due posts, and return the seconds until more are due."""
    place, pace, next_times = await slack.place(channel), _Pace(broker), []
    owed = await outbox.owed(kairo, channel)
    for post, due_at in owed:
        wait = max(due_at, post.sending_until) - time.time()
        if wait <= 0:
            wait = await _attempt(kairo, slack, pace, place, post)
        if wait > 0:
            next_times.append(time.time() + wait)
    if len(owed) == outbox.MOST_AT_ONCE:
        next_times.append(time.time() + SECONDS_BETWEEN_POSTS)
    return max(min(next_times) - time.time(), 0) if next_times else None


async def _attempt(kairo: Kairo, slack: Gateway, pace: _Pace, place: Place, post: Post) -> float:
    """A post that fails is set aside, so that it delays no other. An outage postpones the whole job."""
    try:
        return await _draw_and_send(kairo, slack, pace, place, post)
    except Unavailable:
        raise
    except Refused as refusal:
        log.error("post_refused", post=post.id, channel=post.channel, reason=str(refusal))
        await outbox.settle(kairo, post, error=str(refusal), withheld=True, begun_at=post.begun_at)
        return 0
    except Exception:
        log.exception("post_failed", post=post.id, channel=post.channel)
        retry_in = backoff(post.failures) if post.failures + 1 < MOST_ATTEMPTS else None
        error = "Kairo could not prepare this reply; see its log"
        await outbox.settle(kairo, post, retry_in, failures=post.failures + 1, error=error)
        return retry_in or 0


async def _draw_and_send(kairo: Kairo, slack: Gateway, pace: _Pace, place: Place, post: Post) -> float:
    if place.external:
        await outbox.settle(kairo, post, withheld=True)
    elif post.notice:
        return await _send(kairo, slack, pace, post, replies.notice(post.notice))
    elif not (found := await outbox.triage_for(kairo, post)):
        await outbox.settle(kairo, post)
    elif found.alert.private_to != place.private_to and not post.ts and not place.problem:
        await outbox.relocate(kairo, post.id, place.private_to)
    elif outbox.is_wanted(kairo, post, found):
        return await _send(kairo, slack, pace, post, replies.triage(found, kairo.now()))
    else:
        await outbox.settle(kairo, post, withheld=True)
    return 0


async def _send(kairo: Kairo, slack: Gateway, pace: _Pace, post: Post, content: dict[str, Any]) -> float:
    drawn = derived_id("D", json.dumps(content))
    if drawn == post.drawn:
        await outbox.settle(kairo, post)
        return 0
    ts = post.ts or (await _find_sent(slack, post) if post.begun_at else None)
    lane = _EDITS if ts else post.channel
    if wait := await pace.wait_for(lane):
        if ts:  # Move the edit to the back of the queue, so that it does not delay a new brief.
            await outbox.settle(kairo, post, wait)
        return wait
    if not ts and not await outbox.begin(kairo, post, CALL_SECONDS + 1):
        return 0.1
    try:
        with metrics.STAGE_SECONDS.labels("post").time():
            ts = await _write(slack, pace, post, ts, content)
    except Unavailable as error:
        if not error.retry_after:  # It may have arrived: the next attempt looks before it posts.
            await outbox.settle(kairo, post, 0)
            raise
        await pace.broker.hold(lane, error.retry_after)
        await outbox.settle(kairo, post, 0, begun_at=post.begun_at)
        return error.retry_after
    await outbox.record_sent(kairo, post, ts, drawn)
    return 0


async def _write(slack: Gateway, pace: _Pace, post: Post, ts: str | None, content: dict[str, Any]) -> str:
    if ts:
        await slack.call("chat.update", channel=post.channel, ts=ts, **content, **_NO_MARKUP)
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
            **_NO_MARKUP,
        )
    finally:
        await pace.broker.hold(post.channel, SECONDS_BETWEEN_POSTS)
    return str(posted["ts"])


async def _find_sent(slack: Gateway, post: Post) -> str | None:
    """The message that an interrupted send left in Slack, if it left one."""
    method = "conversations.replies" if post.thread_ts else "conversations.history"
    since = f"{(post.begun_at or 0) - 60:.6f}"  # Slack's clock may differ from ours.
    async for page in slack.pages(
        method, channel=post.channel, ts=post.thread_ts, oldest=since, include_all_metadata=1
    ):
        for message in page:
            if message.get("metadata", {}).get("event_payload", {}).get("id") == post.id:
                return str(message["ts"])
    return None
