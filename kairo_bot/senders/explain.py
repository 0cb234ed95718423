"""How a payload of unknown origin would be read, in words for the operator."""

from collections.abc import Iterator
from textwrap import indent
from typing import Any, get_args

from kairo_bot.core.errors import InvalidInput
from kairo_bot.core.notification import Ignored, Notification
from kairo_bot.core.redaction import redact
from kairo_bot.core.structure import Role, Roles, Structure
from kairo_bot.senders import SENDERS, read_message, read_webhook
from kairo_bot.senders.payload import Field, json_object
from kairo_bot.senders.reader import with_service
from kairo_bot.structure.reading import structure_of


def explain(body: bytes, sender: str | None, roles: Roles = ()) -> str:
    payload = json_object(body)
    sender = sender or next((name for name, known in SENDERS.items() if known.recognises(Field(payload))), None)
    result = read_webhook(sender, body) if sender else _read_event(payload)
    opening = f"Read as a {'webhook from ' + sender if sender else 'Slack message'}."
    if isinstance(result, Ignored):
        return f"{opening}\n{_why_ignored(result)}"
    tables = [_table(with_service(each, roles), roles) for each in (result if isinstance(result, list) else [result])]
    return f"{opening}\n" + "\n\nAnother alert in it:\n".join(tables)


def explain_text(text: str, roles: Roles = ()) -> str:
    """For an alert that a person pasted."""
    return "\n".join(["Read as pasted text.", *_parts(structure_of(redact(text), roles))])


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


def _table(notification: Notification, roles: Roles) -> str:
    fields = notification.model_dump(exclude={"text", "labels", "by_person"}, exclude_none=True)
    rows = [f"{name:<12} {value}" for name, value in fields.items()]
    if notification.by_person:
        rows.append("A person wrote it, so it gets a reply only on a strong match.")
    return "\n".join([*rows, *_parts(structure_of(notification.text, roles)), "text", indent(notification.text, "  ")])


def _parts(structure: Structure) -> Iterator[str]:
    if not structure.rule:
        yield "It names no rule, so it is matched as text."
        return
    yield f"{'rule':<12} {structure.rule}"
    for role in get_args(Role):
        for label in (each for each in structure.labels if each.role == role):
            compared = f", compared as {label.stem}" if label.stem else ", interchangeable"
            is_plain = role == "plumbing" or label.stem == label.value.lower()
            name = f"{label.shown_name} = " if label.shown_name else ""
            yield f"{role:<12} {name}{label.value}{'' if is_plain else compared}"
    yield from (f"{'evidence':<12} {line}" for line in structure.evidence.splitlines())
