"""Every sample is read as its label says."""

import pytest
import yaml

from kairo_bot.core.notification import Ignored
from kairo_bot.senders import find_alert
from tests.senders.posts import SAMPLES, read, read_sample, sample

# Kairo's own messages are dropped before they reach a reader.
CASES = [case for case in sample("expected.json") if "ignore-own" not in case["file"]]
ALERTS = [case for case in CASES if case["status"] != "ignore"]
STORIES = yaml.safe_load((SAMPLES / "layouts.yaml").read_bytes())


@pytest.mark.parametrize("case", ALERTS, ids=lambda case: case["file"])
def test_a_sample_has_its_state_and_text_and_joins_its_alert(case):
    notification, first = read_sample(case["file"]), read_sample(case["same_alert_as"] or case["file"])
    assert notification.status == case["status"]
    assert [words for words in case["must_contain"] if words not in notification.text] == []
    assert notification.signature == first.signature
    assert find_alert(notification, [first]) == 0


@pytest.mark.parametrize("file", [case["file"] for case in CASES if case["status"] == "ignore"])
def test_a_sample_that_is_no_alert_is_ignored(file):
    assert isinstance(read_sample(file), Ignored)


@pytest.mark.parametrize(
    ("message", "webhook"),
    [
        ("alertmanager-firing", "alertmanager-grouped"),
        ("grafana-mixed", "grafana-firing"),
        ("datadog-triggered", "datadog-recovered"),
        ("pagerduty-triggered", "pagerduty-triggered"),
        ("opsgenie-created", "opsgenie-create"),
        ("cloudwatch-alarm", "cloudwatch-alarm"),
        ("sentry-issue", "sentry-issue-alert"),
        ("sentry-metric-warning", "sentry-metric-critical"),
    ],
)
def test_the_slack_and_webhook_forms_of_an_alert_are_one(message, webhook):
    in_slack, by_webhook = (read_sample(f"slack-events/{message}.json"), read_sample(f"webhooks/{webhook}.json"))
    assert (in_slack.sender, in_slack.signature) == (by_webhook.sender, by_webhook.signature)
    assert find_alert(in_slack, [by_webhook]) == find_alert(by_webhook, [in_slack]) == 0


@pytest.mark.parametrize(
    ("file", "fields"),
    [
        (
            "slack-events/alertmanager-custom-template",
            {
                "service": "checkout-api",
                "severity": "critical",
                "runbook_url": "https://runbooks.example.com/checkout/high-error-rate",
            },
        ),
        ("slack-events/datadog-triggered", {"service": "mailer", "severity": "p2"}),
        ("slack-events/pagerduty-triggered", {"title": "search-api p99 latency above 2s", "service": "search-api"}),
        ("slack-events/cloudwatch-alarm", {"title": "orders-db-cpu-high", "region": "eu-west-1"}),
        ("slack-events/newrelic-active", {"title": "Apdex below 0.7 on storefront-web", "severity": "critical"}),
        ("slack-events/sentry-issue", {"service": "cart-service", "identity": "sentry:5550123"}),
        ("slack-events/human-report", {"by_person": True, "sender": "person"}),
        (
            "webhooks/alertmanager-firing",
            {"service": "checkout-api", "runbook_url": "https://runbooks.example.com/checkout/high-error-rate"},
        ),
        ("webhooks/sentry-metric-critical", {"service": "upload-service", "severity": "critical"}),
    ],
)
def test_the_details_of_a_sample_are_found(file, fields):
    assert read_sample(f"{file}.json").model_dump(include=set(fields)) == fields


@pytest.mark.parametrize("name", STORIES)
def test_a_layout_goes_through_its_states_as_one_alert(name):
    story = STORIES[name]
    sender = story.get("sender", "hook")
    first = read(story["firing"][0], sender)
    for status in ("firing", "acknowledged", "resolved"):
        for message in story.get(status, []):
            notification = read(message, sender)
            assert (notification.status, find_alert(notification, [first])) == (status, 0), message


@pytest.mark.parametrize("name", [name for name in STORIES if "others" in STORIES[name]])
def test_another_alert_in_the_same_layout_neither_joins_nor_ends_the_first(name):
    first = read(STORIES[name]["firing"][0])
    for other in map(read, STORIES[name]["others"]):
        assert find_alert(other, [first]) is None
        assert find_alert(other.revised(status="resolved"), [first]) is None
