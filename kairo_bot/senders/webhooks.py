"""Read each sender's webhook. Only what names the alert is required; other fields may hold anything."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from kairo_bot.core.errors import InvalidInput, NotFound
from kairo_bot.core.notification import Ignored, Notification, Status
from kairo_bot.senders.payload import Field, json_object
from kairo_bot.senders.reader import clean_labels, notification_from, read_text, tags_in
from kairo_bot.senders.signatures import short_hash
from kairo_bot.senders.states import STATE_OF

_PAGERDUTY_CHANGES = ("triggered", "acknowledged", "unacknowledged", "reopened", "resolved")
_OPSGENIE_STATES: dict[str, Status] = {
    "Create": "firing",
    "UnAcknowledge": "firing",
    "Acknowledge": "acknowledged",
    "Close": "resolved",
}
_LONGEST_ID = 100


def read_webhook(sender: str, body: bytes, headers: Mapping[str, str]) -> Notification | Ignored:
    """Every format can be told from its body, so a saved one reads the same without its headers."""
    if sender not in _READERS:
        raise NotFound(f"There is no such sender. Use one of: {', '.join(WEBHOOK_SENDERS)}.")
    return _READERS[sender](Field(json_object(body)))


def _notification(title: str, *details: object, **fields: Any) -> Notification:
    parsed = read_text("\n".join(dict.fromkeys(filter(None, map(str, (title, *details))))))
    status = fields.pop("status", None) or (parsed.claim and parsed.claim.firm and parsed.claim.status)
    return notification_from(replace(parsed, labels={}), (), status=status, **fields)


def _listed(labels: Mapping[str, object]) -> list[str]:
    return [f"{name}: {value}" for name, value in labels.items() if str(value)]


def _alertmanager(body: Field, sender: str = "alertmanager") -> Notification:
    status = body["status"].required()
    if status not in ("firing", "resolved"):
        raise InvalidInput("status: must be firing or resolved")
    alerts = body["alerts"].each()
    if not alerts or not all(isinstance(alert.value, dict) for alert in alerts):
        raise InvalidInput("alerts: must be a list of one or more objects")
    firing = sum(str(alert["status"]) != "resolved" for alert in alerts)
    group, common = body["groupLabels"].pairs(), body["commonLabels"].pairs() or alerts[0]["labels"].pairs()
    rest = _values({name: value for name, value in clean_labels(common).items() if name not in group})
    lead = f"[FIRING:{firing or 1}]" if status == "firing" else "[RESOLVED]"
    title = f"{lead} {_values(group)}" + (f" ({rest})" if rest else "")
    details = []
    for alert in sorted(alerts, key=lambda alert: str(alert["status"]) == "resolved"):
        notes = alert["annotations"].pairs()
        details += [notes.pop(name, "") for name in ("summary", "description", "message")]
        details += _listed(notes) + _listed(alert["labels"].pairs()) + _listed({"values": alert["valueString"]})
    notes = alerts[0]["annotations"].pairs()
    return _notification(
        str(body["title"]) or title,
        *details,
        sender=sender,
        status=status,
        labels=common,
        runbook_url=notes.get("runbook_url") or notes.get("runbook"),
        identity=_identity(sender, body["groupKey"]),
    )


def _values(labels: Mapping[str, str]) -> str:
    """In the order of the default Slack title, which this title must equal."""
    return " ".join(labels[name] for name in sorted(labels, key=lambda name: (name != "alertname", name)))


def _identity(scheme: str, key: object) -> str | None:
    text = str(key)
    plain = len(text) <= _LONGEST_ID and re.fullmatch(r"[\w:-]+", text)
    return f"{scheme}:{text if plain else short_hash(text)}" if text else None


def alarm_identity(name: str, region: str, account: str) -> str | None:
    return _identity("cloudwatch", f"{region}:{account}:{name}")


def _grafana(body: Field) -> Notification:
    return _alertmanager(body, "grafana")


def _pagerduty(body: Field) -> Notification | Ignored:
    kind, _, action = body["event"]["event_type"].required().partition(".")
    if kind != "incident" or action not in _PAGERDUTY_CHANGES:
        return Ignored(reason="a PagerDuty event that does not change an incident's state")
    incident = body["event"]["data"]
    labels = {
        "service": incident["service"]["summary"],
        "priority": incident["priority"]["summary"],
        "urgency": incident["urgency"],
    }
    return _notification(
        incident["title"].required(),
        *_listed(labels),
        sender="pagerduty",
        status=STATE_OF[action],
        labels=labels,
        identity=_identity("pagerduty", incident["id"]),
    )


def _opsgenie(body: Field) -> Notification | Ignored:
    if not (status := _OPSGENIE_STATES.get(body["action"].required())):
        return Ignored(reason="an Opsgenie action that does not change an alert's state")
    alert = body["alert"]
    tags = ", ".join(map(str, alert["tags"].each()))
    labels = {**alert["details"].pairs(), "priority": alert["priority"], "entity": alert["entity"], "tags": tags}
    return _notification(
        alert["message"].required(),
        alert["description"],
        *_listed(labels),
        sender="opsgenie",
        status=status,
        labels=tags_in(tags) | labels,
        identity=_identity("opsgenie", alert["alertId"]),
    )


def _datadog(body: Field) -> Notification:
    """The body is the user's own template, so each field is known by several names."""
    return _notification(
        (body["title"] or body["event_title"] or body["alert_title"] or body["title"]).required(),
        str(body["body"] or body["event_msg"] or body["text_only_msg"] or body["message"]).strip("%\n "),
        sender="datadog",
        status=STATE_OF.get(str(body["alert_transition"] or body["transition"]).lower()),
        labels=tags_in(str(body["tags"])),
        severity=str(body["alert_priority"]),
    )


