"""Which way scores move with what a team's own memory shows."""

from kairo_bot.recall.baseline import FEWEST_LINKS
from tests.recall.stream import FAILURES

VAGUE = "postgres is slow"


def scores_before_and_after_the_baseline_applies(memory):
    """It applies from the link that makes FEWEST_LINKS. These links are within an unrelated problem."""
    for repeat in range(FEWEST_LINKS + 1):
        memory.add(f"R{repeat}", "Office printer jammed", recurrence_of="R0" if repeat > 1 else None, days=500)
    before = memory.rank(VAGUE).problems[0].score
    memory.add("R1", "Office printer jammed", recurrence_of="R0", days=500)
    return before, memory.rank(VAGUE).problems[0].score


def test_scores_fall_where_first_times_resemble_earlier_failures(memory):
    for day, failure in enumerate(FAILURES[8:]):
        memory.add(f"A{day}", f"{failure.name} {failure.service}\n{failure.says}", days=400 - day)
        memory.add(f"B{day}", f"{failure.name} {failure.service}\n{failure.says_again}", days=300 - day)

    before, after = scores_before_and_after_the_baseline_applies(memory)

    assert after < before


def test_scores_rise_where_first_times_resemble_nothing(memory):
    for day, failure in enumerate(FAILURES[8:]):
        memory.add(f"A{day}", f"{failure.name} {failure.service}\n{failure.says}", days=400 - day)

    before, after = scores_before_and_after_the_baseline_applies(memory)

    assert after > before
