import json

import pytest
from click.testing import CliRunner

from kairo_bot.cli.parse import parse
from kairo_bot.core.errors import InvalidInput
from tests.senders.posts import SAMPLES, sample


def run(*arguments, body=None):
    return CliRunner().invoke(parse, list(map(str, arguments)), input=body, catch_exceptions=False).output


@pytest.mark.parametrize("path", sorted((SAMPLES / "webhooks").iterdir()), ids=lambda path: path.name)
def test_a_webhooks_sender_is_told_from_its_fields(path):
    assert run(path) == run(path, "--sender", path.name.split("-")[0].upper())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_reads_the_same_bare_and_in_an_envelope(encoding):
    file = "slack-events/pagerduty-resolved-edit.json"
    envelope = {"type": "event_callback", "event": sample(file)}
    assert "status       resolved" in run(SAMPLES / file)
    for body in (envelope, {"type": "events_api", "payload": envelope}):
        assert run("-", body=json.dumps(body).encode(encoding)) == run(SAMPLES / file)


def test_what_a_sender_posts_to_slack_is_read_as_a_bots_message():
    assert "status       resolved" in run("-", body='{"text": "[RESOLVED] Disk full"}')


def test_the_reason_for_ignoring_is_shown():
    assert "Ignored: a person's chatter." in run(SAMPLES / "slack-events/ignore-chatter.json")
    assert "Open https://sns.example.com/" in run(SAMPLES / "webhooks/cloudwatch-subscription-confirmation.json")


@pytest.mark.parametrize(
    ("body", "message"), [("{\n,", "line 2"), ('{"a": 1}', "--sender"), ('{"event": 3}', "--sender")]
)
def test_a_file_that_cannot_be_read_says_why(body, message):
    with pytest.raises(InvalidInput, match=message):
        run("-", body=body)


def test_it_shows_the_parts_of_a_pasted_alert():
    shown = run("-", body="[FIRING:1] DiskFull (prod web-1:9100 node-exporter warning)\nOnly 3% is free")

    assert shown.splitlines()[1:] == [
        "rule         DiskFull",
        "environment  prod, compared as production",
        "member       web-1:9100, compared as web:9100",
        "plumbing     node-exporter",
        "plumbing     warning",
        "evidence     Only 3% is free",
    ]
