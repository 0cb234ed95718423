"""Prometheus Alertmanager."""

from collections.abc import Mapping

from kairo_bot.core.errors import InvalidInput
from kairo_bot.core.notification import Notification
from kairo_bot.senders.payload import Field
from kairo_bot.senders.reader import clean_labels
from kairo_bot.senders.sender import Sender, identity_of, listed, webhook_notification


def read(body: Field, sender: str = "alertmanager") -> Notification:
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
        details += listed(notes) + listed(alert["labels"].pairs()) + listed({"values": alert["valueString"]})
    notes = alerts[0]["annotations"].pairs()
    return webhook_notification(
        str(body["title"]) or title,
        *details,
        sender=sender,
        status=status,
        labels=common,
        runbook_url=notes.get("runbook_url") or notes.get("runbook"),
        identity=identity_of(sender, body["groupKey"]),
    )


def _values(labels: Mapping[str, str]) -> str:
    """In the order of the default Slack title, which this title must equal."""
    return " ".join(labels[name] for name in sorted(labels, key=lambda name: (name != "alertname", name)))


SENDER = Sender("alertmanager", read, lambda body: body["alerts"])
