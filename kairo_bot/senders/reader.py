"""The general reader: from any sender's words to a notification."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from kairo_bot.core.notification import Notification
from kairo_bot.core.redaction import redact
from kairo_bot.core.structure import Roles, field_name
from kairo_bot.structure.labels import label_of, service_of
from kairo_bot.structure.reading import structure_of
from kairo_bot.structure.text import (
    HOST_LABELS,
    MAX_HEADLINES,
    MAX_LABELS,
    MAX_LINE,
    PLACE_LABELS,
    ParsedText,
    parse_text,
    tags_in,
)
from kairo_bot.structure.titles import has_default_group_mark, signature_of

MAX_CHARACTERS = 100_000
MAX_NAME = 150

_SEVERITY_LABELS = ("severity", "priority", "level", "urgency")
_RUNBOOK_LABELS = ("runbook_url", "runbook", "playbook")
_SEVERITY = re.compile(r"\b(?:critical|warning|p[0-5]|sev-?[0-5])\b(?![-.]\w)", re.I)
_REGION = re.compile(r"\b[a-z]{2,6}-(?:gov-)?(?:north|south|east|west|central){1,2}-?\d\b")
_WEB_ADDRESS = re.compile(r"^https?://[^\s<>|]{1,2000}")


def read_text(text: str, sender: str = "") -> ParsedText:
    return parse_text(redact(text[:MAX_CHARACTERS]).strip(), sender)


def plain_notification(
    title: str, text: str = "", *, sender: str, by_person: bool = False, **fields: Any
) -> Notification:
    """A notification of whatever is given. Fields that are not given are read from the words."""
    title, text = title.strip(), text.strip()
    listed = [f"{name}: {value}" for name, value in clean_labels(fields.get("labels") or {}).items()]
    parsed = read_text("\n".join(filter(None, [*[title] * (not text.startswith(title)), text, *listed])))
    given = {name: value for name, value in fields.items() if value}
    if by_person:  # a person's first line may be a greeting, and is never a state
        parsed = replace(parsed, title=next(filter(None, parsed.lines), ""))
        given.setdefault("signature", signature_of(" ".join(parsed.lines[:MAX_HEADLINES])))
    elif parsed.claim and parsed.claim.firm:
        given.setdefault("status", parsed.claim.status)
    known = {**given.get("labels", {}), **given}
    places = [str(known[name]) for name in (*HOST_LABELS, *PLACE_LABELS) if name in known]
    return notification_from(parsed, parsed.places() + places, sender=sender, by_person=by_person, **given)


def notification_from(parsed: ParsedText, places: Iterable[str], **given: Any) -> Notification:
    """Fill in what the sender did not give, and cut each value to fit, so that no alert is refused."""
    labels = tags_in(parsed.labels.get("tags", "")) | parsed.labels | clean_labels(given.pop("labels", {}))
    title = parsed.title or "Untitled alert"
    fields: dict[str, Any] = {
        "title": title,
        "text": parsed.text or title,
        "labels": labels,
        "signature": signature_of(title, places, grouped=parsed.grouped and has_default_group_mark(parsed.headlines)),
        "service": service_of(tuple(label_of(field_name(name), value) for name, value in labels.items())),
        "vendor": labels.get("vendor"),
        "region": labels.get("region") or _found(_REGION, parsed.headlines),
        "severity": _first(labels, _SEVERITY_LABELS) or _found(_SEVERITY, parsed.headlines),
        "runbook_url": _first(labels, _RUNBOOK_LABELS),
    }
    fields |= {name: value for name, value in given.items() if value}
    for name in ("sender", "service", "vendor", "region", "severity", "identity"):
        fields[name] = _name(fields.get(name) or "") or None
    fields["sender"] = fields["sender"] or "unknown"
    fields["severity"] = fields["severity"] and fields["severity"].lower()[:MAX_NAME]
    fields["runbook_url"] = _found(_WEB_ADDRESS, str(fields["runbook_url"]))
    return Notification(**fields)


def with_service(notification: Notification, roles: Roles) -> Notification:
    """Take the service from the structure, unless the sender gave one that is not just a label's value."""
    if notification.service and not (roles and notification.service in notification.labels.values()):
        return notification
    service = service_of(structure_of(notification.text, roles).labels)
    return notification.model_copy(update={"service": service and service[:MAX_NAME]})


def _first(labels: Mapping[str, str], names: tuple[str, ...]) -> str | None:
    return next((labels[name] for name in names if name in labels), None)


def _found(pattern: re.Pattern[str], text: str) -> str | None:
    match = pattern.search(text)
    return match[0] if match else None


def _name(value: object) -> str:
    return redact(str(value)).strip()[:MAX_NAME] if value != "" else ""


def clean_labels(labels: Mapping[str, object]) -> dict[str, str]:
    """A value is redacted beside its name, since only the name shows that it is a secret."""
    named = ((_name(name).replace("=", " "), value) for name, value in islice(labels.items(), MAX_LABELS))
    pairs = ((name, redact(f"{name}={value}").partition("=")[2].strip()[:MAX_LINE]) for name, value in named)
    return {name: value for name, value in pairs if name.strip() and value}
