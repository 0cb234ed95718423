"""A brief in its setting: the alert's state, how often it has come back, and who said what."""

from datetime import datetime
from itertools import pairwise
from statistics import median

from kairo_bot.core.alert import FLAPPING_FROM, Alert, Triage
from kairo_bot.core.brief import Brief
from kairo_bot.core.feedback import Feedback
from kairo_bot.core.page import Line, Section, as_text, aside, bold, line, say, section
from kairo_bot.core.recurrence import Recurrence
from kairo_bot.prose import briefs
from kairo_bot.prose.advice import advice_lines
from kairo_bot.prose.words import BOUNDARIES, OUTCOMES, clock, count, duration, one_line, ordinal

_MOST_LISTED = 6
_VERBS = {"accept": "✅ Accepted", "reject": "❌ Rejected", "correct": "✏️ Corrected"}


def describe(triage: Triage, now: datetime) -> list[Section]:
    alert, brief = triage.alert, triage.brief
    all_tried = bool(alert.brief and alert.brief.resolution and not brief.resolution)
    # A reply that is under no alert has to say which alert it answers.
    subject = None if alert.thread_ts else f"Alert: {one_line(alert.subject.title)}"
    lead = [*say(subject), *_ladder(alert.recurrence)]
    more = len(triage.folded) - _MOST_LISTED
    folded = [*(one_line(title, 100) for title in triage.folded[:_MOST_LISTED]), f"and {more} more" * (more > 0)]
    said = [_feedback(given, bool(brief.precedent)) for given in triage.feedback if given.kind != "tried"]
    return [
        *_overruling(triage),
        *briefs.describe(brief, now, lead, all_tried),
        *(_systemic(brief, now) if alert.recurrence.stage in ("systemic", "chronic") else []),
        *section(f"{count(len(triage.folded), 'more alert')} with this precedent", folded, "bullets"),
        *say(*said[-_MOST_LISTED:], _state(triage)),
    ]


def notification(triage: Triage) -> str:
    overruled = as_text(_overruling(triage)).partition("\n")[0]
    return overruled or briefs.notification(triage.brief)


def _overruling(triage: Triage) -> list[Section]:
    """What people know outranks the brief, so it comes first."""
    truth = triage.episode
    if truth and truth.review == "confirmed":
        cause = one_line(truth.root_cause or "No cause was recorded.", 300)
        return say(
            line(bold(f"This time · BOUNDARY: {BOUNDARIES[truth.classification]}")),
            line(cause, aside(f" · {truth.incident_id}")),
            line(aside("Below is what I said before that was known.")),
        )
    is_rejected = {given.kind for given in triage.feedback} - {"tried"} == {"reject"}
    return say(line(bold("Ruled out: do not rely on the match below"))) if is_rejected else []


def _ladder(recurrence: Recurrence) -> list[Section]:
    advice = {"systemic": ": treat it as systemic.", "chronic": ": this needs a permanent fix."}
    nth = line(bold(f"🔁 {nth_time(recurrence)}"), advice.get(recurrence.stage, ".")) if recurrence.count > 1 else None
    tried = [
        f"{one_line(each.text, 120)} — {OUTCOMES[each.outcome]}"
        + (f" on {clock(each.earlier)} UTC" if each.earlier else "")
        for each in recurrence.tried[-_MOST_LISTED:]
    ]
    return [*say(nth, pattern_of(recurrence)), *section("Already tried", tried, "bullets")]


def nth_time(recurrence: Recurrence) -> str:
    failed = {0: "", 1: ", counting a failed fix"}.get(
        recurrence.failed_fixes, f", counting {recurrence.failed_fixes} failed fixes"
    )
    return f"{ordinal(recurrence.count)} time{failed}"


def pattern_of(recurrence: Recurrence) -> str | None:
    times = recurrence.times
    gaps = [(later - earlier).total_seconds() / 60 for earlier, later in pairwise(times)]
    apart = f", typically {duration(median(gaps))} apart" if len(gaps) > 1 else ""
    return f"Seen {', '.join(map(clock, times[-_MOST_LISTED:]))} UTC{apart}." if gaps else None


def _systemic(brief: Brief, now: datetime) -> list[Section]:
    if not brief.precedent:
        return []
    # Rivals are already shown; a problem that scores under half as well is no candidate.
    near = brief.precedent.score / 2
    others = [each for each in brief.matches[1:] if each.root_cause and not each.rival and each.score >= near]
    return [
        *section("Other known causes", [briefs.other_cause(match, now) for match in others[:2]], "bullets"),
        *section("Follow-ups from past postmortems", advice_lines(brief.follow_ups, 3), "bullets"),
    ]


def _feedback(given: Feedback, had_match: bool) -> Line:
    verb = _VERBS[given.kind] if had_match else "✏️ Recorded"
    return line(f"{verb} by {given.user}", given.note and f": {one_line(given.note)}")


def _state(triage: Triage) -> Line | None:
    alert = triage.alert
    parts = (
        _status(alert),
        alert.resolved_at and triage.folded and f"but {len(triage.folded)} of the others still firing",
        alert.flaps >= FLAPPING_FROM and f"Flapping: fired {alert.flaps + 1} times, minutes apart",
        alert.notifications > 1 and count(alert.notifications, "notification"),
        triage.muted_until and f"muted until {clock(triage.muted_until)} UTC",
    )
    text = " · ".join(part for part in parts if isinstance(part, str))
    return line(aside(text)) if text else None


def _status(alert: Alert) -> str | None:
    if alert.resolved_at:
        return f"Resolved after {duration((alert.resolved_at - alert.started_at).total_seconds() / 60)}"
    if alert.status == "acknowledged":
        return "Acknowledged"
    if alert.flaps == 1:
        return "Firing again, minutes after it resolved"
    return "Firing" if alert.notifications > 1 else None
