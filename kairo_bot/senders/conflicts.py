"""What keeps two notifications apart, however alike their titles or the sender's group keys are."""

from kairo_bot.core.notification import Notification
from kairo_bot.core.structure import Roles, Structure
from kairo_bot.structure import values
from kairo_bot.structure.comparing import Swap, compare, environments_of, rule_key
from kairo_bot.structure.evidence import swapped_words
from kairo_bot.structure.reading import structure_of
from kairo_bot.structure.states import GROUP_MARK
from kairo_bot.structure.text import MAX_LINE

_OUTCOME_LABELS = ("reason", "code", "status", "result", "cause", "state")  # These differ from one check to the next.


def read(notification: Notification, roles: Roles) -> Structure:
    return structure_of(notification.text, roles, by_machine=not notification.by_person)


def are_different(new: Notification, subject: Notification, latest: Notification, roles: Roles) -> bool:
    """Another rule or environment is always another alert. A group may gain and lose targets one by one."""
    if new.text == subject.text:
        return False
    is_group = all(GROUP_MARK.search(each.text[:MAX_LINE]) for each in (new, subject))
    if new.identity and new.identity == subject.identity and not is_group:
        return False  # The sender's id names one alert, which a person may have renamed.
    now, then = read(new, roles), read(subject, roles)
    for ours, theirs in ((_rules(now), _rules(then)), (environments_of(now), environments_of(then))):
        if ours and theirs and (not ours <= theirs if new.status == "firing" else ours.isdisjoint(theirs)):
            return True
    if is_group:
        swaps = compare(read(latest, roles), now).differences
        if new.identity and new.identity == subject.identity:  # Two clusters' Alertmanagers may share a group key.
            return any(
                swap.then and swap.now and swap.now.role == "place" and swap.name != "namespace" for swap in swaps
            )
        return any(_is_another_object(swap) for swap in swaps if swap.name)
    swaps = compare(then, now, members_matter=True).differences
    renamed = swapped_words(then.evidence, now.evidence, members_matter=True)
    return any(_is_another_object(swap) for swap in swaps) or any(
        map(values.looks_like_a_value, (now for _, now in renamed))
    )


def _rules(structure: Structure) -> frozenset[str]:
    others = (label.value for label in structure.labels if label.name == "alertname")
    return frozenset(map(rule_key, [structure.rule, *others]) if structure.rule_is_named else ())


def _is_another_object(swap: Swap) -> bool:
    if not (swap.then and swap.now) or swap.name in ("rule", "#rule") or swap.name.endswith(_OUTCOME_LABELS):
        return False
    return bool(swap.name) or values.looks_like_a_value(swap.now.value)
