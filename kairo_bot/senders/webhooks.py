"""Hand a webhook to its sender's reader."""

from kairo_bot.core.errors import NotFound
from kairo_bot.core.notification import Ignored, Notification
from kairo_bot.senders.known import SENDERS
from kairo_bot.senders.payload import Field, json_object

_READERS = {name: sender.read_webhook for name, sender in SENDERS.items() if sender.read_webhook}
WEBHOOK_SENDERS = tuple(sorted(_READERS))


def read_webhook(sender: str, body: bytes) -> list[Notification] | Ignored:
    if sender not in _READERS:
        raise NotFound(f"There is no such sender. Use one of: {', '.join(WEBHOOK_SENDERS)}.")
    found = _READERS[sender](Field(json_object(body)))
    return [found] if isinstance(found, Notification) else found
