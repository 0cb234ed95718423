"""Whether a sentence tells of something that a responder did.

The same verbs tell of the change that broke things, of what the system did by itself and of work still to
do, so each of those has to be told apart from a step.
"""

import re

from kairo_bot.core.terms import word_set
from kairo_bot.extract.cues import find_cues, words_of
from kairo_bot.extract.lexicon import Cue
from kairo_bot.extract.roles import Role
from kairo_bot.extract.sentences import Sentence

_TERSE = 3  # words; a subject this short may be passive with no "was", as in "Bad deploy reverted"
_PASSIVE = word_set("is are was were be been being got")
_ARTICLES = word_set("a an the")
_RELATIVE = word_set("that which who")
_TURN = re.compile(r"; |\b(?:but|however|which only)\b|, (?=[^,]{0,60} again\b)")
_NEWS = (Cue.TROUBLE, Cue.FAULT, Cue.STILL, Cue.FOUND)
_OF_DEEDS = (Role.NONE, Role.SUMMARY, Role.RESPONSE, Role.REMEDIATION, Role.CAUSE_AND_FIX)


def is_step(sentence: Sentence) -> bool:
    """Whether somebody did something here that could have been the fix."""
    if not is_remedy(sentence) or is_plan(sentence) or _explains(sentence) or sentence.text.endswith(":"):
        return False
    if sentence.has(Cue.FIXED):
        return True
    if sentence.is_trigger or _turns_bad(sentence):
        return False
    if sentence.role is Role.FIX:
        return True
    if sentence.has(Cue.CAUSE, Cue.PROCESS) or _is_event(sentence):
        return False
    if sentence.has(Cue.DEED):
        return True
    if not sentence.has(Cue.REMEDY):  # "restart" is a noun in "errors since the restart"
        return not sentence.has(Cue.BECAUSE, *_NEWS)
    return not sentence.has(Cue.OMISSION, Cue.FAULT) or (sentence.in_timeline and "without" not in sentence.words)


def is_remedy(sentence: Sentence) -> bool:
    """Whether it has the verb of a step. Timelines and lists of steps are often in the present tense."""
    if sentence.has(Cue.REMEDY):
        return True
    if sentence.in_timeline or sentence.has(Cue.FIXED):
        return sentence.has(Cue.BARE_REMEDY, Cue.DEED)
    if sentence.role is Role.FIX:
        return sentence.has(Cue.DEED) or sentence.cues.get(Cue.BARE_REMEDY) == 0
    is_in_place = sentence.has(Cue.RECOVERED) or (sentence.role in _OF_DEEDS and sentence.rank > 0)
    return sentence.has(Cue.DEED) and is_in_place


def is_plan(sentence: Sentence) -> bool:
    return sentence.has(Cue.PLANNED) and not sentence.has(Cue.DEED)


def is_warning(words: list[str]) -> bool:
    """Whether the words warn against a step instead of reporting one, as in "Do not restart the nodes"."""
    opening = words[1:] if words[:1] == ["please"] else words
    return opening[:2] == ["do", "not"] or opening[:1] in (["never"], ["avoid"])


def is_order(sentence: Sentence) -> bool:
    """Whether it reads as work still to do, such as "Add an alert"."""
    return is_plan(sentence) or sentence.cues.get(Cue.BARE_REMEDY) == 0


def _is_event(sentence: Sentence) -> bool:
    """Whether the verb's subject is something other than a responder, as in "The job deleted the image"."""
    words, verb = sentence.words, sentence.cues.get(Cue.REMEDY, 0)
    if not verb or words[verb].endswith("ing") or sentence.has(Cue.DEED, Cue.RECOVERED):
        return False
    subject = words[max(0, verb - 5) : verb]
    if _RELATIVE.intersection(subject[-2:]):  # "a host that was shut down"
        return True
    is_active = _PASSIVE.isdisjoint(subject[-_TERSE:]) and words[verb + 1 : verb + 2] not in ([], ["by"])
    return (
        is_active
        and words[verb].endswith("ed")
        and (subject[-1] in ("has", "had") or not _ARTICLES.isdisjoint(subject))
    )


def _explains(sentence: Sentence) -> bool:
    """Whether the sentence explains the trouble, as a "Resolution" often does first: "We found a lowered limit"."""
    if sentence.has(Cue.FIXED, Cue.RECOVERED, Cue.DEED):
        return False
    if sentence.has(Cue.CAUSE, Cue.FOUND):
        return True
    # Trouble named before an active verb makes the sentence a report: "errors began after the pod restarted".
    verb = sentence.cues.get(Cue.REMEDY, sentence.cues.get(Cue.BARE_REMEDY, 0))
    is_passive = not _PASSIVE.isdisjoint(sentence.words[max(0, verb - 2) : verb])
    return verb > _TERSE and not is_passive and any(sentence.cues.get(cue, verb) < verb for cue in _NEWS)


def _turns_bad(sentence: Sentence) -> bool:
    """Whether the sentence goes on to report more trouble, as in "We added pods, but they filled up too"."""
    turn = _TURN.search(sentence.text)
    if not turn or sentence.has(Cue.RECOVERED):
        return False
    rest = find_cues(words_of(sentence.text[turn.start() :]))
    return not rest.keys().isdisjoint((Cue.OMISSION, *_NEWS))
