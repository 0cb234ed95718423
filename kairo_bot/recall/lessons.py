"""Applies Rejects and Corrections to alerts that are like the one they were given for."""

from dataclasses import replace
from itertools import compress, dropwhile

import numpy as np

from kairo_bot.recall.candidates import Candidate, View
from kairo_bot.recall.corpus import Problem
from kairo_bot.recall.entries import Entry
from kairo_bot.recall.kinship import best_of_each_problem, is_same, members_matter
from kairo_bot.recall.signals import likeness, text_signals

SAME_KIND = 0.7  # `likeness` from which a lesson applies to an alert
TELLING_COVERAGE = 0.08  # about one name in a short alert
CORRECTION_LEAD = 0.5  # strength by which the truth outranks the guess


def apply_lessons(view: View, candidates: list[Candidate]) -> list[Candidate]:
    """One candidate a problem, strongest first: without the rejected, and each truth above its guess."""
    standing = {candidate.hit.problem: candidate for candidate in candidates}
    rejected: set[Problem] = set()
    corrections: list[tuple[Entry, Problem]] = []
    for problem, candidate in standing.items():
        if lessons := _lessons_for(view, candidate):
            corrections += [(lesson, problem) for lesson in lessons if lesson.kind == "correct"]
            # A later Accept for the same kind of alert lifts a Reject.
            if [lesson.kind for lesson in lessons if lesson.kind != "correct"][-1:] == ["reject"]:
                rejected.add(problem)
    for lesson, guess in sorted(corrections, key=lambda pair: pair[0].at or 0):
        for truth in best_of_each_problem(view, view.named([lesson.successor])):
            own = standing.get(truth.hit.problem, truth).strength
            strength = max(own, truth.strength, standing[guess].strength + CORRECTION_LEAD)
            standing[truth.hit.problem] = replace(truth, strength=strength, corrects=guess)
    kept = (candidate for problem, candidate in standing.items() if problem not in rejected)
    return sorted(kept, key=lambda candidate: -candidate.strength)


def _lessons_for(view: View, candidate: Candidate) -> list[Entry]:
    """The problem's lessons that were given for this kind of alert, oldest first.

    Between two alerts of a monitor, that means the same rule and target. Otherwise it means like wording, unless
    this alert shares something telling with the episode that the judged one lacked.
    """
    lessons = list(dropwhile(lambda lesson: lesson.kind == "accept", candidate.hit.problem.lessons))
    if service := view.analysed.query.service:
        lessons = [
            lesson
            for lesson in lessons
            if lesson.structure.by_machine or not lesson.services or service.casefold() in lesson.services
        ]
    if not lessons:
        return []
    alert, structure, background = view.analysed.wording, view.analysed.structure, view.corpus.background
    judged = [lesson.wordings[0] for lesson in lessons]
    fixed = view.analysed.boilerplate
    applies = likeness(alert, judged, lambda keys: background.rarity(keys) * ~np.isin(keys, fixed)) >= SAME_KIND
    exactly = members_matter(candidate.hit.problem, structure)
    for n, lesson in enumerate(lessons):
        if structure.by_machine and lesson.structure.by_machine:
            applies[n] = is_same(lesson.structure, structure, members_matter=exactly)
    applies &= text_signals(alert, judged, background)["coverage"] >= candidate.signals["coverage"] - TELLING_COVERAGE
    return list(compress(lessons, applies))
