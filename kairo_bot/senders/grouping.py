"""Decide which notifications are one alert."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from kairo_bot.core.notification import Notification
from kairo_bot.core.structure import Roles
from kairo_bot.senders.conflicts import are_different, read
from kairo_bot.structure.comparing import compare, rule_key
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
_SERIAL_NUMBER = re.compile(r"(?<![\w&])#\d[\w.]*\w|\bP-\d+")
_RESOURCE = re.compile(r"[A-Za-z]+/[\w.-]+")  # Such as `kustomization/billing`.
_ENDING_WORDS = frozenset(("no", "longer", "returned", "stopped", "ended", "passing", "it"))


def find_alert(
    new: Notification, live: Sequence[Notification], latest: Sequence[Notification] = (), roles: Roles = ()
) -> int | None:
    """The index of the live alert that `new` belongs to: by identity, by signature, as a copy, or as its ending.

    `live` holds each alert's subject, and `latest` its newest notification.
    """

    def first(fits: Callable[[Notification], object], most: int = 1) -> list[int]:
        pairs = enumerate(zip(live, latest or live, strict=True))
        found = (n for n, (alert, last) in pairs if fits(alert) and not are_different(new, alert, last, roles))
        return list(islice(found, most))

    def is_repeat(alert: Notification) -> bool:
        is_alike = alert.signature == new.signature and not _are_on_different_hosts(new, alert)
        return not _have_different_ids(new, alert) and (is_alike or _is_relayed(new, alert, roles))

    def is_ended(alert: Notification) -> bool:
        by_title = said and _could_end(new, said, alert)
        return (
            not _have_different_ids(new, alert)
            and new.sender == alert.sender
            and bool(by_title or _names_its_object(new, alert, roles))
        )

    if found := first(lambda alert: new.identity and alert.identity == new.identity) or first(is_repeat):
        return found[0]
    said = set(subject_words(new.title)) - _ENDING_WORDS
    ended = [] if new.status == "firing" else first(lambda alert: _has_its_number(new, alert)) or first(is_ended, 2)
    return ended[0] if len(ended) == 1 else None


def _is_relayed(new: Notification, alert: Notification, roles: Roles) -> bool:
    """A pager passes on a monitor's alert under a heading of its own."""
    if new.sender == alert.sender:
        return False
    ours, theirs = read(new, roles), read(alert, roles)
    comparison = compare(theirs, ours, members_matter=True)
    return (
        ours.rule_is_named
        and bool(ours.target)
        and comparison.rule == "same"
        and not (comparison.differences or comparison.is_partial)
    )


def _has_its_number(ending: Notification, alert: Notification) -> bool:
    ours, theirs = (_SERIAL_NUMBER.search(each.text[:_OPENING].partition("\n")[0]) for each in (ending, alert))
    return bool(ours and theirs and ours[0] == theirs[0] and ending.sender == alert.sender)


def _names_its_object(ending: Notification, alert: Notification, roles: Roles) -> bool:
    """It names the same check on the same target, or the same resource on a line of its own, or adds only an aside."""
    ours, theirs = read(ending, roles), read(alert, roles)
    values = [{label.exact for label in each.labels if label.role != "plumbing"} for each in (ours, theirs)]
    if bool(values[0]) != bool(values[1]) or not (values[0] <= values[1] or values[1] <= values[0]):
        return False
    if ours.rule_is_named and theirs.rule_is_named:
        return rule_key(ours.rule) == rule_key(theirs.rule)
    own_lines = set(ending.text[:_OPENING].splitlines()[1:]) & set(alert.text[:_OPENING].splitlines()[1:])
    is_same_title = subject_words(alert.title) == subject_words(without_shared_labels(ending.title))
    return is_same_title or any(map(_RESOURCE.fullmatch, own_lines))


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
