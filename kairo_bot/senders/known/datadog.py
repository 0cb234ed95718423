"""Datadog."""

from kairo_bot.core.notification import Notification
from kairo_bot.senders.payload import Field
from kairo_bot.senders.sender import Sender, webhook_notification
from kairo_bot.structure.states import STATE_OF
from kairo_bot.structure.text import tags_in


def read(body: Field) -> Notification:
    """The body is the user's own template, so each field is known by several names."""
    return webhook_notification(
        (body["title"] or body["event_title"] or body["alert_title"] or body["title"]).required(),
        str(body["body"] or body["event_msg"] or body["text_only_msg"] or body["message"]).strip("%\n "),
        sender="datadog",
        status=STATE_OF.get(str(body["alert_transition"] or body["transition"]).lower()),
        labels=tags_in(str(body["tags"])),
        severity=str(body["alert_priority"]),
    )


SENDER = Sender("datadog", read, lambda body: body["title"] and body["body"])
