"""How an alert differs from an earlier one: in its rule, its target or its evidence."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from kairo_bot.core.episode import derived_id
from kairo_bot.core.structure import Label, Structure
from kairo_bot.structure import values
from kairo_bot.structure.evidence import says_the_same, swapped_phrases, swapped_words, tokens_of, words_of
from kairo_bot.structure.labels import label_of

RULE = "rule"
_SEVERITY_SUFFIX = re.compile(r"(?:critical|crit|warning|warn|major|minor|page|ticket|severe|p[0-5])$")


class Swap(NamedTuple):
    """A label that has another value now, or that only one of the two has."""

    then: Label | None
    now: Label | None

    @property
    def name(self) -> str:
        return next((label.name for label in self if label and label.name), "")

    @property
    def shown_name(self) -> str | None:
        return next((label.shown_name for label in self if label and label.shown_name), None)


class Comparison(NamedTuple):
    rule: Literal["same", "related", "other", "unknown"] = "unknown"
    """A related rule differs only by a severity in its name. Unknown means that one of the two has no rule."""
    differences: tuple[Swap, ...] = ()
    is_partial: bool = False
    """One of the two has labels that the other's sender may simply not show."""


@lru_cache(maxsize=4096)
def rule_key(rule: str) -> str:
    """Equal for `HighLatency`, `high_latency` and "High latency"."""
    return re.sub(r"[^\w<>]|_", "", rule.casefold())


@lru_cache(maxsize=4096)
def family_key(rule: str) -> str:
    """Equal for `DiskFullWarning` and `DiskFullCritical`."""
    return _SEVERITY_SUFFIX.sub("", rule_key(rule))


def failure_key(structure: Structure) -> str | None:
    """Equal for the firings of one rule on one target, in one layout."""
    stems = sorted({label.stem for label in structure.target})
    return derived_id("K", rule_key(structure.rule), *stems) if structure.by_machine else None


def compare(then: Structure, now: Structure, *, members_matter: bool = False) -> Comparison:
    if not (then.rule and now.rule):
        return Comparison(differences=tuple(stated_conflicts(then, now)))
    if then.rule == now.rule and not members_matter and _stems(then) == _stems(now):  # The everyday repeat.
        return Comparison("same", _in_evidence(then, now))
    then, now = _with_rules_aligned(then, now)
    gone = [label for label in then.labels if not _is_in(label, now, members_matter)]
    new = [label for label in now.labels if not _is_in(label, then, members_matter)]
    swaps = list(_paired(gone, new))
    if rule_key(then.rule) != rule_key(now.rule):
        rules = Swap(*(Label(RULE, each.rule, "target", each.rule, each.rule) for each in (then, now)))
        is_related = family_key(then.rule) == family_key(now.rule)
        return Comparison(
            "related" if is_related else "other", (rules, *(s for s in swaps if all(s) and _is_target(s)))
        )
    all_listed = then.lists_all_labels and now.lists_all_labels
    differences = tuple(swap for swap in swaps if all(swap) or _counts_alone(swap, then, now, all_listed))
    is_partial = not all_listed and any(map(_is_target, swaps))
    return Comparison("same", differences or _in_evidence(then, now), is_partial)


def have_other_rules(then: Structure, now: Structure) -> bool:
    """The same as `compare(then, now).rule == "other"`, without comparing the targets."""
    then, now = _with_rules_aligned(then, now)
    return family_key(then.rule) != family_key(now.rule)


def _in_evidence(then: Structure, now: Structure) -> tuple[Swap, ...]:
    """The differences of two alerts whose labels agree."""
    if says_the_same(then.evidence, now.evidence):
        return ()
    found = tuple(stated_conflicts(then, now)) or tuple(renamed(then, now))
    if found and then.lists_all_labels and now.lists_all_labels:  # A sentence may repeat a member's number.
        numbers = {label.value for label in now.labels if label.value.isdigit() and not label.stem}
        return tuple(swap for swap in found if not (swap.now and swap.now.value.rpartition("/")[2] in numbers))
    if found:
        return found
    if not (then.by_machine and now.by_machine):
        return ()
    # A monitor repeats itself, so other words mean something else.
    phrases = [Swap(label_of("", old), label_of("", new)) for old, new in swapped_phrases(then.evidence, now.evidence)]
    before, after = (next((x for x in each.labels if values.is_severity(x.value)), None) for each in (then, now))
    ours, theirs = words_of(now.evidence), words_of(then.evidence)
    is_another_stage = before and after and before.exact != after.exact and ours - theirs and theirs - ours
    if not phrases and is_another_stage and then.lists_all_labels and now.lists_all_labels:
        return (Swap(before, after),)
    return tuple(phrases)


def stated_conflicts(then: Structure, now: Structure) -> Iterator[Swap]:
    """Where both name an environment, or both a role, and not the same one."""
    if any(ours := _stated(now)):
        for name, theirs, mine in zip(("environment", "role"), _stated(then), ours, strict=True):
            if theirs and mine and theirs.isdisjoint(mine):
                yield Swap(label_of(name, min(theirs)), label_of(name, min(mine)))


def renamed(then: Structure, now: Structure) -> Iterator[Swap]:
    """Names that the sender puts in a sentence, and in no label."""
    for before, after in swapped_words(then.evidence, now.evidence):
        yield Swap(label_of("", before), label_of("", after))


def states_nothing(structure: Structure) -> bool:
    """It has no rule, environment or role, so nothing can differ from it."""
    return not structure.rule and not any(_stated(structure))


def environments_of(structure: Structure) -> frozenset[str]:
    """By its labels alone."""
    return _stated(structure._replace(evidence=""))[0]


