"""How a payload of unknown origin would be read, in words for the operator."""

from textwrap import indent
from typing import Any

from kairo_bot.core.errors import InvalidInput
from kairo_bot.core.notification import Ignored, Notification
from kairo_bot.senders import SENDERS, read_message, read_webhook
from kairo_bot.senders.payload import Field, json_object


def explain(body: bytes, sender: str | None) -> str:
    payload = json_object(body)
    sender = sender or next((name for name, known in SENDERS.items() if known.recognises(Field(payload))), None)
    result = read_webhook(sender, body) if sender else _read_event(payload)
    how = _why_ignored(result) if isinstance(result, Ignored) else _table(result)
    return f"Read as a {'webhook from ' + sender if sender else 'Slack message'}.\n{how}"


def _read_event(payload: dict[str, Any]) -> Notification | Ignored:
    body = Field(payload)
    event = body["payload"]["event"] or body["event"] or body  # Socket Mode wraps the envelope once more
    message = event["message"] if str(event["subtype"]) == "message_changed" else event
    if not any(message[key] for key in ("type", "text", "blocks", "attachments")):
        raise InvalidInput("This is no Slack message or known webhook. Name its sender with --sender.")
    if str(message["type"]) not in ("", "message", "app_mention"):
        return Ignored(reason="an event that is no message")
    if message.value.get("bot_id") or message["user"]:
        return read_message(message.value)
    return read_message({**message.value, "bot_id": "B0"})  # what a sender posts has no author yet


def _why_ignored(ignored: Ignored) -> str:
    return f"Ignored: {ignored.reason}." + (f"\nOpen {ignored.confirm_url}" if ignored.confirm_url else "")


def _table(notification: Notification) -> str:
    fields = notification.model_dump(exclude={"text", "labels", "by_person"}, exclude_none=True)
    rows = [f"{name:<12} {value}" for name, value in fields.items()]
    if notification.by_person:
        rows.append("A person wrote it, so it gets a reply only on a strong match.")
    if notification.labels:
        rows += ["labels", *(f"  {name} = {value}" for name, value in notification.labels.items())]
    return "\n".join([*rows, "text", indent(notification.text, "  ")])
