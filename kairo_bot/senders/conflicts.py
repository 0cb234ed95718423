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
    has_its_id = bool(new.identity) and new.identity == subject.identity
    if has_its_id and not is_group:
        return False  # The sender's id names one alert, which a person may have renamed.
    now, then = read(new, roles), read(subject, roles)
    for ours, theirs in ((_rules(now), _rules(then)), (environments_of(now), environments_of(then))):
        if ours and theirs and (not ours <= theirs if new.status == "firing" else ours.isdisjoint(theirs)):
            return True
    if is_group:
        swaps = [swap for swap in compare(read(latest, roles), now).differences if swap.name]
        return any(map(_is_another_cluster if has_its_id else _is_another_object, swaps))
    renamed = [after for _, after in swapped_words(then.evidence, now.evidence, members_matter=True)]
    swaps = list(compare(then, now, members_matter=True).differences)
    return any(map(_is_another_object, swaps)) or any(map(values.looks_like_a_value, renamed))


def _is_another_cluster(swap: Swap) -> bool:
    """Two clusters' Alertmanagers may use the same group key."""
    return bool(swap.then and swap.now and swap.now.role == "place" and swap.name != "namespace")


def _rules(structure: Structure) -> frozenset[str]:
    others = (label.value for label in structure.labels if label.name == "alertname")
    return frozenset(map(rule_key, [structure.rule, *others]) if structure.rule_is_named else ())


def _is_another_object(swap: Swap) -> bool:
    if not (swap.then and swap.now) or swap.name in ("rule", "#rule") or swap.name.endswith(_OUTCOME_LABELS):
        return False
    return bool(swap.name) or values.looks_like_a_value(swap.now.value)