@lru_cache(maxsize=1024)
def _stated(structure: Structure) -> tuple[frozenset[str], frozenset[str]]:
    """Its environments and roles: by the labels meant for them, else by any label, else by its words."""

    def found(roles: tuple[str, ...], named_in: Callable[..., frozenset[str]]) -> frozenset[str]:
        own = " ".join(label.value for label in structure.labels if label.role in roles and label.name != "namespace")
        others = " ".join(label.value for label in structure.target)
        return named_in(own) or named_in(others, prose=True) or named_in(structure.evidence, prose=True)

    return found(("environment", "place"), values.environments_in), found(("role",), values.roles_in)


def _stems(structure: Structure) -> list[tuple[str, str]]:
    return [(label.name, label.stem) for label in structure.labels if not values.is_severity(label.value)]


def _with_rules_aligned(then: Structure, now: Structure) -> tuple[Structure, Structure]:
    """Where a title's words stand for the rule, those that the other rule lacks may be the target."""
    is_plain = all(each.rule_is_named and " " not in each.rule for each in (then, now))
    if is_plain or rule_key(then.rule) == rule_key(now.rule):
        return then, now
    for named, worded in ((then, now), (now, then)):
        words = _keys(named.rule.split())
        said = _keys([*worded.rule.split(), *(label.value for label in worded.labels if not label.shown_name)])
        if named.rule_is_named and words <= said and (len(words) > 1 or not worded.rule_is_named):
            return (then, _with_rule(now, named.rule)) if named is then else (_with_rule(then, named.rule), now)
    ours, theirs = then.rule.split(), now.rule.split()
    common = [word for word in ours if rule_key(word) in _keys(theirs)]
    if then.rule_is_named or now.rule_is_named or 2 * len(common) <= max(len(ours), len(theirs)):
        return then, now
    return _with_rule(then, " ".join(common)), _with_rule(now, " ".join(common))


def _with_rule(structure: Structure, rule: str) -> Structure:
    words = _keys(rule.split())
    extra = [
        label_of("", word)._replace(name="#rule") for word in structure.rule.split() if rule_key(word) not in words
    ]
    labels = [label for label in structure.labels if label.shown_name or rule_key(label.value) not in words]
    return structure._replace(rule=rule, labels=(*extra, *labels))


def _keys(words: Sequence[str]) -> set[str]:
    return set(map(rule_key, words))


def _is_in(label: Label, other: Structure, members_matter: bool) -> bool:
    """A value is looked for under the same name if the other has that name, and otherwise anywhere."""
    same_name = [each for each in other.labels if each.name == label.name] if label.name not in ("", "#rule") else []
    if same_name:
        return any(_is_equal(label, each, members_matter) for each in same_name)
    if any(_is_equal(label, each, members_matter) for each in other.labels):
        return True
    if label.role == "environment" and any(_is_within(label, each) for each in other.labels):
        return True
    # A title splits a value of several words, and an alarm's name one with hyphens.
    separators = "[ _-]" if label.name == "#rule" else " "
    theirs = {word for each in other.labels for word in re.split(separators, each.value.lower())}
    return theirs.union(other.rule.lower().split()).issuperset(label.value.lower().split())


def _is_within(one: Label, other: Label) -> bool:
    """One sender says `prod` where another says `prod-eu`."""
    ours, theirs = values.environments_in(one.value), values.environments_in(other.value)
    return other.role == "environment" and bool(ours & theirs) and (one.value.isalpha() or other.value.isalpha())


def _is_equal(one: Label, other: Label, members_matter: bool) -> bool:
    return one.exact == other.exact or (not members_matter and one.stem == other.stem)


def _paired(gone: list[Label], new: list[Label]) -> Iterator[Swap]:
    """Each value that has gone, with the one that took its place."""
    gone, new = ([label for label in some if _may_count(label)] for some in (gone, new))
    for is_pair in (_same_name, _same_kind, _may_be_one_label):
        for before in list(gone):
            if after := next((label for label in new if is_pair(before, label)), None):
                gone.remove(before)
                new.remove(after)
                yield Swap(before, after)
    yield from (Swap(before, None) for before in gone)
    yield from (Swap(None, after) for after in new)


def _may_count(label: Label) -> bool:
    """Plumbing is ignored, except that the same rule for another exporter is about another system."""
    return bool(label.exact) and (label.role != "plumbing" or bool(values.exporter_in(label.value)))


def _same_name(one: Label, other: Label) -> bool:
    return bool(one.name) and one.name == other.name


def _same_kind(one: Label, other: Label) -> bool:
    both_named = one.shown_name and other.shown_name
    return one.role == other.role and (not both_named or one.role in ("environment", "role", "member"))


def _may_be_one_label(one: Label, other: Label) -> bool:
    kinds = {one.role, other.role}
    if (one.shown_name and other.shown_name) or "plumbing" in kinds:
        return False
    return kinds == {"environment", "place"} or ("environment" not in kinds and bool(one.stem and other.stem))


def _is_target(swap: Swap) -> bool:
    return any(label and label.role != "plumbing" and label.stem for label in swap)


def _counts_alone(swap: Swap, then: Structure, now: Structure, all_listed: bool) -> bool:
    """Whether a value that only one of the two has is a difference."""
    label, other = (swap.then, now) if swap.then else (swap.now, then)
    if not label or not _is_target(swap) or label.stem in tokens_of(other.evidence):
        return False
    is_not_production = values.environments_in(label.value, prose=label.role != "environment") - {"production"}
    return all_listed or label.name == "#rule" or bool(is_not_production and not _stated(other)[0])
