"""How near a precedent's rule and target are to the alert's, which limits how sure a match can be."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice

from kairo_bot.core.structure import Structure
from kairo_bot.recall.candidates import Candidate, Hit, Kinship, View
from kairo_bot.recall.codes import error_codes
from kairo_bot.recall.corpus import Problem
from kairo_bot.structure.comparing import Comparison, Swap, compare, have_other_rules, states_nothing
from kairo_bot.structure.evidence import errors_in, says_the_same, words_of
from kairo_bot.structure.labels import label_of, service_of
from kairo_bot.structure.values import environments_in, is_measurement, roles_in

SHARED_EVIDENCE = 0.5  # Of the shorter description's words. With less, the same rule may be saying something new.
REWORDED = 0.6  # `coverage` from which two titles in words may name one rule.
ACCEPTED_VALUES = 2  # A label stops mattering for a rule once people have accepted this many other values of it.
MOST_LESSONS = 40  # The newest.


def plain_repeats(view: View) -> list[Candidate]:
    """The problems that have had this rule and target, newest first, if no text needs comparing.

    It does when the alert has new evidence, or when someone has rejected or corrected one of them.
    """
    now = view.analysed.structure
    hits = sorted(
        view.of_rule(), key=lambda hit: (hit.episode.imported, -(hit.episode.at or 0), hit.episode.incident_id)
    )
    found = _one_for_each_problem(view, [Candidate(hit, defaultdict(float), 0) for hit in hits])
    repeats = [each for each in found if each.kinship == Kinship.REPEAT]
    is_plain = any(not _has_new_evidence(each.hit.source.structure, now) for each in repeats)
    judged = (lesson for each in repeats for lesson in each.hit.problem.lessons if lesson.kind != "accept")
    is_disputed = any(not each.structure.by_machine or is_same(each.structure, now) for each in judged)
    return repeats if is_plain and not is_disputed else []


def meaning_can_decide(view: View) -> bool:
    """Not for a new rule that quotes no error, where memory holds only other rules' alerts: structure settles those."""
    alert = view.analysed.structure
    is_new_rule = alert.rule_is_named and not view.of_rule()
    return not is_new_rule or bool(view.corpus.targets.write_ups or _errors(alert.evidence))


def best_of_each_problem(view: View, hits: Sequence[Hit]) -> list[Candidate]:
    """One candidate a problem, strongest first."""
    found = _one_for_each_problem(view, view.weigh(hits))
    return found if any(each.kinship == Kinship.REPEAT for each in found) else _with_learned_labels(view, found)


