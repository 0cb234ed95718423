"""Sentry."""

import re

from kairo_bot.core.notification import Ignored, Notification
from kairo_bot.senders.payload import Field
from kairo_bot.senders.sender import Sender, identity_of, listed, webhook_notification
from kairo_bot.senders.signing import Signing
from kairo_bot.structure.states import STATE_OF


def read(body: Field) -> Notification | Ignored:
    action, data = body["action"].required(), body["data"]
    status = STATE_OF.get(action, "firing" if action == "created" else None)
    if status and data["metric_alert"]:
        return webhook_notification(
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
    return webhook_notification(
        event["title"].required(),
        event["culprit"],
        event["message"],
        *listed(tags),
        sender="sentry",
        status=status,
        labels=tags,
        service=str(event["project"]["slug"]),
        severity=str(event["level"]),
        identity=identity_of("sentry", str(event["issue_id"]) or event["id"]),
    )


SENDER = Sender(
    "sentry",
    read,
    lambda body: body["action"] and body["data"],
    Signing("sentry-hook-signature"),
    alert_link=r"//[\w.-]{0,60}sentry[^/]{0,60}/(?:organizations/[^/]+/)?issues/(\d+)",
    read_title=lambda parsed: (re.sub(r"^\[[\w-]+\] ", "", parsed.title), None),  # Only Slack has the project in front.
)
