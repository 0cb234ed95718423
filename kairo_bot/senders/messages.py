"""Read a Slack message from a bot or a person."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kairo_bot.core.notification import Ignored, Notification, Status
from kairo_bot.senders.known import SENDERS
from kairo_bot.senders.reader import notification_from, plain_notification, read_text
from kairo_bot.senders.relevance import is_chatter, why_no_alert
from kairo_bot.senders.slack_content import Content, is_email, read_content
from kairo_bot.senders.webhooks import WEBHOOK_SENDERS
from kairo_bot.structure import states
from kairo_bot.structure.text import MAX_LINE, ParsedText

_SPOKEN_SUBTYPES = (None, "bot_message", "thread_broadcast", "file_share", "me_message")
_SENDER_NAMES = {part: name for name, sender in SENDERS.items() for part in (name, *sender.bot_names)}
_LINKS_TO_ONE_ALERT = {
    **{name: re.compile(sender.alert_link) for name, sender in SENDERS.items() if sender.alert_link},
    "incident": re.compile(r"^https?://([^?#]{1,90}/incidents?/(?=[a-zA-Z.-]*\d)[\w.-]+)(?:[?#]|/?$)"),
}


def read_message(message: Mapping[str, Any]) -> Notification | Ignored:
    """Read one Slack message. For an edit, pass the inner `message`."""
    if message.get("subtype") not in _SPOKEN_SUBTYPES or (message.get("user") == "USLACKBOT" and not is_email(message)):
        return Ignored(reason="a notice from Slack itself")
    content = read_content(message)
    if not content.text:
        return Ignored(reason="a message with no text")
    if message.get("bot_id") or message.get("subtype") == "bot_message":
        return _from_bot(message, content)
    if content.is_forwarded:
        return Ignored(reason="a message that a person forwarded")
    if is_chatter(content.text):
        return Ignored(reason="a person's chatter")
    return plain_notification("", content.text, sender="person", by_person=True)


def _from_bot(message: Mapping[str, Any], content: Content) -> Notification | Ignored:
    sender = _sender_of(message)
    parsed = read_text(content.text, sender)
    identity = _identity_in(content, parsed)
    look = states.state_in_decoration(parsed.headlines, content.colour)
    stated = _stated(parsed, content.preview, look, relayed=bool(identity))
    follows = "edited" in message or message.get("thread_ts", message.get("ts")) != message.get("ts")
    if reason := why_no_alert(parsed, sender, stated=bool(stated), look=look, linked=bool(identity), follows=follows):
        return Ignored(reason=reason)
    if identity and (scheme := identity.partition(":")[0]) in SENDERS:
        sender = scheme
    for known in SENDERS.values():
        # A title that gives an identity shows whose it is, whatever the bot is called.
        if (found := known.read_title(parsed)) and (found[1] or known.name == sender):
            parsed, identity, sender = replace(parsed, title=found[0]), found[1] or identity, known.name
    # These senders' titles say where, and their webhooks lack the fields that their messages have.
    places = [] if sender == "datadog" or (identity and sender in WEBHOOK_SENDERS) else parsed.places()
    return notification_from(
        parsed,
        places,
        sender=sender,
        status=stated or look or (parsed.claim and parsed.claim.status),
        identity=identity,
        runbook_url=next((url for label, url in content.links if "runbook" in label.lower()), None),
    )


def _sender_of(message: Mapping[str, Any]) -> str:
    profile = message.get("bot_profile")
    name = message.get("username") or (isinstance(profile, dict) and profile.get("name")) or "bot"
    name = str(name)[:80].lower()
    return next((sender for part, sender in _SENDER_NAMES.items() if part in name), name)


def _identity_in(content: Content, parsed: ParsedText) -> str | None:
    """Only a link on the title counts: one further down may point to an earlier incident."""
    headlines = states.undecorated(parsed.headlines)
    for label, url in content.links[:3]:
        if (shown := states.undecorated(label[:MAX_LINE])[:40]) and shown in headlines:
            for scheme, pattern in _LINKS_TO_ONE_ALERT.items():
                if match := pattern.search(url[:MAX_LINE]):
                    return f"{scheme}:{match[1]}"
    return None


def _stated(parsed: ParsedText, preview: str, look: Status | None, *, relayed: bool) -> Status | None:
    """The state that the words give beyond doubt. A pager has `relayed` a title that it did not write."""
    titled = parsed.claim.status if parsed.claim and parsed.claim.firm else None
    own_group = not relayed and any(map(states.GROUP_MARK.match, parsed.lines[:2]))
    if titled and (titled != "firing" or own_group):
        return titled
    field = states.state_in_fields(parsed.labels)
    below = field if field == "resolved" else states.state_in_timeline(parsed.lines) or field
    if titled:  # an edit often leaves a firing title as it was, but not the colour
        doubted = below == "resolved" and look == "firing" and not relayed
        return titled if doubted else below or titled
    if state := below or states.state_in_status_line(parsed.lines):
        return state
    summaries = (preview[:MAX_LINE].partition("\n")[0], parsed.labels.get("message", ""))
    claims = [parsed.claim, *(states.split_state(states.undecorated(line))[0] for line in summaries)]
    return next((claim.status for claim in claims if claim and (claim.firm or claim.status == look)), None)
