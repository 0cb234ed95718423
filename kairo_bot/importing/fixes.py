"""What a table's "Fix" or "Resolution" cell holds, which is not always a fix."""

from kairo_bot.core.episode import Outcome
from kairo_bot.core.terms import word_set
from kairo_bot.extract.cues import find_cues, stated_outcome, words_of
from kairo_bot.extract.lexicon import Cue
from kairo_bot.extract.sentences import is_placeholder
from kairo_bot.extract.steps import is_warning

# A cell made only of these words says how a ticket was closed, not what fixed the incident.
_CLOSED_AS = word_set("""
    done fixed fix resolved unresolved solved closed duplicate declined rejected complete completed incomplete
    cancelled canceled known error will not do can reproduce reproducible a an bug issue problem yes no works
    working as designed intended expected by design for me with workaround work around permanently remotely
    invalid obsolete abandoned deferred later moved out of scope false alarm positive action needed required
    answered timed mitigated open wontfix worksforme information provided ;""")
_DEEDS = (Cue.REMEDY, Cue.BARE_REMEDY, Cue.CHECK)


def fixes_of(items: list[str]) -> list[tuple[str, Outcome]]:
    """Return the cell's steps with their outcomes. A step counts as having worked unless the cell says otherwise."""
    fixes: list[tuple[str, Outcome]] = []
    for item in items:
        words = words_of(item)
        if (words and _CLOSED_AS.issuperset(words)) or is_placeholder(item) or is_warning(words):
            continue
        outcome = _outcome(words)
        if fixes and outcome != "worked" and find_cues(words).keys().isdisjoint((*_DEEDS, Cue.DEED)):
            item = f"{fixes.pop()[0]}; {item}"  # "Restarted; no effect"
        fixes.append((item, outcome))
    return fixes


def _outcome(words: list[str]) -> Outcome:
    cues = find_cues(words)
    verdict = max(cues.get(cue, -1) for cue in (Cue.FAILED, Cue.HARMFUL, Cue.PARTIAL))
    if verdict < 0 or words[verdict] == "partial" or {"because", "after", "since"} & set(words[:verdict]):
        return "worked"  # "Added a partial index", "Rolled back because errors persisted"
    if Cue.REMEDY in find_cues(words[verdict + 1 :]):
        return "worked"  # "A restart did not help, so we rolled back"
    return stated_outcome(cues)
