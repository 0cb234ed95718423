"""What a postmortem says was done during the incident, and what came of it."""

from itertools import zip_longest

from kairo_bot.core.episode import Action, Outcome
from kairo_bot.extract.cues import stated_outcome
from kairo_bot.extract.fix import LONGEST_STEP, find_fix
from kairo_bot.extract.lexicon import BACK_REFERENCES, Cue
from kairo_bot.extract.roles import Role
from kairo_bot.extract.sentences import Sentence, clip_words
from kairo_bot.extract.steps import is_remedy, is_warning

_MOST_DEAD_ENDS = 5
_LONGEST_COMMENT = 11  # words; a longer timeline entry reports something new, not the last step's outcome
_BAD = ("failed", "harmful")
_DEEDS = (Cue.REMEDY, Cue.BARE_REMEDY, Cue.CHECK, Cue.DEED)
_ANALYSES = (Role.CAUSE, Role.FACTORS, Role.BACKGROUND, Role.WENT_WRONG, Role.LESSONS)


def find_actions(sentences: list[Sentence], is_fix_open: bool) -> dict[Sentence, Action]:
    """Return the actions, keyed by the sentence that each one quotes, in the document's order."""
    told = [s for s in sentences if s.is_narrative and (s.role is Role.DEAD_ENDS or not is_warning(s.words))]
    dead_ends = {s: action for s, after in zip_longest(told, told[1:]) if (action := _dead_end(s, after))}
    fix = find_fix([s for s in told if s not in dead_ends and stated_outcome(s.cues) not in _BAD])
    if is_fix_open:  # only a timeline or a stated recovery outweighs "Resolution: TBD"
        fix = [(s, quote) for s, quote in fix if s.has(Cue.FIXED, Cue.RECOVERED) or s.in_timeline]
    found = dict(list(dead_ends.items())[:_MOST_DEAD_ENDS]) | {
        s: Action(text=quote, outcome="partial" if stated_outcome(s.cues) == "partial" else "worked")
        for s, quote in fix
    }
    return {s: found[s] for s in sorted(found, key=lambda s: s.number)}


def _dead_end(sentence: Sentence, following: Sentence | None) -> Action | None:
    outcome, result = _own_outcome(sentence), None
    if outcome not in _BAD and following and is_remedy(sentence) and _comments_on(following, sentence):
        outcome, result = stated_outcome(following.cues), clip_words(following.text, LONGEST_STEP)
    if outcome not in _BAD:
        return None
    return Action(text=clip_words(sentence.text, LONGEST_STEP), outcome=outcome, result=result)


def _own_outcome(sentence: Sentence) -> Outcome:
    outcome = stated_outcome(sentence.cues)
    if sentence.role is Role.DEAD_ENDS:
        return "harmful" if outcome == "harmful" else "failed"
    if sentence.role is Role.FOLLOW_UPS or sentence.has(Cue.PLANNED):
        return "unknown"
    if sentence.has(Cue.CLEARED) and sentence.has(Cue.CHECK, Cue.GUESS):
        return outcome
    # The action must come before its outcome: "made worse by a restart loop" describes nobody's action.
    deed = min(sentence.cues.get(cue, len(sentence.words)) for cue in _DEEDS)
    verdict = max(sentence.cues.get(cue, -1) for cue in (Cue.FAILED, Cue.HARMFUL, Cue.STILL))
    is_plain = sentence.has(Cue.FAILED, Cue.HARMFUL) or "but" in sentence.words
    return outcome if deed < verdict and is_plain and not _is_analysis(sentence) else "unknown"


def _is_analysis(sentence: Sentence) -> bool:
    """Whether the sentence analyses the incident. There, a verb such as "retried" usually describes the system."""
    return sentence.role in _ANALYSES and not sentence.in_timeline and not sentence.has(Cue.DEED, Cue.CHECK)


def _comments_on(sentence: Sentence, earlier: Sentence) -> bool:
    """Whether the sentence may give the outcome of the earlier one, as "This did not help" does."""
    if sentence.has(Cue.REMEDY) or earlier.has(Cue.FIXED, Cue.RECOVERED) or _is_analysis(earlier):
        return False
    if not sentence.has(Cue.FAILED, Cue.HARMFUL):
        return sentence.block == earlier.block and sentence.in_timeline
    is_brief_entry = sentence.in_timeline and len(sentence.words) <= _LONGEST_COMMENT
    return sentence.words[0] in BACK_REFERENCES or "hindsight" in sentence.words or is_brief_entry
