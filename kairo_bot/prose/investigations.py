"""An investigation's progress and its answer. The first line is always Kairo's, never the model's."""

from collections.abc import Sequence
from datetime import datetime

from kairo_bot.core.brief import Plan
from kairo_bot.core.episode import Episode
from kairo_bot.core.investigation import Conclusion, Step
from kairo_bot.core.page import Section, aside, bold, line, say, section
from kairo_bot.prose.advice import advice_lines
from kairo_bot.prose.episodes import summary
from kairo_bot.prose.words import count, one_line

NO_MATCH = "No match in memory: I have no precedent for the alert itself."
NO_MEMORY = "Memory was off: nothing below was checked against it."


def answer(
    opening: str | None, said: Conclusion, removed: int, plan: Plan, cited: Sequence[Episode], now: datetime
) -> list[Section]:
    cuts = f"Kairo removed {count(removed, 'part')} that named a ruled-out action or an unknown episode."
    return [
        *say(opening and line(bold(opening))),
        *section("An LLM wrote this, and it may be wrong", said.summary.splitlines() or ["It left no summary."]),
        *section("The LLM suggests", said.next_steps, "steps"),
        *section("AVOID, from memory", advice_lines(plan.avoid, 3), "bullets"),
        *section("SKIP, from memory", advice_lines(plan.skip, 3), "bullets"),
        *section("It cites", [summary(episode, now) for episode in cited], "bullets"),
        *say(line(aside(cuts)) if removed else None),
    ]


def describe(steps: Sequence[Step]) -> list[Section]:
    """The investigation so far, whether or not it has finished."""
    last = steps[-1]
    state = f"No answer. {last.text}." if last.kind == "failed" else "Investigating with an LLM…"
    calls = [line(aside(one_line(step.text, 160))) for step in steps if step.kind == "tool" and step.text]
    return [
        *(last.sections or say(state)),
        *say(steps[0].text and line(aside(f"Asked: {one_line(steps[0].text, 200)}"))),
        *section("Steps", calls, "steps"),
    ]