def _one_for_each_problem(view: View, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The first of each; but where a problem has had the alert's rule, the nearest such firing stands for it."""
    alert = view.analysed.structure
    telling = cache(lambda: {label.exact for label in alert.labels if view.corpus.targets.is_telling(label, view.sees)})
    is_only_text = states_nothing(alert) and not view.analysed.query.by_machine
    best: dict[Problem, Candidate] = {}
    for candidate in candidates:
        known, then = best.get(candidate.hit.problem), candidate.hit.source.structure
        if known and (known.kinship == Kinship.REPEAT or not alert.rule):
            continue
        if is_only_text:
            best[candidate.hit.problem] = candidate
            continue
        is_apart = _is_another_rule(candidate, alert)
        if is_apart and telling().isdisjoint(label.exact for label in then.labels):
            candidate.kinship = Kinship.UNRELATED
        else:
            candidate.comparison = _comparison(view, candidate)
            candidate.kinship = _kinship(view, candidate, is_apart)
        if not known or (candidate.comparison.rule == "same" and _nearness(candidate) < _nearness(known)):
            best[candidate.hit.problem] = candidate
    return list(best.values())


def _is_another_rule(candidate: Candidate, alert: Structure) -> bool:
    """For certain. A person's title is no proof, a title in words may be reworded, and an error may set off two."""
    then = candidate.hit.source.structure
    if not (then.by_machine and alert.by_machine and have_other_rules(then, alert)) or _share_an_error(then, alert):
        return False
    return (then.rule_is_named and alert.rule_is_named) or candidate.signals["coverage"] < REWORDED


def _comparison(view: View, candidate: Candidate) -> Comparison:
    then, now = candidate.hit.source.structure, view.analysed.structure
    comparison = compare(then, now, members_matter=members_matter(candidate.hit.problem, now))
    is_settled = comparison.differences or (then.lists_all_labels and now.lists_all_labels)
    services = () if is_settled else _another_service_or_region(view, candidate)
    return comparison._replace(differences=services) if services else comparison


def members_matter(problem: Problem, alert: Structure) -> bool:
    """They do once someone has rejected the problem for another member of its own target."""
    if not alert.rule:
        return False
    rejected = [lesson for lesson in problem.lessons[-MOST_LESSONS:] if lesson.kind == "reject"]
    known = [entry.structure for entry in problem.episodes[-MOST_LESSONS:]] if rejected else []
    for lesson in rejected:
        alike = [each for each in known if is_same(each, lesson.structure)]
        if alike and not any(is_same(each, lesson.structure, members_matter=True) for each in alike):
            return True
    return False


def is_same(then: Structure, now: Structure, *, members_matter: bool = False) -> bool:
    comparison = compare(then, now, members_matter=members_matter)
    return comparison.rule == "same" and not comparison.differences


def _has_new_evidence(then: Structure, now: Structure) -> bool:
    return now.has_more or not (
        says_the_same(then.evidence, now.evidence) or words_of(now.evidence) <= words_of(then.evidence)
    )


def _nearness(candidate: Candidate) -> tuple[bool, Kinship, int]:
    return candidate.comparison.rule != "same", candidate.kinship, len(candidate.comparison.differences)


def _kinship(view: View, candidate: Candidate, is_apart: bool) -> Kinship:
    then, comparison = candidate.hit.source.structure, candidate.comparison
    if comparison.rule == "unknown":
        return Kinship.WORDING
    if comparison.rule == "same" and not comparison.differences:
        return Kinship.REPEAT if _is_repeat(then, view.analysed.structure, comparison) else Kinship.SAME_RULE
    has_workload = _has_same_workload(view, then, comparison)
    if comparison.rule != "other":
        return Kinship.SAME_RULE_AND_WORKLOAD if has_workload else Kinship.OTHER_TARGET
    return Kinship.OTHER_RULE if has_workload else Kinship.UNRELATED if is_apart else Kinship.WORDING


def _is_repeat(then: Structure, now: Structure, comparison: Comparison) -> bool:
    """Whether the structure alone shows that this has happened before."""
    if comparison.is_partial:
        return False
    has_target = bool(now.target)
    if not _has_new_evidence(then, now):
        return has_target or words_of(then.evidence) == words_of(now.evidence)
    ours, theirs = words_of(now.evidence), words_of(then.evidence)
    agrees = len(ours & theirs) >= SHARED_EVIDENCE * min(len(ours), len(theirs))
    return has_target and agrees and then.lists_all_labels and now.lists_all_labels


def _has_same_workload(view: View, then: Structure, comparison: Comparison) -> bool:
    """Another rule must also be in the same place, and share a name or have its target within the other's."""
    now = view.analysed.structure
    both = {label.exact for label in then.labels} & {label.exact for label in now.labels}
    common = [label for label in (*then.labels, *now.labels) if label.exact in both]
    # Where only one of the two has label names, it says what a value is.
    ignored = {label.exact for label in common if label.role in ("plumbing", "place") or label.name == "job"}
    shared = [
        label for label in common if label.exact not in ignored and view.corpus.targets.is_telling(label, view.sees)
    ]
    if comparison.rule != "other" or not shared:
        return bool(shared)
    ours, theirs = ({x.stem for x in each.target if x.exact not in both and x.name != "job"} for each in (now, then))
    shares_a_name = any(label.role != "target" or re.search("[-_/]", label.exact) for label in shared)
    return (shares_a_name or not (ours and theirs)) and not any(map(_moves_the_target, comparison.differences[1:]))


def _moves_the_target(swap: Swap) -> bool:
    """Two rules on one workload often have different jobs, windows and thresholds."""
    return swap.name != "job" and any(label and label.stem and not is_measurement(label.stem) for label in swap)


def _share_an_error(then: Structure, now: Structure) -> bool:
    return bool((ours := _errors(now.evidence)) and ours & _errors(then.evidence))


@lru_cache(maxsize=256)
def _errors(evidence: str) -> set[object]:
    return {*errors_in(evidence), *(code for code in error_codes(evidence) if not code.startswith("http:"))}


def _another_service_or_region(view: View, candidate: Candidate) -> tuple[Swap, ...]:
    """A write-up has no labels, nor has an alert from the API, but they may have these two."""
    query, alert, episode = view.analysed.query, view.analysed.structure, candidate.hit.episode
    if not (alert.by_machine or query.by_machine) or candidate.hit.source.kind == "accept":
        return ()
    fields = {
        "service": (episode.services, query.service or service_of(alert.labels)),
        "region": ([episode.region] if episode.region else [], query.region),
    }
    return tuple(
        Swap(label_of(name, theirs[0]), label_of(name, ours))
        for name, (theirs, ours) in fields.items()
        if ours and theirs and not any(each == ours.casefold() or each in query.text.casefold() for each in theirs)
    )


def _with_learned_labels(view: View, candidates: list[Candidate]) -> list[Candidate]:
    """A precedent is a repeat after all if it differs only in labels that have stopped mattering."""
    leads = [each for each in candidates if each.comparison.rule == "same" and each.comparison.differences]
    free = _labels_that_stopped_mattering(view) if leads else set()
    for lead in leads:
        if all(swap.name in free and _may_stop_mattering(swap) for swap in lead.comparison.differences):
            lead.kinship = Kinship.REPEAT
    return candidates


def _may_stop_mattering(swap: Swap) -> bool:
    """An environment or a role never does, but one production cluster may stand for another."""
    then, now = swap
    if not (then and now) or now.role == "role" or (now.role == "environment" and now.shown_name):
        return False
    return all(named_in(then.value) == named_in(now.value) for named_in in (environments_in, roles_in))


def _labels_that_stopped_mattering(view: View) -> set[str]:
    accepted: defaultdict[str, set[str]] = defaultdict(set)
    for lesson in islice(filter(view.sees, view.corpus.targets.accepted(view.analysed.structure)), MOST_LESSONS):
        episode = view.corpus.episodes[lesson.incident_id]
        comparison = compare(episode.structure, lesson.structure)
        for swap in comparison.differences if comparison.rule == "same" else ():
            if swap.name and swap.now and _may_stop_mattering(swap):
                accepted[swap.name].add(swap.now.stem)
    return {name for name, seen in accepted.items() if len(seen) >= ACCEPTED_VALUES}
