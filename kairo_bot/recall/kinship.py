"""How near a precedent's rule and target are to the alert's, which limits how sure a match can be."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from kairo_bot.core.structure import Structure
from kairo_bot.recall.candidates import Candidate, Hit, Kinship, View
from kairo_bot.recall.codes import error_codes
from kairo_bot.recall.corpus import Problem
from kairo_bot.structure.comparing import Comparison, Swap, compare, stated_conflicts
from kairo_bot.structure.evidence import errors_in, says_the_same, words_of
from kairo_bot.structure.labels import label_of, service_of

SHARED_EVIDENCE = 0.5  # Of the shorter description's words. With less, the same rule may be saying something new.
ACCEPTED_VALUES = 2  # A label stops mattering for a rule once people have accepted this many other values of it.
MOST_LESSONS = 40  # The newest.


def plain_repeats(view: View) -> list[Candidate]:
    """The problems that have had this rule and target, newest first, if no text needs comparing.

    It does when the alert has new evidence, or when someone has rejected or corrected one of them.
    """
    now = view.analysed.structure
    hits = sorted(view.of_rule(), key=lambda hit: (-(hit.episode.at or 0), hit.episode.incident_id))
    found = _one_for_each_problem(view, [Candidate(hit, defaultdict(float), 0) for hit in hits])
    repeats = [each for each in found if each.kinship == Kinship.REPEAT]
    is_plain = any(not _has_new_evidence(each.hit.source.structure, now) for each in repeats)
    judged = (lesson for each in repeats for lesson in each.hit.problem.lessons if lesson.kind != "accept")
    is_disputed = any(
        not (now.by_machine and each.structure.by_machine) or is_same(each.structure, now) for each in judged
    )
    return repeats if is_plain and not is_disputed else []


def best_of_each_problem(view: View, hits: Sequence[Hit]) -> list[Candidate]:
    """One candidate a problem, strongest first."""
    found = _one_for_each_problem(view, view.weigh(hits))
    return found if any(each.kinship == Kinship.REPEAT for each in found) else _with_learned_labels(view, found)


def _one_for_each_problem(view: View, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The first of each; but where a problem has had the alert's rule, the nearest such firing stands for it."""
    best: dict[Problem, Candidate] = {}
    for candidate in candidates:
        known = best.get(candidate.hit.problem)
        if known and (known.kinship == Kinship.REPEAT or not view.analysed.structure.rule):
            continue
        candidate.comparison = _comparison(view, candidate)
        candidate.kinship = _kinship(view, candidate, candidate.comparison)
        if not known or (candidate.comparison.rule == "same" and _nearness(candidate) < _nearness(known)):
            best[candidate.hit.problem] = candidate
    return list(best.values())


def _comparison(view: View, candidate: Candidate) -> Comparison:
    then, now = candidate.hit.source.structure, view.analysed.structure
    comparison = compare(then, now, members_matter=members_matter(candidate.hit.problem, now))
    is_settled = comparison.differences or (then.lists_all_labels and now.lists_all_labels)
    services = () if is_settled else _another_service(view, candidate)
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


def _kinship(view: View, candidate: Candidate, comparison: Comparison) -> Kinship:
    then, now = candidate.hit.source.structure, view.analysed.structure
    if comparison.rule == "unknown":
        return Kinship.WORDING
    if comparison.rule == "same" and not comparison.differences:
        return Kinship.REPEAT if _is_repeat(then, now, comparison) else Kinship.SAME_RULE
    has_workload = _has_same_workload(view, then, comparison)
    if comparison.rule != "other":
        return Kinship.SAME_RULE_AND_WORKLOAD if has_workload else Kinship.OTHER_TARGET
    if has_workload:
        return Kinship.OTHER_RULE
    # A person's title is no proof of a rule, and one error can set off several rules.
    is_trusted = then.by_machine and now.by_machine
    return Kinship.UNRELATED if is_trusted and not _share_an_error(view, candidate) else Kinship.WORDING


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
    if comparison.rule == "other" and any(map(_moves_the_target, comparison.differences[1:])):
        return False
    theirs = {label.exact for label in then.labels}
    return any(
        label.exact in theirs and view.corpus.targets.is_telling(label) for label in view.analysed.structure.labels
    )


def _moves_the_target(swap: Swap) -> bool:
    """Two rules on one workload are often scraped by different jobs."""
    return swap.name != "job" and any(label and label.stem for label in swap)


def _share_an_error(view: View, candidate: Candidate) -> bool:
    then, now = candidate.hit.source, view.analysed.structure
    codes = {code for code in then.codes if not code.startswith("http:")}
    if codes and not codes.isdisjoint(error_codes(now.evidence)):
        return True
    return bool((ours := errors_in(now.evidence)) and ours & errors_in(then.structure.evidence))


def _another_service(view: View, candidate: Candidate) -> tuple[Swap, ...]:
    """A write-up has no labels, but may have a service."""
    query, alert, theirs = view.analysed.query, view.analysed.structure, candidate.hit.episode.services
    service = (alert.by_machine or query.by_machine) and (query.service or service_of(alert.labels))
    if not service or not theirs or service.casefold() in theirs or candidate.hit.source.kind == "accept":
        return ()
    is_mentioned = any(name in query.text.casefold() for name in theirs)
    return () if is_mentioned else (Swap(label_of("service", theirs[0]), label_of("service", service)),)


def _with_learned_labels(view: View, candidates: list[Candidate]) -> list[Candidate]:
    """A precedent is a repeat after all if it differs only in labels that have stopped mattering."""
    leads = [each for each in candidates if each.comparison.rule == "same" and each.comparison.differences]
    free = _labels_that_stopped_mattering(view) if leads else set()
    for lead in leads:
        swaps, then = lead.comparison.differences, lead.hit.source.structure
        is_free = all(all(swap) and swap.name in free for swap in swaps)
        if is_free and not any(stated_conflicts(then, view.analysed.structure)):
            lead.kinship = Kinship.REPEAT
    return candidates


def _labels_that_stopped_mattering(view: View) -> set[str]:
    accepted: defaultdict[str, set[str]] = defaultdict(set)
    for lesson in islice(filter(view.sees, view.corpus.targets.accepted(view.analysed.structure)), MOST_LESSONS):
        episode = view.corpus.episodes[lesson.incident_id]
        comparison = compare(episode.structure, lesson.structure)
        for swap in comparison.differences if comparison.rule == "same" else ():
            if swap.name and swap.now and swap.now.role not in ("environment", "role"):
                accepted[swap.name].add(swap.now.stem)
    return {name for name, seen in accepted.items() if len(seen) >= ACCEPTED_VALUES}
