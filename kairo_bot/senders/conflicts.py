"""What keeps two notifications apart, however alike their titles or the sender's group keys are."""

from kairo_bot.core.notification import Notification
from kairo_bot.core.structure import Roles, Structure
from kairo_bot.structure import values
from kairo_bot.structure.comparing import Swap, compare, environments_of, rule_key
from kairo_bot.structure.evidence import swapped_words
from kairo_bot.structure.labels import role_of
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
        return _is_another_group(new, latest, roles, has_its_id)
    renamed = [after for _, after in swapped_words(then.evidence, now.evidence, members_matter=True)]
    labelled = (each._replace(evidence="") for each in (then, now))
    swaps = compare(*labelled, members_matter=True).differences
    return any(_is_another_object(swap, roles) for swap in swaps) or any(map(_is_a_name, renamed))


def _is_another_group(new: Notification, latest: Notification, roles: Roles, has_its_id: bool) -> bool:
    """Two Alertmanagers may use the same group key and title, each for its own cluster or environment."""
    has_several = any((mark := GROUP_MARK.search(each.text)) and int(mark[2] or 1) > 1 for each in (new, latest))
    for swap in compare(read(latest, roles), read(new, roles)).differences:
        then, now = (values.environments_in(label.value if label else "", prose=True) for label in swap)
        if swap.name and not has_several and then - {"production"} != now - {"production"}:
            return True
        is_a_place = swap.now and swap.now.role in ("environment", "place") and swap.name != "namespace"
        if swap.name and _is_another_object(swap, roles) and (is_a_place or not has_its_id):
            return True
    return False


def _rules(structure: Structure) -> frozenset[str]:
    others = (label.value for label in structure.labels if label.name == "alertname")
    return frozenset(map(rule_key, [structure.rule, *others]) if structure.rule_is_named else ())


def _is_another_object(swap: Swap, roles: Roles) -> bool:
    """Fields such as "Response" and "Top process" change from one check to the next, and name no object."""
    if not (swap.then and swap.now) or swap.name in ("rule", "#rule"):
        return False
    name = swap.now.shown_name
    if name and role_of(name, roles):
        return swap.now.role != "plumbing" or bool(values.exporter_in(swap.now.value))
    is_in_a_default_title = swap.name.startswith("#")
    return is_in_a_default_title or not name or (_is_a_name(swap.now.value) and not swap.name.endswith(_OUTCOME_LABELS))


def _is_a_name(value: str) -> bool:
    """An address in an error is a client's or a backend's, and another each time."""
    return " " not in value and values.looks_like_a_value(value) and bool(values.stem_of(value)) and not value.isalpha()
