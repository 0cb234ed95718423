"""Finds the entries of a rule, or of a workload, without comparing text."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from kairo_bot.core.structure import Label, Structure
from kairo_bot.recall.entries import Entry
from kairo_bot.structure.comparing import rule_key

MOST_FOUND = 24  # Of other targets, the newest.
MOST_REPEATS = 100  # Of the alert's own target.
MOST_RULES = 3  # A value that more rules than this have fired on names a place, and not a workload.


class Targets:
    """Episodes and accepted alerts, by their rule and by each value. Not thread-safe."""

    def __init__(self) -> None:
        self.write_ups = 0
        """How many entries are in people's words, and so can be found only by their text."""
        # Dictionaries stand in for sets, to keep the order in which entries came.
        self._by_rule: defaultdict[str, dict[Entry, None]] = defaultdict(dict)
        self._by_value: defaultdict[str, dict[Entry, None]] = defaultdict(dict)

    def add(self, entry: Entry) -> None:
        self.write_ups += not entry.structure.by_machine
        for entries in self._lists_of(entry.structure):
            entries[entry] = None

    def remove(self, entry: Entry) -> None:
        self.write_ups -= not entry.structure.by_machine
        for entries in self._lists_of(entry.structure):
            entries.pop(entry, None)

    def of_rule(self, alert: Structure, wanted: Callable[[Entry], bool]) -> list[Entry]:
        """Those whose target is most like the alert's: each value, rarest first, narrows them while any are left."""
        kept = [self._by_rule.get(rule_key(alert.rule), {})]

        def in_all(lists: list[dict[Entry, None]]) -> Iterator[Entry]:
            shortest, *others = sorted(lists, key=len)
            return (entry for entry in reversed(shortest) if all(entry in each for each in others) and wanted(entry))

        stems = {label.stem for label in alert.target}
        for entries in sorted((self._by_value.get(stem, {}) for stem in sorted(stems)), key=len):
            if next(in_all([*kept, entries]), None):
                kept.append(entries)
        newest = in_all(kept)
        if len(kept) <= len(stems):  # No entry has every value.
            return list(islice(newest, MOST_FOUND))
        found = list(islice(newest, MOST_REPEATS))
        older = {entry.cause: entry for entry in newest}  # No cause is hidden by many newer firings.
        return found + list(islice(older.values(), MOST_FOUND))

    def of_workload(self, alert: Structure, wanted: Callable[[Entry], bool]) -> list[Entry]:
        found = [self._by_value.get(label.exact, {}) for label in alert.labels if self.is_telling(label, wanted)]
        return [entry for entries in found for entry in islice(filter(wanted, reversed(entries)), MOST_FOUND // 4)]

    def accepted(self, alert: Structure) -> Iterator[Entry]:
        """The alerts of this rule that people accepted, newest first."""
        return (entry for entry in reversed(self._by_rule.get(rule_key(alert.rule), {})) if entry.kind == "accept")

    def is_telling(self, label: Label, wanted: Callable[[Entry], bool]) -> bool:
        """Whether two rules that share this value are likely to be about one thing."""
        if not label.exact or label.role not in ("workload", "member", "target") or label.exact.isdigit():
            return False
        if label.role == "workload" and label.name != "job":
            return True
        # A plain word without a name is as often a team's.
        most, rules = 1 if label.exact.isalpha() and not label.shown_name else MOST_RULES, set()
        for entry in islice(filter(wanted, reversed(self._by_value.get(label.exact, {}))), MOST_REPEATS):
            rules.add(entry.structure.rule)
            if len(rules) > most:
                return False
        return True

    def _lists_of(self, structure: Structure) -> Iterator[dict[Entry, None]]:
        if structure.rule:
            yield self._by_rule[rule_key(structure.rule)]
            for value in {value for label in structure.labels for value in (label.exact, label.stem) if value}:
                yield self._by_value[value]
