"""What is firing, what keeps returning, and how Kairo has done; and the weekly digest of it."""

from datetime import timedelta

from kairo_bot.core.actor import ANYONE, Actor
from kairo_bot.core.alert import Alert
from kairo_bot.core.overview import Offender, Scorecard
from kairo_bot.core.post import Notice, Post
from kairo_bot.prose import overviews
from kairo_bot.recall.advice import follow_ups
from kairo_bot.service.alerts.rhythm import rhythm_of
from kairo_bot.service.episodes import browsing
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import alerts, feedback, jobs, posts, state
from kairo_bot.store.database import Tx

DIGEST = jobs.Job("digest")
_DAYS = 30  # The overview covers enough days for a weekly rhythm to show.
_DIGEST_FROM = timedelta(hours=9)  # The digest is due this long after Monday begins, in UTC.


def days_covered(kairo: Kairo) -> int:
    return min(_DAYS, int(kairo.settings.kairo_retention_days))


async def firing(kairo: Kairo, actor: Actor, limit: int = 10) -> list[Alert]:
    return await kairo.db.read(alerts.newest, actor, None, 0, limit, kairo.now() - kairo.settings.quiet_period)


async def scorecard(kairo: Kairo, actor: Actor) -> Scorecard:
    days = days_covered(kairo)
    since = kairo.now() - timedelta(days=days)
    verdicts, judged = await kairo.db.read(
        lambda tx: (alerts.verdicts(tx, actor, since), feedback.tally(tx, actor, since))
    )
    return Scorecard(
        days=days,
        alerts=sum(verdicts.values()),
        silent=verdicts.get("no_match", 0),
        accepted=judged.get("accept", 0),
        rejected=judged.get("reject", 0),
        corrected=judged.get("correct", 0),
    )


async def offenders(kairo: Kairo, actor: Actor, limit: int = 5) -> list[Offender]:
    found = []
    for latest, firings in await kairo.db.read(
        alerts.repeated, actor, kairo.now() - timedelta(days=days_covered(kairo)), limit
    ):
        best = latest.brief.precedent if latest.brief and latest.brief.verdict == "strong_match" else None
        past = await browsing.problem(kairo, best.incident_id, actor.private_channel) if best else []
        times = [started_at for started_at, _ in firings]
        spans = [(ended_at - started_at).total_seconds() / 60 for started_at, ended_at in firings if ended_at]
        offender = Offender(
            title=latest.subject.title,
            incident_id=past[0].incident_id if past else None,
            firings=len(firings),
            times=times[-100:],
            resolved=len(spans),
            minutes=sum(spans),
            rhythm=rhythm_of(times),
            follow_ups=() if any(episode.fixed_at for episode in past) else follow_ups(past[:20]),
        )
        found.append(offender)
    return found


async def digest(kairo: Kairo, _key: str = "") -> float | None:
    """Post once a week, from Monday morning. A week in which nothing came back gets no post."""
    channel, now = kairo.settings.kairo_digest_channel, kairo.now()
    if not channel:
        return None
    key = f"digest:{now - _DIGEST_FROM:%G-%V}"
    if await kairo.db.read(state.get, key):
        return 600
    returning = [each for each in await offenders(kairo, ANYONE, 8) if now - each.times[-1] <= timedelta(days=7)]
    page = overviews.digest(returning, await scorecard(kairo, ANYONE))
    quoted = [name for each in returning for advice in each.follow_ups for name in advice.incident_ids]
    notice = Notice(sections=page, incident_ids=(*quoted, *filter(None, (each.incident_id for each in returning))))

    def commit(tx: Tx) -> None:
        if state.first_time(tx, key, now, now + timedelta(days=14)) and returning:
            posts.send(tx, Post(id=key, channel=channel, notice=notice))

    await kairo.db.write(commit)
    return 600
