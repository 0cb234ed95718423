import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo_bot.recall.analyser import SAME_REPORT
from kairo_bot.recall.layout import content_of
from kairo_bot.senders import read_message
from tests.recall.stream import FAILURES, LAYOUTS, message
from tests.senders.posts import read_sample


def test_grafanas_message_and_its_webhook_say_the_same():
    posted, hooked = (
        content_of(read_sample(f"{road}/grafana-firing.json").text) for road in ("slack-events", "webhooks")
    )

    assert posted.title == hooked.title == "Disk almost full"
    assert set(posted.phrases) == set(hooked.phrases) == {posted.title, "Data volume on ledger-db-1 is over 90% used"}
    assert posted.asides == hooked.asides == ["ledger-db-1"]


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("Status: 503", "503"),
        ("Contact sync failed", "Contact sync failed"),
        ("Source: connection refused", "connection refused"),
        ("KeyError: 'currency'", "KeyError: 'currency'"),
        ("Cannot reach https://pay.example/v1?id=7", "Cannot reach pay.example/v1"),
    ],
)
def test_what_tells_of_the_failure_is_kept(line, kept):
    assert content_of(f"[FIRING:1] Checkout\nSeverity: critical\n{line}").phrases == [kept]


def test_an_airflow_alert_is_named_by_its_task():
    assert content_of(":red_circle: Task Failed\n*Task*: load_orders").title == "Task Failed load_orders"


def test_a_persons_words_are_not_taken_apart():
    assert content_of("hi all :wave:\nplease help, the critical alert for checkout is firing") is None


@given(st.lists(st.sampled_from([*"\n (): *|`x", "[FIRING:1]", "Host: ", "Task: ", "env:a", "http://", ":fire:"])))
def test_any_content_has_a_title(pieces):
    content = content_of("".join(pieces))

    assert content is None or content.title.strip()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_template_does_not_make_two_reports_one(analyser, layout):
    first, other = (read_message(message(layout, failure)).text for failure in FAILURES[4:6])
    again = read_message(message(layout, FAILURES[4], again=True)).text

    assert analyser.similarity(first, other) < SAME_REPORT <= analyser.similarity(first, again)
