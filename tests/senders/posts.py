"""Build Slack messages and load the samples."""

import json
from pathlib import Path

from kairo_bot.senders import read_message, read_webhook

SAMPLES = Path(__file__).parent.parent / "fixtures" / "alerts"


def post(spec, sender="hook", **more):
    """A bot's message, in the short form that `layouts.yaml` describes."""
    attachment = {"say": spec} if isinstance(spec, str) else dict(spec)
    message = {"bot_id": "B1", "username": sender, "ts": "1.0", "text": attachment.pop("say", "")}
    sections = attachment.pop("sections", [])
    message["blocks"] = [{"type": "section", "text": {"type": "mrkdwn", "text": text}} for text in sections]
    if fields := attachment.get("fields"):
        attachment["fields"] = [{"title": title, "value": value} for title, value in fields.items()]
    return message | {"attachments": [attachment] if attachment else []} | more


def read(spec, sender="hook", **more):
    return read_message(post(spec, sender, **more))


def sample(file):
    return json.loads((SAMPLES / file).read_bytes())


def hook(sender, body):
    found = read_webhook(sender, json.dumps(body).encode())
    return found[0] if isinstance(found, list) else found


def read_sample(file):
    body = sample(file)
    if file.startswith("webhooks/"):
        return hook(Path(file).stem.split("-")[0], body)
    return read_message(body.get("message", body))
