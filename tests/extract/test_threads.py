from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo_bot.extract.thread import Said, ThreadFacts, read_thread


def facts(*messages):
    """A message is its text, or its text and a mark. The nth is by the user Un."""
    start = datetime(2026, 1, 1, tzinfo=UTC)
    pairs = [(message, None) if isinstance(message, str) else message for message in messages]
    return read_thread(
        [
            Said(text=text, mark=mark, user=f"U{n}", at=start + timedelta(minutes=n))
            for n, (text, mark) in enumerate(pairs)
        ]
    )


def outcomes(*messages):
    return [(action.text, action.outcome) for action in facts(*messages).actions]


def test_a_thread_gives_its_actions_cause_and_follow_ups():
    found = facts(
        "restarted the pods, no change",
        "ok rolling back",
        "that did it :tada:",
        "root cause: the deploy cut db.pool.max from 40 to 10",
        "we should add an alert on pool wait time",
    )
    assert [(action.text, action.outcome, action.result) for action in found.actions] == [
        ("restarted the pods", "failed", "no change"),
        ("rolling back", "worked", "that did it"),
    ]
    assert (found.root_cause, found.classification) == ("the deploy cut db.pool.max from 40 to 10", "internal")
    assert (found.follow_ups, found.resolved_by) == (("we should add an alert on pool wait time",), "U1")


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["scaled up but it made things worse"], [("scaled up", "harmful")]),
        (["Restarting the pods did not help"], [("Restarting the pods", "failed")]),
        (["rolling back", "rolled back", "still seeing 500s"], [("rolling back", "failed")]),
        (["rolling back", "still failing", "recovered now"], [("rolling back", "worked")]),
        (["restarted it, no change", "recovered now"], [("restarted it", "failed")]),
        (["reverting <https://example.com|PR 12>", "the rollback fixed it"], [("reverting PR 12", "worked")]),
        (
            ["I'm going to fail over", "checking Redis", "looks fine", "back to normal"],
            [("fail over", "worked"), ("checking Redis", "failed")],
        ),
    ],
)
def test_an_outcome_goes_to_the_action_that_it_is_about(messages, expected):
    assert outcomes(*messages) == expected


def test_questions_guesses_and_chatter_give_nothing():
    chatter = ["should we roll back?", "maybe it's DNS", "the pod restarted again", "don't restart", "thanks <@U1>"]
    assert facts(*chatter) == ThreadFacts()


def test_a_mark_outranks_the_wording():
    assert outcomes(("restarted the pods, no change", "harmful"), "fixed") == [("restarted the pods", "harmful")]
    assert outcomes(("asked the DBA for help", "worked")) == [("asked the DBA for help", "worked")]
    assert outcomes("rolling back", ("that did it", "partial")) == [("rolling back", "partial")]


def test_a_vendor_is_blamed_only_in_so_many_words():
    assert facts("their status page shows an outage on their side").classification == "vendor_side"
    assert facts("caused by our Stripe client leaking sockets").classification == "unknown"


WORDS = st.sampled_from(["rolled back", "no change", "fix:", "fixed", ", ", " ", "I'll ", "\n", "<", ">", ":x:"])


@given(st.lists(st.tuples(st.lists(WORDS | st.text(max_size=3)).map("".join), st.sampled_from([None, "worked"]))))
def test_any_thread_gives_short_actions_with_words_in_them(messages):
    assert all(0 < len(text) <= 300 for text, _ in outcomes(*messages))
