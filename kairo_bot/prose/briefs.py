"""A brief, for someone woken two minutes ago: the answer first, and each line cited."""

from collections.abc import Sequence
from datetime import datetime

from kairo_bot.core.brief import TO_COLLECT, Advice, Brief, Citation, Match
from kairo_bot.core.page import Line, Section, aside, bold, line, link, say, section
from kairo_bot.prose.words import BOUNDARIES, count, day, duration, facts, one_line, results_of

MOST_STEPS = 5
MOST_ITEMS = 3


def headline(brief: Brief) -> str:
    if brief.verdict == "no_match":
        return "No match: I have no precedent for this"
    strength = "Strong match" if brief.verdict == "strong_match" else "Possible match"
    caution = " last time, but check the fresh change first" if brief.suspect_change else ""
    return f"{strength} · BOUNDARY: {BOUNDARIES[brief.boundary]}{caution}"


def describe(brief: Brief, now: datetime, lead: Sequence[Section] = (), all_tried: bool = False) -> list[Section]:
    """`lead` is what must be read before the diagnosis. `all_tried` says why no fix is left."""
    remarks = say(
        *(line(aside(f"From the team's bank, unverified: {one_line(text)}")) for text in brief.bank_context),
        *(line(aside(f"⚠️ {problem}")) for problem in brief.degraded),
    )
    lead = [*lead, *section(f"As of {brief.checked_at or now:%H:%M} UTC", _present(brief, now), "bullets")]
    if not (best := brief.precedent):
        return [*say(line(bold(headline(brief))), f"Collect: {', '.join(TO_COLLECT)}."), *lead, *remarks]
    cause = brief.root_cause and line(one_line(brief.root_cause, 420), aside(f" · {brief.root_cause_from}"))
    from_thread = (
        line(aside("Matched with details from this thread, not the alert alone.")) if brief.from_thread else None
    )
    no_fix = "Every known fix has been tried." if all_tried else "No fix was recorded."
    return [
        *say(line(bold(headline(brief))), _why(brief), from_thread, *_cautions(best)),
        *lead,
        *section("ROOT_CAUSE, last time", [cause or "Not recorded."]),
        *(steps("RESOLUTION", brief.resolution, MOST_STEPS) or section("RESOLUTION", [no_fix])),
        *section("AVOID", advice_lines(brief.avoid, MOST_ITEMS), "bullets"),
        *section("SKIP (check later)", advice_lines(brief.skip, MOST_ITEMS), "bullets"),
        *_rivals(brief, best, now),
        *section("Based on", _sources(brief, best, now), "bullets"),
        *remarks,
    ]


def explain(brief: Brief, now: datetime) -> list[Section]:
    """Why each of the nearest problems ranks where it does."""
    page = say(line(bold(headline(brief))))
    for rank, match in enumerate(brief.matches[:MOST_ITEMS], 1):
        signals = ", ".join(f"{name.replace('_', ' ')} {value:.2f}" for name, value in match.signals.items())
        page += section(
            f"{rank}. {match.incident_id}, score {match.score:.2f}",
            [
                line(one_line(match.title), aside(f" · {facts(match, now)} · {count(match.episodes, 'episode')}")),
                f"Shared terms: {one_line(', '.join(match.shared_terms)) or 'none'}",
                f"Signals: {signals}",
            ],
        )
    return page if brief.matches else page + say("Nothing in memory comes near it.")


def steps(heading: str, advice: Sequence[Advice], most: int) -> list[Section]:
    return section(heading, advice_lines(advice, most), "steps" if len(advice) > 1 else "bullets")


def advice_lines(advice: Sequence[Advice], most: int) -> list[Line]:
    lines = [_advice(each) for each in advice[:most]]
    if len(advice) > most:
        lines[-1] += line(aside(f" · {len(advice) - most} more not shown"))
    return lines


def _cite(episode: Citation, now: datetime, titled: bool) -> Line:
    source = link(episode.incident_id, episode.source)
    file = f" · {one_line(episode.source.rpartition('/')[2], 60)}" if episode.source and not source.url else ""
    return line(source, f" {one_line(episode.title, 70)}" * titled, aside(f" · {facts(episode, now)}{file}"))


