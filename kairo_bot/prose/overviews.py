"""What is firing, what keeps returning, and how Kairo's briefs were judged."""

from collections.abc import Sequence
from datetime import datetime

from kairo_bot.core.alert import Alert
from kairo_bot.core.overview import Offender, Scorecard
from kairo_bot.core.page import Line, Section, aside, bold, line, link, say, section
from kairo_bot.prose import briefs
from kairo_bot.prose.advice import advice_lines
from kairo_bot.prose.words import count, duration, one_line


def firing(alerts: Sequence[Alert], now: datetime) -> list[Section]:
    def row(alert: Alert) -> Line:
        age = duration(max((now - alert.started_at).total_seconds(), 0) / 60)
        verdict = f" · {briefs.headline(alert.brief)}" if alert.brief else ""
        return line(link(one_line(alert.subject.title, 100), alert.link), aside(f" · {age}{verdict}"))

    return section("Firing now", map(row, alerts), "bullets") or section("Firing now", ["Nothing."])


def offenders(found: Sequence[Offender], days: int) -> list[Section]:
    heading = f"Repeat offenders, last {count(days, 'day')}"
    return section(heading, map(_offender, found), "bullets") or section(heading, ["None."])


def scorecard(own: Scorecard) -> list[Section]:
    figures = f"{own.accepted} accepted, {own.rejected} rejected, {own.corrected} corrected, {own.silent} with no match"
    return section(f"Kairo's record, last {count(own.days, 'day')}", [f"{count(own.alerts, 'alert')}: {figures}."])


def digest(returning: Sequence[Offender], own: Scorecard) -> list[Section]:
    follow_ups = [row for each in returning for row in advice_lines(each.follow_ups, 2)]
    return [
        *say(line(bold(f"Weekly digest: {count(len(returning), 'problem')} came back"))),
        *offenders(returning, own.days),
        *section("Their open follow-ups", follow_ups, "bullets"),
        *scorecard(own),
    ]


def _offender(each: Offender) -> Line:
    over = "" if each.resolved == each.firings else f" over the {each.resolved} that resolved"
    parts = (
        f"{each.firings} times",
        each.resolved and f"{duration(each.minutes)} firing{over}",
        each.rhythm,
        each.incident_id,
    )
    return line(one_line(each.title, 100), aside("".join(f" · {part}" for part in parts if part)))
