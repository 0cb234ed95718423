"""Read the Slack messages and webhooks of any alert sender as notifications. Nothing here does I/O."""

from kairo_bot.senders.grouping import find_alert
from kairo_bot.senders.known import SENDERS
from kairo_bot.senders.messages import read_message
from kairo_bot.senders.reader import plain_notification
from kairo_bot.senders.slack_content import message_text
from kairo_bot.senders.webhooks import WEBHOOK_SENDERS, read_webhook

__all__ = [
    "SENDERS",
    "WEBHOOK_SENDERS",
    "find_alert",
    "message_text",
    "plain_notification",
    "read_message",
    "read_webhook",
]