def other_cause(match: Match, now: datetime) -> Line:
    signs = "; ".join(one_line(sign, 100) for sign in match.distinguished_by)
    return line(
        f"{one_line(match.root_cause or match.title, 200)} ({BOUNDARIES[match.boundary]})",
        signs and f". Its signs: {signs}",
        aside(" · "),
        link(match.incident_id, match.source),
        aside(f", {day(match.started_at, now)}"),
    )


def _present(brief: Brief, now: datetime) -> list[Line]:
    changes = [
        line(
            f"{change.service} changed {duration(max((now - change.at).total_seconds(), 0) / 60)} ago: ",
            link(one_line(change.summary, 140), change.url),
        )
        for change in brief.changes
    ]
    return [*changes, *(line(link(one_line(found.text, 400), found.url)) for found in brief.present)]


def _advice(advice: Advice) -> Line:
    ids, change = advice.incident_ids, advice.changed_since
    tried = advice.worked or advice.partial or advice.failed or advice.harmful
    return line(
        one_line(advice.text, 300),
        advice.conditions and f" (only when: {one_line(advice.conditions, 100)})",
        f" — {results_of(advice)}" if tried else None,
        f": {one_line(advice.result, 100)}" if advice.result and advice.harmful else None,
        f" ⚠️ possibly stale: changed on {day(change.at)}, {one_line(change.summary, 80)}" if change else None,
        aside(f" · {ids[0]}" + (f" +{len(ids) - 1}" if len(ids) > 1 else "")),
    )


def _why(brief: Brief) -> str:
    counts = {boundary: number for boundary, number in brief.vote.counts.items() if number}
    total = sum(counts.values())
    if brief.boundary != "unknown" and total > 1:
        agreeing = counts.get(brief.boundary, 0)
        verb = "was" if agreeing == 1 else "were"
        return f"{agreeing} of {total} similar incidents {verb} {BOUNDARIES[brief.boundary]}."
    if brief.boundary != "unknown":
        return f"The one similar incident was {BOUNDARIES[brief.boundary]}."
    split = [f"{number} {BOUNDARIES[boundary]}" for boundary, number in counts.items() if boundary != "unknown"]
    if len(split) > 1:
        return f"Similar incidents disagree: {', '.join(split)}."
    return "Too little is known to say whose fault it is." if split else "Nobody recorded whose fault it was."


def _cautions(best: Match) -> list[str | None]:
    return [
        f"⚠️ This was fixed in {best.fixed_at:%B %Y}: check for a regression." if best.fixed_at else None,
        best.superseded_by and f"⚠️ {best.incident_id} is superseded by {best.superseded_by}.",
    ]


def _rivals(brief: Brief, best: Match, now: datetime) -> list[Section]:
    rivals = [other_cause(match, now) for match in brief.matches if match.rival][:2]
    signs = "; ".join(one_line(sign, 100) for sign in best.distinguished_by)
    first = line(f"The cause above had these signs: {signs}") if rivals and signs else None
    return section("Or a different cause", [*rivals, first], "bullets")


def _sources(brief: Brief, best: Match, now: datetime) -> list[Line]:
    """The episodes that the lines name, each with what people noted about it."""
    quoted = [*brief.resolution[:MOST_STEPS], *brief.avoid[:MOST_ITEMS], *brief.skip[:MOST_ITEMS]]
    named = {best.incident_id, brief.root_cause_from, *(advice.incident_ids[0] for advice in quoted)}
    cited = sorted(brief.citations, key=lambda each: each.incident_id not in named)
    shown = cited[: max(MOST_ITEMS, len(named - {None}))]
    notes = [line(f"💬 {note.user} on {note.incident_id}: {one_line(note.text)}") for note in brief.notes]
    first_titled = {each.title: each for each in reversed(shown)}
    return [*(_cite(each, now, first_titled[each.title] is each) for each in shown), *notes]
