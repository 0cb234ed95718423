"""Draft an episode's facts from what people said in an incident's thread."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kairo_bot.core.episode import MAX_ITEMS, Action, Boundary, Outcome
from kairo_bot.core.model import Model, Moment, Text
from kairo_bot.core.terms import word_set
from kairo_bot.extract.boundary import boundary_of
from kairo_bot.extract.cause import CAUSE_BUDGET, CUE_WEIGHTS, announces_cause
from kairo_bot.extract.cues import find_cues, overlap, stated_outcome, stems, words_of
from kairo_bot.extract.lexicon import Cue
from kairo_bot.extract.sentences import clip_words, split_sentences

_LONGEST_QUOTE = 300
_ENOUGH_FOR_A_CAUSE = 2.0
_RECENT = 8  # an outcome is matched only against this many of the latest deeds

_LINK = re.compile(r"<(?:[^<>|]*+\|([^<>]*+)|[@#!][^<>]*+|([^<>]*+))>")
_NOISE = re.compile(r"(?m)```(?:[^`]|`(?!``))*+```|(?<!\w):[a-z_+-][\w+-]{0,40}:|`|(?<!\w)\*|\*(?!\w)|^>.*")
_CLAUSE_END = re.compile(
    r"(,? but |,? and (?=it|that|now|we are|we're|errors|still|no )|[,;] | [-–—]{1,3} | ?(?:->|→|\.\.\.|…) ?)"
)
_LABEL = re.compile(r"(?i)(?:(?P<cause>root cause|cause|rca)|(?P<fix>fix|fixed)|todo|follow[- ]?up|action item) ?: *")
_DIAGNOSIS = re.compile(r"(?i)(?:because|looks like|found it|it(?:['’]s| is| was) (?:the|an?|our)) ")
# What people say before the verb when they tell of their own deed: "ok I have just restarted".
_LEAD_IN = re.compile(
    r"(?i)(?:(?:ok|okay|so|now|then|also|and|already|first|next|alright|right|fyi|update(?=:)|yes|yeah|just"
    r"|finally|(?:i|we)(?:['’]?(?:m|ve|re))?|am|are|have|(?P<intent>(?:i|we)['’]ll|will|going to|gonna|had to"
    r"|let me|let['’]s|(?:try|trying) to|(?:did|doing) (?=an? )))[:,]? ?\b)*+"
)
_VERDICT = re.compile(
    r"(?i) (?=(?:did|does|has|is)(?:n['’]?t| not| it| the trick)|had no|with no|made |seems|fixed|worked"
    r"|helped|solved|resolved)"
)
_QUESTION_WORDS = word_set("should shall can could anyone anybody has why what who how")
_HYPOTHETICAL = word_set("should would could if")
_LATER = word_set("tomorrow later monday week sprint postmortem future alert alerting monitoring runbook")
_SYNONYMS = {"reve": "roll", "boun": "rest", "rebo": "rest"}  # revert, bounce, reboot: by four letters


class Said(Model):
    text: Text
    user: str
    at: Moment
    mark: Outcome | None = None  # from an emoji; it outranks the wording


class ThreadFacts(Model):
    root_cause: str | None = None
    classification: Boundary = "unknown"
    actions: tuple[Action, ...] = ()
    follow_ups: tuple[str, ...] = ()
    resolved_by: str | None = None


@dataclass
class _Deed:
    text: str
    user: str
    is_check: bool = False
    outcome: Outcome = "unknown"
    result: str | None = None
    is_marked: bool = False

    def judge(self, outcome: Outcome, result: str) -> None:
        # A later report replaces "still failing", which may have been said too early, but not a plain failure.
        is_open = self.outcome in ("unknown", "partial") or "still" in (self.result or "").lower()
        is_relapse = outcome == "harmful" or (self.outcome, outcome) == ("worked", "failed")
        if not self.is_marked and (is_open or is_relapse):
            self.outcome, self.result = outcome, _quote(result) or None


def read_thread(messages: Sequence[Said]) -> ThreadFacts:
    deeds: list[_Deed] = []
    causes: list[tuple[float, str]] = []
    follow_ups: list[str] = []
    for message in sorted(messages, key=lambda message: message.at):
        spoken_of: list[_Deed] = []
        for sentence in _statements(message.text):
            if _is_follow_up(sentence):
                follow_ups.append(_quote(sentence))
            else:
                causes.append((_cause_score(sentence), sentence))
                spoken_of += _follow(sentence, message.user, deeds)
        if message.mark:
            _apply_mark(message, message.mark, spoken_of, deeds)
    # Of two explanations with the same score, prefer the later one, whose author knew more.
    score, cause = max(reversed(causes), key=lambda pair: pair[0], default=(0, ""))
    cause = _quote(cause, CAUSE_BUDGET) if score >= _ENOUGH_FOR_A_CAUSE else ""
    deeds = [deed for deed in deeds if any(map(str.isalnum, deed.text))][-MAX_ITEMS:]
    return ThreadFacts(
        root_cause=cause or None,
        classification=boundary_of(cause),
        actions=tuple(Action(text=deed.text, outcome=deed.outcome, result=deed.result) for deed in deeds),
        follow_ups=tuple(dict.fromkeys(filter(None, follow_ups)))[:MAX_ITEMS],
        resolved_by=next((deed.user for deed in reversed(deeds) if deed.outcome == "worked"), None),
    )


def _plain(text: str) -> str:
    return _NOISE.sub("", html.unescape(_LINK.sub(lambda link: link[1] or link[2] or "", text)))


def _statements(text: str) -> Iterator[str]:
    for line in _plain(text).split("\n"):
        for sentence in split_sentences(" ".join(line.lstrip("•-* ").split())):
            words = words_of(sentence)
            if words and not sentence.rstrip("!) ").endswith("?") and words[0] not in _QUESTION_WORDS:
                yield sentence


def _quote(text: str, limit: int = _LONGEST_QUOTE) -> str:
    label = _LABEL.match(text)
    return clip_words(text[label.end() if label else 0 :].strip(" ,;.!"), limit)


def _is_follow_up(sentence: str) -> bool:
    if label := _LABEL.match(sentence):
        return not label["cause"] and not label["fix"]
    words = words_of(sentence)
    cues = find_cues(words)
    is_work = Cue.BARE_REMEDY in cues or "follow" in words
    return Cue.PLANNED in cues and is_work and (not _LATER.isdisjoint(words) or "add" in words[:4])


def _cause_score(sentence: str) -> float:
    if (label := _LABEL.match(sentence)) and label["cause"]:
        return float("inf")
    words = words_of(sentence)
    cues = find_cues(words)
    if announces_cause(sentence) or len(words) < 3 or (_as_deed(sentence) and Cue.CAUSE not in cues):
        return 0
    blames = boundary_of(sentence) == "vendor_side"
    return sum(CUE_WEIGHTS.get(cue, 0) for cue in cues) + bool(_DIAGNOSIS.match(sentence)) + 1.5 * blames


def _as_deed(clause: str) -> str | None:
    """The clause from its verb on, if it reports a deed. In "the pod restarted", nobody did anything."""
    lead_in = _LEAD_IN.match(clause)
    rest = clause[lead_in.end() :].strip() if lead_in else clause
    words = words_of(rest)
    cues = find_cues(words)
    if Cue.GUESS in cues or not _HYPOTHETICAL.isdisjoint(words):
        return None
    is_done = 0 in (cues.get(Cue.REMEDY), cues.get(Cue.CHECK)) or (cues.get(Cue.DEED) == 0 and len(words) > 1)
    is_meant = lead_in and lead_in["intent"] and cues.get(Cue.BARE_REMEDY) in (0, 1)
    return rest if is_done or is_meant else None


def _follow(sentence: str, user: str, deeds: list[_Deed]) -> list[_Deed]:
    """Add the sentence's deeds and outcomes, and return the deeds that it spoke of."""
    if (label := _LABEL.match(sentence)) and label["fix"]:
        deeds.append(_Deed(_quote(sentence), user, outcome="worked"))
        return deeds[-1:]
    spoken_of: list[_Deed] = []
    parts = _CLAUSE_END.split(sentence)
    for joint, clause in zip(["", *parts[1::2]], parts[::2], strict=True):
        cues = find_cues(words_of(clause))
        outcome = "unknown" if Cue.GUESS in cues or Cue.PLANNED in cues else stated_outcome(cues)
        subject, *verdict = _VERDICT.split(clause, maxsplit=1) if outcome != "unknown" else [clause]
        deed = _named(subject, user, deeds, is_judged=bool(verdict))
        if outcome != "unknown" and (deed := deed or _awaiting(cues, outcome, spoken_of, deeds)):
            deed.judge(outcome, "".join(verdict) if subject in deed.text or deed.text in subject else clause)
        if deed:
            spoken_of.append(deed)
        elif spoken_of and spoken_of[-1].outcome == "unknown" and Cue.PROCESS not in cues:
            spoken_of[-1].text = clip_words(spoken_of[-1].text + joint + clause.rstrip(".!"), _LONGEST_QUOTE)
    return spoken_of


