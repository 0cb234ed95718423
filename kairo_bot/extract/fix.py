"""The steps that ended an incident."""

from collections.abc import Iterator
from itertools import pairwise

from kairo_bot.extract.cues import overlap
from kairo_bot.extract.lexicon import BACK_REFERENCES, Cue
from kairo_bot.extract.roles import Role
from kairo_bot.extract.sentences import Sentence, clip_words, fill
from kairo_bot.extract.steps import is_order, is_plan, is_step

FIX_BUDGET = 600  # characters for all the steps together
LONGEST_STEP = 280
_MOST_STEPS = 6
_ENOUGH = 1.5  # a step reaches this score with one good sign, such as its section or a recovery after it
_LIKELY = 0.5  # as a last resort, the best step is quoted if it has this score
_BEFORE_RECOVERY = (2.8, 2.0, 1.5)  # the last thing done before it recovered is the likeliest fix
_BEFORE_THE_END = (1.8, 1.5)  # for the last steps of a timeline that reports no recovery
_REACH = 3  # sentences: in prose, only a step close by is known to have come before a recovery
_ENDS_SUMMARY = 0.7
_NO_STEP = -1.4  # "It recovered by itself" counts only where a fix is expected
_LEAST_CONTENT = 5  # stems: "It was quickly resolved" says that it ended, not how

_STORIES = (Role.NONE, Role.BACKGROUND, Role.SUMMARY, Role.RESPONSE, Role.WENT_WRONG)
_ROLE_WEIGHTS = {
    Role.FIX: 3,
    Role.CAUSE_AND_FIX: 1.5,
    Role.REMEDIATION: 1.5,
    Role.RESPONSE: 1,
    Role.SUMMARY: 0.8,
    Role.NONE: 0.5,
    Role.LESSONS: -0.5,
    Role.CAUSE: -1,
    Role.FACTORS: -1,
    Role.WENT_WRONG: -1,
    Role.FOLLOW_UPS: -3,
    Role.APPENDIX: -3,
}
_CUE_WEIGHTS = {
    Cue.FIXED: 2.5,
    Cue.RECOVERED: 1.2,
    Cue.DEED: 0.9,
    Cue.BECAUSE: -0.3,
    Cue.FOUND: -0.7,
    Cue.PROCESS: -1.3,
    Cue.GUESS: -1.5,
}


def find_fix(told: list[Sentence]) -> list[tuple[Sentence, str]]:
    """Each step's sentence and its quote, in the document's order."""
    scores = _scores([s for s in told if not s.has(Cue.HISTORY)])
    ranked = sorted(scores, key=lambda s: -scores[s])
    chosen = (
        [s for s in ranked if scores[s] >= _ENOUGH]
        or [s for s in told if s.role is Role.FIX and _says_how(s)][:2]
        or [s for s in ranked if scores[s] >= _LIKELY][:1]
    )
    return fill(((s, clip_words(s.text, LONGEST_STEP)) for s in chosen), FIX_BUDGET, _MOST_STEPS)


def _scores(told: list[Sentence]) -> dict[Sentence, float]:
    steps = {s for s in told if is_step(s) and not (s.role is Role.REMEDIATION and is_order(s))}
    # "That did it" is no step, but shows that the sentence before it was one, whatever its verb.
    verdicts = {s: before for before, s in pairwise(told) if _is_verdict(s)}
    steps = (steps | {step for verdict, step in verdicts.items() if step.block == verdict.block}) - set(verdicts)
    scores = {
        s: _own_score(s) + _NO_STEP * (s not in steps)
        for s in told
        if s in steps or (s.has(Cue.FIXED) and _says_how(s) and s not in verdicts)
    }
    timeline, prose = [s for s in told if s.in_timeline], [s for s in told if not s.in_timeline]
    for step, weight in _steps_to_recovery([s for s in prose if s.role in _STORIES], steps):
        scores[step] += weight
    for ending in steps.intersection([s for s in prose if s.role is Role.SUMMARY][-1:]):
        scores[ending] += _ENDS_SUMMARY
    stated = frozenset().union(*(s.stems for s in prose if scores.get(s, 0) > _ENOUGH))
    for step, weight in _steps_to_recovery(timeline, steps):
        scores[step] += weight
    # If the prose names the fix, favour the timeline's steps that share its words, and penalise the others.
    for step in steps.intersection(timeline if stated else ()):
        scores[step] += 1.6 * overlap(step.stems, stated) - 0.5
    return scores


def _own_score(sentence: Sentence) -> float:
    opening = (sentence.role is Role.FIX) / (1 + sentence.rank)
    return sentence.weight(_CUE_WEIGHTS) + _ROLE_WEIGHTS.get(sentence.role, 0) + opening


def _is_verdict(sentence: Sentence) -> bool:
    return sentence.words[0] in ("this", "that") and sentence.cues.get(Cue.FIXED) == 0


def _says_how(sentence: Sentence) -> bool:
    """Whether the sentence can be quoted as the fix, even though it has none of the known verbs for a step."""
    is_status = sentence.has(Cue.FIXED, Cue.RECOVERED) and len(sentence.stems) < _LEAST_CONTENT
    return not (is_status or is_plan(sentence) or sentence.has(Cue.PROCESS) or sentence.text.endswith(":"))


def _steps_to_recovery(story: list[Sentence], steps: set[Sentence]) -> Iterator[tuple[Sentence, float]]:
    """Weight the last steps before each recovery. A step is dropped if more trouble and another step follow it."""
    latest: list[Sentence] = []
    went_on = explained = False
    for sentence in story:
        if sentence in steps:
            latest, went_on = [sentence] if went_on else [*latest, sentence], False
        elif sentence.has(Cue.TROUBLE) and not sentence.has(Cue.CAUSE, Cue.FOUND):
            went_on = True
        if sentence.has(Cue.RECOVERED, Cue.FIXED):
            names_its_means = sentence.has(Cue.FIXED) and sentence.words[0] not in BACK_REFERENCES
            reach = 0 if names_its_means else _REACH
            near = [s for s in latest if s.in_timeline or sentence.number - s.number <= reach]
            yield from zip(reversed(near), _BEFORE_RECOVERY, strict=False)
            latest, explained = [], explained or bool(near)
    if latest and latest[0].in_timeline and not explained:
        yield from zip(reversed(latest), _BEFORE_THE_END, strict=False)
