"""Opsgenie."""

from kairo_bot.core.notification import Ignored, Notification, Status
from kairo_bot.senders.payload import Field
from kairo_bot.senders.sender import Sender, identity_of, listed, webhook_notification
from kairo_bot.structure.text import tags_in

_STATES: dict[str, Status] = {
    "Create": "firing",
    "UnAcknowledge": "firing",
    "Acknowledge": "acknowledged",
    "Close": "resolved",
}


def read(body: Field) -> Notification | Ignored:
    if not (status := _STATES.get(body["action"].required())):
        return Ignored(reason="an Opsgenie action that does not change an alert's state")
    alert = body["alert"]
    tags = ", ".join(map(str, alert["tags"].each()))
    labels = {**alert["details"].pairs(), "priority": alert["priority"], "entity": alert["entity"], "tags": tags}
    return webhook_notification(
        alert["message"].required(),
        alert["description"],
        *listed(labels),
        sender="opsgenie",
        status=status,
        labels=tags_in(tags) | labels,
        identity=identity_of("opsgenie", alert["alertId"]),
    )


SENDER = Sender(
    "opsgenie",
    read,
    lambda body: body["alert"]["alertId"],
    alert_link=r"(?:opsg\.in/a/i/[^/]+|opsgenie\.com/alert/detail)/([\w-]+)",
)
