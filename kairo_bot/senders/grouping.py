"""Decide which notifications are one alert."""

import re
from collections.abc import Sequence
from itertools import islice

from kairo_bot.core.notification import Notification
from kairo_bot.structure.text import HOST_LABELS, PLACE_LABELS
from kairo_bot.structure.titles import (
    checked_thing,
    has_default_group_mark,
    stable_words,
    subject_words,
    without_shared_labels,
)

# A resolution's extra words are looked for this far into its alert's text.
_OPENING = 1000
_ENDING_WORDS = frozenset(("no", "longer", "returned", "stopped", "ended", "passing", "it"))


def find_alert(new: Notification, live: Sequence[Notification]) -> int | None:
    """The index of the live alert that `new` belongs to: by identity, by signature, or as its ending."""
    if new.identity:
        for index, alert in enumerate(live):
            if alert.identity == new.identity:
                return index
    possible = [(index, alert) for index, alert in enumerate(live) if not _have_different_ids(new, alert)]
    for index, alert in possible:
        if alert.signature == new.signature and not _are_on_different_hosts(new, alert):
            return index
    if new.status == "firing":
        return None
    said = set(subject_words(new.title)) - _ENDING_WORDS
    ended = list(islice((index for index, alert in possible if said and _could_end(new, said, alert)), 2))
    return ended[0] if len(ended) == 1 else None


def _have_different_ids(one: Notification, other: Notification) -> bool:
    if not one.identity or not other.identity:
        return False
    return one.identity.partition(":")[0] == other.identity.partition(":")[0]


def _are_on_different_hosts(one: Notification, other: Notification) -> bool:
    """A custom title may leave out the host by which the sender groups. The default title never does."""
    if any(without_shared_labels(each.title) != each.title for each in (one, other)):
        return False
    for name in HOST_LABELS:
        if name in one.labels and name in other.labels:
            return not _names(one.text, other.labels[name]) and not _names(other.text, one.labels[name])
    return False


def _names(text: str, host: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(host)}(?![\w-])", text))


def _could_end(ending: Notification, said: set[str], alert: Notification) -> bool:
    """An ending may say less than its alert, or repeat its details, but it names nothing new."""
    if ending.sender != alert.sender:
        return False
    places = ending.labels.keys() & alert.labels.keys() & {*HOST_LABELS, *PLACE_LABELS}
    if any(ending.labels[name] != alert.labels[name] for name in places):
        return False
    hosts = {word for name in HOST_LABELS for word in stable_words(ending.labels.get(name, ""))}
    opening = alert.text[:_OPENING].lower()
    if not all(word in opening for word in said | hosts):  # spares most alerts the work below
        return False
    if all(has_default_group_mark(each.text.partition("\n")[0]) for each in (ending, alert)):
        labels = set(subject_words(ending.title, grouped=True))
        return labels < set(subject_words(alert.title, grouped=True))  # equal ones share a signature
    known = set(subject_words(alert.title))
    if (up := checked_thing(ending.title)) and (down := checked_thing(alert.title)) and up != down:
        return False
    mostly_in_title = 2 * len(said & known) >= min(len(said), len(known))
    return mostly_in_title and said | hosts <= known.union(stable_words(opening))
