"""Turns the strongest candidates into a verdict, a boundary and the episodes to quote."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from kairo_bot.core.brief import Vote
from kairo_bot.core.episode import Boundary
from kairo_bot.core.terms import surface_forms
from kairo_bot.recall.candidates import Candidate, View
from kairo_bot.recall.causes import same_cause
from kairo_bot.recall.codes import codes_differ, error_codes
from kairo_bot.recall.entries import Entry, hashes, term_hash
from kairo_bot.recall.excerpts import LONGEST_REPORT
from kairo_bot.recall.ranking import Ranked, Ranking
from kairo_bot.recall.scoring import CLOSE, POSSIBLE, STRONG, lead, resemblance, score, verdict_of
from kairo_bot.recall.signals import text_signals
from kairo_bot.recall.templates import names_differ
from kairo_bot.recall.vote import Ballot, count_votes

MOST_MATCHES = 5
MOST_PRECEDENTS = 12  # the newest episodes of a problem advise and vote
MOST_TERMS = 8
SHOWN_TEXT = 1500  # characters of the alert in which shared terms are looked up

SCORE_SPREAD = 2.0  # strength behind the best over which a score falls to 1/e
VOTE_SPREAD = 3.0  # strength over which a vote's weight falls to 1/e
VOTE_REACH = 6.0  # strength behind the best from which a problem has no vote
SAME_TOPIC = 0.5  # `topic` from which another problem is relevant enough to vote
# When no problem stands out, several near ones that agree on the boundary are still worth showing.
FAMILY = 3
FAMILY_TOPIC = 0.68  # or SAME_TOPIC, in the alert's own service
# An unlinked repeat covers the alert about as well as the best episode, and has its cause or its wording.
REPEAT_COVERAGE = 0.1
REPEAT_RESEMBLANCE = 0.75


def decide(view: View, candidates: Sequence[Candidate]) -> Ranking:
    if not candidates:
        return Ranking()
    best, shown = candidates[0], candidates[:MOST_MATCHES]
    sources = _with_repeats(view, candidates)
    causes = [_explanation(view, *sources), *(_explanation(view, candidate) for candidate in shown[1:])]
    rivals = [
        best.strength - candidate.strength <= CLOSE
        and bool(cause and causes[0] and not same_cause(cause.cause, causes[0].cause))
        for candidate, cause in zip(shown, causes, strict=True)
    ]
    best_score, signals = _score(view, candidates, contested=any(rivals) or _is_another_alert(view, best))
    boundary, vote = _vote(view, candidates, best_score)
    if boundary != "unknown" and _is_family(candidates):
        best_score = max(best_score, POSSIBLE)

    terms = _telling_terms(view)
    problems = []
    for candidate, cause, rival in zip(shown, causes, rivals, strict=True):
        episodes, successor = (view.episodes(candidate.hit.problem), view.episode(candidate.hit.episode.successor))
        theirs = set(hashes(candidate.hit.wording.terms).tolist())
        own = signals if candidate is best else candidate.signals
        problems.append(
            Ranked(
                incident_id=candidate.hit.episode.incident_id,
                problem_id=episodes[0].incident_id,
                score=round(best_score * math.exp((candidate.strength - best.strength) / SCORE_SPREAD), 3),
                episodes=len(episodes),
                cause_from=cause.incident_id if cause else None,
                rival=rival and best_score >= POSSIBLE,
                superseded_by=successor.incident_id if successor else None,
                shared_terms=_without_parts([form for key, form in terms if key in theirs]),
                signals={name: rounded for name, value in own.items() if (rounded := round(value, 2))},
            )
        )
    if best_score < POSSIBLE:
        return Ranking("no_match", tuple(problems))
    precedents = tuple(entry.incident_id for entry in _precedents(view, sources))
    return Ranking(verdict_of(best_score), tuple(problems), precedents, boundary, vote)


def _score(view: View, candidates: Sequence[Candidate], *, contested: bool) -> tuple[float, dict[str, float]]:
    """The best problem's score and signals. A correction is as sure as the guess that it replaced."""
    best, shift = candidates[0], view.corpus.baseline_shift + view.corpus.calibration.shift
    guesses = [candidate for candidate in candidates[1:] if candidate.hit.problem is best.corrects]
    signals = best.signals | {"lead": lead([c.strength for c in candidates if c not in guesses])}
    other_code = _has_another_code(view, best)
    if best.corrects:
        led = [c.signals | {"lead": signals["lead"]} for c in (best, *guesses)]
        return max(POSSIBLE, *(score(each, shift=shift, contested=other_code) for each in led)), signals
    contested = contested or other_code
    return score(signals, shift=shift, documented=best.hit.episode.documented, contested=contested), signals


def _is_another_alert(view: View, best: Candidate) -> bool:
    """Monitors repeat themselves, so another name or another service makes the precedent only a lead."""
    alert, query, hit = view.analysed.wording.template, view.analysed.query, best.hit
    if not alert.by_machine:
        return False
    if hit.wording.template.by_machine and names_differ(alert, hit.wording.template):
        return True
    if not (query.service and hit.episode.services) or best.signals["service"] or hit.accepted:
        return False
    return not any(service in query.text.casefold() for service in hit.episode.services)


