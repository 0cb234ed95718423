"""From a committed alert to its brief."""

import asyncio
from datetime import datetime, timedelta

from kairo_bot import metrics
from kairo_bot.core.actor import Actor, Place
from kairo_bot.core.alert import Alert, Triage
from kairo_bot.core.brief import Brief
from kairo_bot.core.errors import NotFound
from kairo_bot.core.notification import Notification
from kairo_bot.extract.questions import working_memory
from kairo_bot.service.alerts import channels, intake, recurrence
from kairo_bot.service.briefs import probing
from kairo_bot.service.briefs.recall import recall
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import alerts, episodes, feedback, jobs, messages, posts
from kairo_bot.store.database import Tx

_STORM_WINDOW = timedelta(minutes=5)
_STORM_FROM = 3  # Alerts in one channel within the window.
_STRENGTH = {"no_match": 0, "possible_match": 1, "strong_match": 2}


async def triage(kairo: Kairo, alert_id: str) -> Triage:
    async with kairo.briefing.setdefault(alert_id, asyncio.Lock()):
        return await _triage(kairo, alert_id)


async def _triage(kairo: Kairo, alert_id: str) -> Triage:
    """The whole flow. `intake` has committed the alert; Slack's delivery job posts what this returns."""
    found = await kairo.db.read(load, alert_id, kairo.now(), only_if_briefed=True)
    if found.alert.brief:
        return found
    brief = await recall(kairo, found.alert.query(), found.alert.private_to)
    reworded = await recurrence.reworded_series(kairo, found.alert)

    def commit(tx: Tx) -> Triage:
        alert = alerts.require(tx, alert_id)
        if not alert.brief:
            is_first = alert.series is None
            alert = alert.model_copy(update={"brief": brief})
            if is_first:
                alert = recurrence.join_series(tx, kairo, alert, reworded)
                alert = _fold_into_storm(tx, alert, kairo.now())
                if kairo.settings.config.probes and not alert.folded_into:
                    jobs.schedule(tx, jobs.Job(probing.PROBE, alert_id))
                metrics.VERDICTS.labels(brief.verdict).inc()
            alert = recurrence.count(tx, kairo, alert, may_escalate=is_first)
        return _gather(tx, alert, kairo.now())

    return await kairo.db.write_unsynced(commit)


async def ask(kairo: Kairo, report: Notification, place: Place, actor: Actor) -> Triage:
    """A triage that the caller shows to the person itself, as for a slash command."""
    more = {"reporter": actor.id, "asked": True}
    alert = await kairo.db.write(lambda tx: intake.open_alert(tx, report, place, None, kairo.now(), False, **more))
    return await triage(kairo, alert.id)


async def look_up(kairo: Kairo, alert_id: str, actor: Actor) -> Triage:
    found = await triage(kairo, alert_id)
    if not actor.sees(found.alert.private_to):
        raise NotFound("That alert is not known; it may have expired")
    if actor.private_channel == found.alert.channel and not found.alert.private_to:
        return await relocate(kairo, alert_id, actor.private_channel)  # What is said from now on is private.
    return found


async def relocate(kairo: Kairo, alert_id: str, private_to: str | None) -> Triage:
    """The channel is more private than it was, or less: the brief must come from the right memory."""

    def commit(tx: Tx) -> None:
        alert = alerts.require(tx, alert_id)
        is_judged = private_to and feedback.on_alert(tx, alert_id)
        alerts.save(
            tx, alert.model_copy(update={"private_to": private_to, "brief": alert.brief if is_judged else None})
        )

    await kairo.db.write(commit)
    return await triage(kairo, alert_id)


async def refine(kairo: Kairo, alert_id: str) -> Triage:
    """Recall again with what the thread has added. Talk may sharpen a brief but never weakens it."""
    before = await triage(kairo, alert_id)
    details = working_memory(await kairo.db.read(messages.discussion, alert_id), kairo.now())
    if not details or before.judged:
        return before
    brief = await recall(kairo, before.alert.query(*details), before.alert.private_to)
    if not _is_sharper(brief, before.brief):
        return before

    def commit(tx: Tx) -> Triage:
        latest = load(tx, alert_id, kairo.now())
        if latest.judged:
            return latest
        alert = latest.alert.model_copy(update={"brief": brief.model_copy(update={"from_thread": True})})
        alerts.save(tx, alert)
        posts.redraw(tx, alert_id)
        return latest.model_copy(update={"alert": alert})

    return await kairo.db.write(commit)


def load(tx: Tx, alert_id: str, now: datetime, only_if_briefed: bool = False) -> Triage:
    alert = alerts.require(tx, alert_id)
    return Triage(alert=alert) if only_if_briefed and not alert.brief else _gather(tx, alert, now)


def _gather(tx: Tx, alert: Alert, now: datetime) -> Triage:
    episode = episodes.load(tx, [alert.episode_id]).get(alert.episode_id)
    return Triage(
        alert=alert,
        feedback=feedback.on_alert(tx, alert.id),
        folded=alerts.folded_titles(tx, alert.id),
        episode=episode if episode and episode.private_to in (None, alert.private_to) else None,
        mode=channels.mode_of(tx, alert.channel),
        muted_until=channels.muted_until(tx, alert, now),
    )


def _fold_into_storm(tx: Tx, alert: Alert, now: datetime) -> Alert:
    """In a storm, an alert whose precedent already has a reply is listed in that reply."""
    precedent = alert.brief and alert.brief.precedent
    if not precedent or alert.reporter or not alert.channel:
        return alert
    lately = alerts.lately_in(tx, alert.channel, now - _STORM_WINDOW)
    leader_id = next((leader for leader, problem in lately if problem == precedent.problem_id), None)
    if len(lately) + 1 < _STORM_FROM or not leader_id:
        return alert
    leader = alerts.get(tx, leader_id)
    if not leader or channels.muted_until(tx, leader, now):
        return alert
    posts.redraw(tx, leader_id, 2)
    return alert.model_copy(update={"folded_into": leader_id})


def _is_sharper(new: Brief, old: Brief) -> bool:
    if not new.precedent or not old.precedent or new.verdict != old.verdict:
        return _STRENGTH[new.verdict] > _STRENGTH[old.verdict]
    return new.precedent.problem_id != old.precedent.problem_id
