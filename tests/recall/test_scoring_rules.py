"""Rules of the score, the vote and the plan that each keep a brief from being confidently wrong."""

import pytest

from kairo_bot.core.episode import Episode
from kairo_bot.recall.advice import plan
from kairo_bot.recall.scoring import score, verdict_of
from kairo_bot.recall.vote import Ballot, count_votes


@pytest.mark.parametrize(("doubts", "expected"), [(0, "strong_match"), (1, "possible_match")])
def test_the_same_words_alone_make_a_strong_match_only_while_nobody_has_rejected_it(doubts, expected):
    signals = {"coverage": 1, "meaning": 1, "lead": 0, "recurrences": 0, "doubts": doubts}

    assert verdict_of(score(signals)) == expected


@pytest.mark.parametrize(("internal_in_memory", "expected"), [(50, "internal"), (80, "unknown")])
def test_three_votes_in_five_decide_only_for_a_boundary_that_is_not_the_usual_one(internal_in_memory, expected):
    ballots = [Ballot(f"E{n}", boundary, 1) for n, boundary in enumerate(["internal"] * 3 + ["vendor_side"] * 2)]
    usual = {"internal": internal_in_memory, "vendor_side": 100 - internal_in_memory}

    assert count_votes(ballots, usual)[0] == expected


def test_a_close_episode_outvotes_two_distant_ones_and_all_three_are_counted():
    ballots = [Ballot("NEAR", "vendor_side", 1), Ballot("FAR-1", "internal", 0.1), Ballot("FAR-2", "internal", 0.1)]

    boundary, vote = count_votes(ballots, {})

    assert (boundary, vote.counts) == ("vendor_side", {"vendor_side": 1, "internal": 2})


@pytest.mark.parametrize(("other", "part"), [("worked", "resolution"), ("partial", "resolution"), ("harmful", "avoid")])
def test_an_action_that_failed_only_some_of_the_time_is_never_under_skip(other, part):
    episodes = [
        Episode(incident_id=outcome, title="t", actions=[{"text": "Restart the pods", "outcome": outcome}])
        for outcome in ("failed", other)
    ]

    advice = plan(episodes)

    assert advice.skip == ()
    assert [each.failed for each in getattr(advice, part)] == [1]