def _has_another_code(view: View, candidate: Candidate) -> bool:
    """A code is the problem's once one of its recent episodes, or an alert accepted for it, had it."""
    hit = candidate.hit
    accepted = (lesson for lesson in hit.problem.lessons[-MOST_PRECEDENTS:] if lesson.kind == "accept")
    entries = [hit.episode, *view.episodes(hit.problem)[-MOST_PRECEDENTS:], *accepted]
    known = [code for entry in entries for code in entry.codes]
    return bool(known) and codes_differ(error_codes(view.analysed.query.text[:LONGEST_REPORT]), known)


def _vote(view: View, candidates: Sequence[Candidate], best_score: float) -> tuple[Boundary, Vote]:
    """Near problems vote too, except after a correction. They cannot overturn a strong match."""
    best, usual = candidates[0], view.corpus.background.boundaries
    if best.corrects is best.hit.problem:
        return count_votes([Ballot(best.hit.episode.incident_id, best.hit.episode.boundary, 1)], usual)
    reach = 0 if best.corrects else VOTE_REACH
    near = [c for c in candidates[1:] if best.strength - c.strength < reach and c.signals["topic"] >= SAME_TOPIC]
    own = list(_ballots(view, best, 1))
    others = [b for c in near for b in _ballots(view, c, math.exp((c.strength - best.strength) / VOTE_SPREAD))]
    boundary, vote = count_votes([*own, *others], usual)
    overturned = best_score >= STRONG and own and boundary not in {ballot.boundary for ballot in own}
    return "unknown" if overturned else boundary, vote


def _ballots(view: View, candidate: Candidate, weight: float) -> Iterator[Ballot]:
    """A problem's say grows with the square root of its episodes: repeats are not independent."""
    newest = view.episodes(candidate.hit.problem)[: -MOST_PRECEDENTS - 1 : -1]
    voters = [entry for entry in dict.fromkeys([candidate.hit.episode, *newest]) if entry.boundary != "unknown"]
    return (Ballot(entry.incident_id, entry.boundary, weight / math.sqrt(len(voters))) for entry in voters)


def _is_family(candidates: Sequence[Candidate]) -> bool:
    near = (c.signals["topic"] >= (SAME_TOPIC if c.signals["service"] else FAMILY_TOPIC) for c in candidates)
    return sum(near) >= FAMILY


def _current(view: View, candidate: Candidate) -> Iterator[Entry]:
    """The best episode, then its problem's from the newest. A superseded one gives way to its successor."""
    for entry in chain([candidate.hit.episode], reversed(view.episodes(candidate.hit.problem))):
        passed = {entry}
        while (successor := view.episode(entry.successor)) and successor not in passed:
            passed.add(entry := successor)
        yield entry


def _explanation(view: View, *sources: Candidate) -> Entry | None:
    for source in sources:
        for entry in chain(_current(view, source), [source.hit.episode]):
            if entry.cause:
                return entry
    return None


def _advises(view: View, candidate: Candidate) -> bool:
    return any(entry.advises for entry in _current(view, candidate))


def _with_repeats(view: View, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best problem, then its unlinked repeats: one that has what it lacks, and those with its cause."""
    best, least = candidates[0], candidates[0].signals["coverage"] - REPEAT_COVERAGE
    near = [c for c in candidates[1:] if c.signals["coverage"] >= least and not c.signals["doubts"]]
    if best.corrects or not near:
        return [best]
    sources = [best]
    if not _explanation(view, best):
        sources += _first_copy(view, best, [c for c in near if _explanation(view, c)])
    if ours := _explanation(view, *sources):
        sources += [c for c in near if (theirs := _explanation(view, c)) and same_cause(ours.cause, theirs.cause)]
    if not any(_advises(view, source) for source in sources):
        sources += _first_copy(view, best, [c for c in near if _advises(view, c) and not _explanation(view, c)])
    return list(dict.fromkeys(sources))


def _first_copy(view: View, best: Candidate, others: Sequence[Candidate]) -> list[Candidate]:
    if not others:
        return []
    signals = text_signals(best.hit.wording, [other.hit.wording for other in others], view.corpus.background)
    for n, other in enumerate(others):
        alike = resemblance({name: column[n] for name, column in signals.items()}) >= REPEAT_RESEMBLANCE
        if alike and not (_is_another_alert(view, other) or _has_another_code(view, other)):
            return [other]
    return []


def _precedents(view: View, sources: Sequence[Candidate]) -> list[Entry]:
    """Only a few bare repeats are taken, so that they cannot push out the episode with the fix."""
    entries: dict[Entry, None] = {}
    repeats = (entry for source in sources[1:] for entry in _current(view, source) if entry.advises)
    for entry in chain(_current(view, sources[0]), repeats):
        if entry.advises or len(entries) < MOST_PRECEDENTS // 3:
            entries[entry] = None
        if len(entries) == MOST_PRECEDENTS:
            break
    return list(entries)


def _telling_terms(view: View) -> list[tuple[int, str]]:
    """The alert's terms, each as its hash and as it was written, rarest first."""
    forms = surface_forms(view.analysed.query.text[:SHOWN_TEXT])
    keys = list(map(term_hash, forms))
    order = np.argsort(-view.corpus.background.rarity(np.array(keys, np.uint32)), kind="stable")
    terms = list(zip(keys, forms.values(), strict=True))
    return [terms[n] for n in order.tolist()]


def _without_parts(forms: Sequence[str]) -> tuple[str, ...]:
    """The first few, less those that are only a part of another: `orders-api`, but not `orders` too."""
    kept: list[str] = []
    for form in forms:
        if form not in " ".join(kept):
            kept.append(form)
            if len(kept) == MOST_TERMS:
                break
    return tuple(kept)
