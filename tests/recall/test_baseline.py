"""Scores adapt to how alike the team's unrelated failures look."""

from itertools import combinations

from kairo_bot.recall.baseline import FEWEST_LINKS
from kairo_bot.recall.scoring import LARGEST_BASELINE_SHIFT, shift_for
from tests.recall.stream import FAILURES

ALERT = "Build broke\nffmpeg is stuck, and an unheard-of wombat appeared"


def test_the_shift_opposes_chance_matches_grows_with_the_evidence_and_is_bounded():
    assert shift_for([]) == 0
    assert shift_for([1] * 200) < shift_for([1] * 5) < 0 < shift_for([-1] * 200)
    assert shift_for([50] * 200) == -LARGEST_BASELINE_SHIFT


def test_scores_adapt_only_while_the_team_links_its_repeats(empty):
    for day, (one, other) in enumerate(combinations(FAILURES[10:20], 2)):
        empty.add(f"E{day}", f"Build broke\n{one.says}\n{other.says_again}", days=400 - day)
    empty.add("FIRST", "Office printer jammed", days=500)
    for repeat in range(FEWEST_LINKS - 1):
        empty.add(f"R{repeat}", "Office printer jammed", recurrence_of="FIRST")
    unadapted = empty.rank(ALERT).problems[0].score

    empty.add("LAST", "Office printer jammed", recurrence_of="FIRST")
    assert empty.rank(ALERT).problems[0].score != unadapted

    empty.remove("LAST")
    assert empty.rank(ALERT).problems[0].score == unadapted
