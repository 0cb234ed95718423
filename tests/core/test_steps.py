import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo_bot.core.actions import destroys_data
from kairo_bot.core.page import line
from kairo_bot.prose.advice import with_code


@pytest.mark.parametrize(
    ("step", "commands"),
    [
        ("Ran aws s3 sync . s3://bucket/site --delete", ["aws s3 sync . s3://bucket/site --delete"]),
        ("psql -c 'delete from jobs where dead and  old'", ["psql -c 'delete from jobs where dead and  old'"]),
        ("Stop it with `kill -9 1`, then `rm  a.pid`", ["kill -9 1", "rm  a.pid"]),
        ("Run mysql -e DELETE FROM jobs WHERE state='dead' and age > 7", []),
        ("Run kubectl rollout undo deploy/api in the shop namespace", []),
        ("Opened a ticket with aws support about the throttling", []),
        ("docker was out of disk space, so we pruned", []),
        ("`" + "x" * 2000 + "`", []),
    ],
)
def test_only_a_whole_command_is_shown_as_code(step, commands):
    assert [span.text for span in line(*with_code(step)) if span.style == "code"] == commands


@given(st.lists(st.sampled_from(["`", "Run ", "rm ", "-rf", " ", "and ", "'", "é"]), max_size=20).map("".join))
def test_no_word_of_a_step_is_lost(step):
    assert "".join(span.text for span in line(*with_code(step))).replace("`", "") == step.replace("`", "")


@pytest.mark.parametrize(
    ("step", "is_destructive"),
    [
        ("Run FLUSHALL", True),
        ("Delete the postgres pod and its PVC", True),
        ("pg_resetwal -f /data", True),
        ("helm uninstall postgres", True),
        ("docker compose down -v", True),
        ("Rebuild the replica", True),
        ("Delete the stuck pod", False),
        ("Roll back the deploy", False),
    ],
)
def test_steps_that_may_destroy_data(step, is_destructive):
    assert destroys_data(step) == is_destructive
