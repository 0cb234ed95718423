"""Answers to follow-up questions, from the episodes of the alert's precedent."""

from collections.abc import Sequence
from datetime import datetime
from statistics import median

from kairo_bot.core.alert import Triage
from kairo_bot.core.episode import Episode
from kairo_bot.core.page import Section, say, section
from kairo_bot.prose import briefs
from kairo_bot.prose.advice import advice_lines, steps
from kairo_bot.prose.episodes import summary
from kairo_bot.prose.triages import pattern_of
from kairo_bot.prose.words import count, day, duration

_MOST_LISTED = 5

NO_PRECEDENT = say("I have no precedent for this alert, so memory cannot answer that.")
WHAT_I_ANSWER = section(
    "Under an alert, mention me with",
    [
        "what else worked? · when did it last happen? · how long did it take? · why this match?",
        "I tried <something>, and whether it worked",
        "more detail, such as a log line, for a better match",
        "mute 2h, or unmute",
        "resolve, to draft an episode from the thread",
    ],
    "bullets",
)


def what_else(triage: Triage, now: datetime) -> list[Section]:
    brief = triage.brief
    if not brief.precedent:
        return NO_PRECEDENT
    rivals = [briefs.other_cause(match, now) for match in brief.matches if match.rival]
    fixes = steps("What has worked, and is not ruled out this time", brief.resolution, 10)
    return [
        *(fixes or say("Memory holds no untried fix for this.")),
        *section("AVOID", advice_lines(brief.avoid, 3), "bullets"),
        *section("Or a different cause", rivals, "bullets"),
    ]


def when(triage: Triage, past: Sequence[Episode], now: datetime) -> list[Section]:
    lately = say(pattern_of(triage.alert.recurrence))
    if not past:
        return lately or NO_PRECEDENT
    lead = f"Last on {day(past[0].started_at, now)}." if past[0].started_at else "No date was recorded."
    return [
        *say(f"{lead} Memory holds {count(len(past), 'episode')} of it."),
        *section(None, [summary(episode, now) for episode in past[:_MOST_LISTED]], "bullets"),
        *lately,
    ]


def how_long(past: Sequence[Episode], now: datetime) -> list[Section]:
    timed = [episode for episode in past if episode.time_to_resolution_minutes is not None]
    if not timed:
        return say("Nobody recorded how long it took.") if past else NO_PRECEDENT
    typical = duration(median(episode.time_to_resolution_minutes or 0 for episode in timed))
    return [
        *say(f"It took {typical}" + (f", the median of {len(timed)} episodes." if len(timed) > 1 else ".")),
        *section(None, [summary(episode, now) for episode in timed[:_MOST_LISTED]], "bullets"),
    ]