def _named(subject: str, user: str, deeds: list[_Deed], is_judged: bool) -> _Deed | None:
    """Return the deed that the words name: an earlier one, as in "the rollback", or else a newly added one."""
    told = _as_deed(subject)
    words = words_of(told or subject)
    cues = find_cues(words)
    verb = min((cues[cue] for cue in (Cue.REMEDY, Cue.BARE_REMEDY) if cue in cues), default=None)
    if not told and (verb is None or not is_judged):
        return None
    is_check = cues.get(Cue.CHECK) == 0 and not words[0].startswith(("tr", "attempt"))
    if verb is not None and not is_check:
        objects = stems(words[verb + 1 :])
        for deed in reversed(deeds[-_RECENT:]):
            said = words_of(deed.text)
            is_same = _verb(words[verb]) in map(_verb, said) and overlap(objects, stems(said)) >= bool(objects) / 2
            if is_same and not deed.is_check and (is_judged or deed.outcome == "unknown"):
                return deed
    deeds.append(_Deed(_quote(told or subject), user, is_check))
    return deeds[-1]


def _verb(word: str) -> str:
    return _SYNONYMS.get(word[:4], word[:4])


def _awaiting(cues: dict[Cue, int], outcome: Outcome, spoken_of: list[_Deed], deeds: list[_Deed]) -> _Deed | None:
    """Find the deed for an outcome that names none. A check only looks, so a recovery is not credited to it."""
    if spoken_of and outcome == "failed":
        return spoken_of[-1]
    return next((d for d in reversed(deeds[-_RECENT:]) if d.is_check == (Cue.CLEARED in cues)), None)


def _apply_mark(message: Said, mark: Outcome, spoken_of: list[_Deed], deeds: list[_Deed]) -> None:
    """Apply an emoji's outcome. A marked message counts as a deed, unless it only says how the last one went."""
    if not spoken_of:
        text = _quote(" ".join(_plain(message.text).split()))
        if not deeds or stated_outcome(find_cues(words_of(text))) == "unknown":
            deeds.append(_Deed(text, message.user))
    deed = (spoken_of or deeds)[-1]
    deed.result = deed.result if deed.outcome == mark else None
    deed.outcome, deed.is_marked = mark, True
