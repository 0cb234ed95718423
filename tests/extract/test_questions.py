from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo_bot.extract.questions import attempt_in, duration_in, intent_of


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Resolved!", "resolve"),
        ("did you resolve it?", "other"),
        ("What else can I try?", "what_else"),
        ("has this happened before?", "when"),
        ("How long did it take when it last happened?", "how_long"),
        ("why?", "why"),
        ("rolled back the pool setting and it worked", "tried"),
        ("resolved by rolling back", "resolve"),
        ("what was the root cause?", "cause"),
        ("Didn’t work", "tried"),
        ("still seeing ORA-12839 on the loader", "other"),
        ("failed to connect to redis-3", "other"),
        ("it only fails when the cache is cold", "other"),
    ],
)
def test_intents(text, intent):
    assert intent_of(text) == intent


@pytest.mark.parametrize(
    ("text", "attempt"),
    [
        ("I tried restarting the pods", ("restarting the pods", "failed")),
        ("we've already tried a rollback, but it didn't help", ("a rollback", "failed")),
        ("tried scaling up and it made things worse", ("scaling up", "harmful")),
        ("I tried retrying the failed jobs and that fixed it!", ("retrying the failed jobs", "worked")),
        ("I tried a restart. What else worked?", ("a restart", "failed")),
        ("I tried the failover, it has not worked", ("the failover", "failed")),
        ("I tried a rollback and it's fixed now", ("a rollback", "worked")),
        ("I tried a rollback but nothing helped", ("a rollback", "failed")),
        ("I tried a rollback, not sure if it helped", ("a rollback", "unknown")),
        ("rolled back the pool setting and it worked", ("rolled back the pool setting", "worked")),
        ("that helped a bit", (None, "partial")),
    ],
)
def test_attempts(text, attempt):
    assert attempt_in(text) == attempt


def test_durations():
    assert [duration_in(each) for each in ("mute for 1h30m", "mute 2D", "mute")] == [
        timedelta(minutes=90),
        timedelta(days=2),
        None,
    ]


@given(st.text(max_size=80))
def test_an_attempt_only_quotes(text):
    action = attempt_in(f"I tried {text}").action

    assert action is None or action in " ".join(text.replace("’", "'").split())
