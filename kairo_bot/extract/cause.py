"""The sentences that say why an incident happened."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from kairo_bot.core.episode import Action, Boundary
from kairo_bot.core.terms import word_set
from kairo_bot.extract.boundary import boundary_of
from kairo_bot.extract.cues import find_cues, words_of
from kairo_bot.extract.lexicon import Cue
from kairo_bot.extract.roles import Role
from kairo_bot.extract.sentences import Sentence, clip_words, fill

CAUSE_BUDGET = 400  # characters: what a person reads on a phone before giving up
_LONGEST_QUOTE = 270  # leaves room for a second sentence
_MOST_QUOTES = 4
_ESSAY = 5  # sentences; a longer section may begin with background
_ENOUGH = 2.3  # a sentence with this score is quoted; no single weak cue reaches it
_HINT = 1.5  # when even the best score is low, the threshold drops, but never below this
_BEFORE_THE_FIX = (1.2, 1, 0.8)  # people tell what they found just before what they did about it
_REACH = 5  # sentences before the fix
_NEIGHBOUR = 0.6  # added to the sentences beside the best one, because a cause often takes several

_ROLE_WEIGHTS = {
    Role.CAUSE: 3.5,
    Role.CAUSE_AND_FIX: 2.8,
    Role.FACTORS: 1.8,
    Role.SUMMARY: 1.5,
    Role.NONE: 1,
    Role.FIX: 0.9,
    Role.WENT_WRONG: 0.4,
    Role.BACKGROUND: 0.3,
    Role.DETECTION: 0.3,
    Role.RESPONSE: 0.3,
    Role.IMPACT: -0.7,
    Role.LESSONS: -2,
    Role.APPENDIX: -3,
    Role.DEAD_ENDS: -9,
    Role.FOLLOW_UPS: -9,
}
_OPENING_WEIGHTS = {Role.CAUSE: 2.5, Role.CAUSE_AND_FIX: 2, Role.FACTORS: 1.2}  # a section opens with its answer
_EXPLAINING = (Cue.CAUSE, Cue.BECAUSE, Cue.FAULT, Cue.FOUND, Cue.OMISSION, Cue.LINK, Cue.VENDOR)
_CONSEQUENCES = word_set("this that these which as consequently therefore")
CUE_WEIGHTS = {
    Cue.CAUSE: 3,
    Cue.BECAUSE: 1.5,
    Cue.FAULT: 1.5,
    Cue.OUR_FAULT: 1,
    Cue.THEIR_FAULT: 1.5,
    Cue.FOUND: 0.7,
    Cue.OMISSION: 0.6,
    Cue.LINK: 0.4,
    Cue.CHANGE: 0.4,
    Cue.VENDOR: 0.4,
    Cue.TROUBLE: 0.3,
    Cue.REPORT: -0.7,
    Cue.FIXED: -1,
    Cue.RECOVERED: -1,
    Cue.FAILED: -1.5,
    Cue.PLANNED: -1.2,
    Cue.PROCESS: -1.5,
    Cue.GUESS: -2,
    Cue.HISTORY: -4,
    Cue.CLEARED: -4,
}
_ANNOUNCEMENT = re.compile(
    r"(?i)\b(?:cause|issue|problem) (?:of \w+ \w+ )?(?:was |is |has been )?(?:not |quickly |finally )?"
    r"(?:identified|found|determined|understood|confirmed)\b(?! ?(?:as|to be|that|in|[:(–—-]))"
    r"|\b(?:identify|find|determine|investigat\w+|identified|found|examines|diagnose) the (?:root )?cause\b"
    r"(?! ?(?:as|was|to be|[:(–—-]))"
)
_WHEN = re.compile(r"(?:On|At|From|Between|Starting|Beginning) (?=[^,]{0,30}\d)(?:[^,]{3,45}, (?=\d))*+[^,]{3,45}, ")


def find_cause(sentences: list[Sentence], actions: Mapping[Sentence, Action], is_open: bool) -> tuple[str, Boundary]:
    """Return the cause and its boundary. If the writer left it open, quote only sentences that state a cause."""
    scores = _scores(sentences, actions)
    if is_open:
        scores = {s: score for s, score in scores.items() if s.has(Cue.CAUSE)}
    least = min(_ENOUGH, max(0.55 * max(scores.values(), default=0), _HINT))
    ranked = sorted((s for s in scores if scores[s] >= least), key=lambda s: -scores[s])
    quotes = fill(((s, _quote(s)) for s in ranked), CAUSE_BUDGET - _MOST_QUOTES, _MOST_QUOTES)
    cause = " ".join(quote if quote[-1] in '.!…:"”' else f"{quote}." for _, quote in quotes)
    # The boundary counts only if one of the two best sentences gives it too; a passing mention is not enough.
    boundary = boundary_of(cause)
    return cause, boundary if any(boundary_of(s.text) == boundary for s in ranked[:2]) else "unknown"


def _scores(sentences: list[Sentence], actions: Mapping[Sentence, Action]) -> dict[Sentence, float]:
    """Score each sentence that may give the cause. A higher score means that it is more likely to."""
    fix = [s for s, action in actions.items() if action.outcome in ("worked", "partial")]
    mended = frozenset().union(*(s.stems for s in fix))
    told = [s for s in sentences if s.is_narrative and (s.role is Role.CAUSE or len(s.words) >= 4)]
    is_essay = sum(s.role is Role.CAUSE for s in told) > _ESSAY
    scores = {s: _own_score(s, is_essay) for s in told}
    has_analysis = any(s.role in _OPENING_WEIGHTS for s in told)
    for sentence in told:
        scores[sentence] += 0.4 * (sentence.role is Role.SUMMARY and not has_analysis)
        if sentence not in actions:  # the cause names what the fix touched
            scores[sentence] += 0.35 * min(len(sentence.stems & mended), 3)
        elif not sentence.has(Cue.CAUSE):
            scores[sentence] -= 3
    placed = dict(_around_the_fix([s for s in told if s not in actions], fix))
    for sentence, weight in placed.items():
        scores[sentence] += weight
    _share_scores(sentences, scores)
    neighbours = _neighbours(scores)
    # A sentence with no explaining word is kept only if it tells of a change or its position suggests a cause.
    return {
        s: score + _NEIGHBOUR * (s in neighbours)
        for s, score in scores.items()
        if s.has(*_EXPLAINING) or _is_change(s) or s.role in _OPENING_WEIGHTS or s in placed or s in neighbours
    }


def _own_score(sentence: Sentence, is_essay: bool) -> float:
    score = sentence.weight(CUE_WEIGHTS) + _ROLE_WEIGHTS.get(sentence.role, 0) + 1.1 * _is_change(sentence)
    if sentence.has(*_EXPLAINING) or not is_essay:
        score += _OPENING_WEIGHTS.get(sentence.role, 0) / (1 + sentence.rank)
    score += 1.5 * (sentence.has(Cue.VENDOR) and boundary_of(sentence.text) == "vendor_side")
    score -= 4 * (sentence.has(Cue.CAUSE) and announces_cause(sentence.text))
    score -= 2 * (sentence.words[0] == "if")  # "If ..." describes how the system ought to work
    score -= 2 * (sentence.number == 0 and sentence.text[-1] != ".")  # probably a title that is not marked up as one
    return score - 0.02 * min(sentence.rank, 25)


def _is_change(sentence: Sentence) -> bool:
    """Whether the sentence tells of a change to the system that was not an attempt to fix it."""
    by_nobody = sentence.has(Cue.REMEDY) and not sentence.has(Cue.DEED, Cue.FIXED, Cue.RECOVERED)
    return sentence.is_trigger or (by_nobody and not sentence.in_timeline)


def _around_the_fix(told: list[Sentence], fix: list[Sentence]) -> Iterator[tuple[Sentence, float]]:
    """Favour the sentences just before the fix (the diagnosis), and penalise those after it (the aftermath)."""
    for step in {s.role: s for s in reversed(fix)}.values():
        before = [s for s in told if 0 < step.number - s.number <= _REACH and s.role in (step.role, Role.RESPONSE)]
        telling = [s for s in before if len(s.stems) > 4 and not s.has(Cue.PROCESS, Cue.DEED)]
        yield from zip(reversed(telling), _BEFORE_THE_FIX[: 1 if step.in_timeline else None], strict=False)
    after = (s for s in told if fix and s.number > fix[-1].number)
    yield from ((s, -1) for s in takewhile(lambda s: s.rank > 0, after) if not s.has(Cue.CAUSE, Cue.FOUND))


def _neighbours(scores: dict[Sentence, float]) -> list[Sentence]:
    """The sentences on either side of the best one, in its paragraph."""
    best = max(scores, key=lambda s: scores[s], default=None)
    return [s for s in scores if best and s.block == best.block and abs(s.number - best.number) == 1]


def _share_scores(sentences: list[Sentence], scores: dict[Sentence, float]) -> None:
    """Pass score to the sentences that another points at: back ("This led to") or ahead ("Three causes:")."""
    for sentence, score in list(scores.items()):
        before = sentences[sentence.number - 1]
        points_back = sentence.words[0] in _CONSEQUENCES and sentence.has(Cue.BECAUSE)
        goes_on = before in scores and before.block == sentence.block and before.number < sentence.number
        if goes_on and before.has(Cue.CAUSE, Cue.FOUND) and not sentence.has(Cue.DEED, Cue.FIXED):
            scores[sentence] += 1.2
        if goes_on and points_back:
            scores[before] = max(scores[before], min(scores[sentence] + 0.1, scores[before] + 2))
        if sentence.text.endswith(":") and score >= _ENOUGH:
            after = sentences[sentence.number + 1 : sentence.number + 9]
            items = [s for s in after if s in scores and sentences[s.number - 1].block != s.block]
            for place, item in enumerate(s for s in items[:3] if s.role is sentence.role):
                scores[item] = max(scores[item], score - 0.3 * place)
            scores[sentence] = min(score, _ENOUGH) if len(sentence.words) > 12 else 0


def announces_cause(text: str) -> bool:
    """Whether the text mentions a cause without giving it, as in "The root cause was identified at 14:02"."""
    return bool(_ANNOUNCEMENT.search(text))


def _quote(sentence: Sentence) -> str:
    """Quote the sentence without an opening such as "On 3 May at 14:00, ", which would waste the budget."""
    text = sentence.text
    if (opening := _WHEN.match(text)) and not find_cues(words_of(opening[0])):
        text = text[opening.end() :]
        text = text[0].upper() + text[1:] if text.split()[0].isalpha() else text
    return clip_words(text, _LONGEST_QUOTE)