def _cloudwatch(body: Field) -> Notification | Ignored:
    alarm = body  # as SNS delivers a raw message
    if not body["AlarmName"]:
        if body["Type"].required() == "SubscriptionConfirmation":
            if not re.fullmatch("https://[!-~]{1,2000}", url := body["SubscribeURL"].required()):
                raise InvalidInput("SubscribeURL: must be an https address")
            return Ignored(reason="SNS sends nothing until the subscription is confirmed", confirm_url=url)
        if '"AlarmName"' not in body["Message"].required():
            return Ignored(reason="an SNS message that is no CloudWatch alarm")
        try:
            alarm = Field(json_object(str(body["Message"])), "Message")
        except InvalidInput:
            raise InvalidInput("Message: must be a JSON object in a string") from None
    name, state = alarm["AlarmName"].required(), alarm["NewStateValue"].required()
    region, account = [*str(alarm["AlarmArn"]).split(":"), "", "", "", "", ""][3:5]
    trigger = alarm["Trigger"]
    labels = {str(d["name"]): str(d["value"]) for d in trigger["Dimensions"].each()}
    labels |= {"metric": f"{trigger['Namespace']} {trigger['MetricName']}".strip(), "region": region}
    return _notification(
        name,
        alarm["AlarmDescription"],
        alarm["NewStateReason"],
        *_listed(labels),
        sender="cloudwatch",
        status="resolved" if state == "OK" else "firing",
        labels=labels,
        identity=alarm_identity(name, region, account),
    )


def _sentry(body: Field) -> Notification | Ignored:
    action, data = body["action"].required(), body["data"]
    status = STATE_OF.get(action, "firing" if action == "created" else None)
    if status and data["metric_alert"]:
        return _notification(
            str(data["description_title"]) or data["metric_alert"]["title"].required(),
            data["description_text"],
            sender="sentry",
            status=status,
            service=next(map(str, data["metric_alert"]["projects"].each()), None),
        )
    event = data["event"] or data["error"] or data["issue"]
    if not status or not event:
        return Ignored(reason="a Sentry event that does not change an issue's or alert's state")
    tags = {str(pair[0]): str(pair[1]) for tag in event["tags"].each() if len(pair := tag.each()) == 2}
    return _notification(
        event["title"].required(),
        event["culprit"],
        event["message"],
        *_listed(tags),
        sender="sentry",
        status=status,
        labels=tags,
        service=str(event["project"]["slug"]),
        severity=str(event["level"]),
        identity=_identity("sentry", str(event["issue_id"]) or event["id"]),
    )


_READERS: dict[str, Callable[[Field], Notification | Ignored]] = {
    "alertmanager": _alertmanager,
    "grafana": _grafana,
    "pagerduty": _pagerduty,
    "opsgenie": _opsgenie,
    "datadog": _datadog,
    "cloudwatch": _cloudwatch,
    "sentry": _sentry,
}
WEBHOOK_SENDERS = tuple(_READERS)
