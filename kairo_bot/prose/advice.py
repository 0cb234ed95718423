"""A step of advice: its words, with commands as code, and how it went."""

import re
from collections.abc import Sequence

from kairo_bot.core.actions import destroys_data
from kairo_bot.core.brief import Advice
from kairo_bot.core.page import Line, Section, Span, aside, bold, code, line, section
from kairo_bot.prose.words import day, one_line, results_of

_LONGEST_STEP = 300
_LONGEST_COMMAND = 1_500  # Half of a command is worse than none, so a longer one is left out.
_PROGRAMS = (
    "kubectl|helm|docker|systemctl|journalctl|redis-cli|psql|mysql|aws|gcloud|az|terraform|git|curl|sudo|rm|argocd"
    r"|flux|nomad|etcdctl|rabbitmqctl|patronictl|crictl|nodetool|kafka-[\w.-]+|pg_\w+|\./[\w./-]+"
)
# In backticks; or bare, from a known program to the end of the clause.
_COMMAND = re.compile(
    r"```\n?(.+?)\n?```|`([^`]+)`"
    rf"|(?:^|(?<=[Rr]un )|(?<=[Rr]an )|(?<=: )|(?<=with )|(?<=\$ ))((?:{_PROGRAMS}) (?:'[^']*'|\"[^\"]*\"|[^'\"])+?)"
    r"(?=$|[,.] |\.$| (?:and|then|to|on|for|so|because|after|until|which) )",
    re.DOTALL,
)


def with_code(text: str) -> list[Span | str]:
    """The text on one line, except that each command is exactly as it was written."""
    parts: list[Span | str] = []
    at = 0
    for found in _COMMAND.finditer(text, 0, 4 * _LONGEST_COMMAND):
        command = next(filter(None, found.groups()))
        is_whole = len(command) <= _LONGEST_COMMAND and found.end() < 4 * _LONGEST_COMMAND
        parts += [
            re.sub(r"\s+", " ", text[at : found.start()])[:_LONGEST_STEP],
            code(command) if is_whole else aside("(a long command)"),
        ]
        at = found.end()
    return [*parts, " " * (bool(at) and text[at : at + 1].isspace()) + one_line(text[at:], _LONGEST_STEP)]


def is_risky(advice: Advice) -> bool:
    return (advice.elsewhere or advice.is_lead) and destroys_data(advice.text)


def steps(heading: str, advice: Sequence[Advice], most: int) -> list[Section]:
    return section(heading, advice_lines(advice, most), "steps" if len(advice) > 1 else "bullets")


def advice_lines(advice: Sequence[Advice], most: int) -> list[Line]:
    lines = [_advice(each) for each in advice[:most]]
    if len(advice) > most:
        lines[-1] += line(aside(f" · {len(advice) - most} more not shown"))
    return lines


def _advice(advice: Advice) -> Line:
    ids, change = advice.incident_ids, advice.changed_since
    tried = advice.worked or advice.partial or advice.failed or advice.harmful
    return line(
        bold("⚠️ May destroy data; check that it is safe here: ") if is_risky(advice) else None,
        *with_code(advice.text),
        advice.conditions and f" (only when: {one_line(advice.conditions, 100)})",
        f" — {results_of(advice)}" if tried else None,
        f": {one_line(advice.result, 100)}" if advice.result and advice.harmful else None,
        f" ⚠️ possibly stale: changed on {day(change.at)}, {one_line(change.summary, 80)}" if change else None,
        aside(f" · {ids[0]}" + (f" +{len(ids) - 1}" if len(ids) > 1 else "")),
    )
