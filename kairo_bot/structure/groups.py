"""Takes a group's message apart."""

from collections import Counter
from itertools import pairwise, takewhile

from kairo_bot.core.structure import Roles, Structure, field_name
from kairo_bot.structure.comparing import failure_key
from kairo_bot.structure.fields import FIELD
from kairo_bot.structure.reading import structure_of
from kairo_bot.structure.states import GROUP_MARK, undecorated
from kairo_bot.structure.text import MAX_HEADLINES, MAX_LINE

MOST_LINES = 600
_RESOLVED_HEADINGS = ("resolved", "resolved:", "alerts resolved:")


def distinct_members(text: str, roles: Roles) -> dict[str, str]:
    """One member for each rule and target, by a name that tells it from the others."""
    members = {failure_key(structure_of(member, roles)): member for member in reversed(_members_of(text))}
    read = {member: structure_of(member, roles) for member in reversed(members.values())}
    rules = {structure.rule for structure in read.values()}

    def name(structure: Structure) -> str:
        stems = [{label.stem for label in other.target} for other in read.values()]
        own = {label.stem: label.exact for label in structure.target if not all(label.stem in each for each in stems)}
        return " ".join([*[structure.rule] * (len(rules) > 1 or not own), *own.values()])

    return {name(structure): member for member, structure in read.items()}


def _members_of(text: str) -> list[str]:
    """Where a group lists its firing members one after another, each of them under the group's title."""
    lines = text.split("\n", MOST_LINES)[:MOST_LINES]
    top = next((at + 1 for at, line in enumerate(lines[:MAX_HEADLINES]) if GROUP_MARK.search(line)), 0)
    if not top or "firing:1]" in lines[top - 1].lower():
        return []
    body = list(
        takewhile(lambda line: undecorated(line[:MAX_LINE]).lower() not in _RESOLVED_HEADINGS, lines[top + 1 :])
    )
    body = lines[top : top + 1] + body
    names = [field_name(field[1]) if (field := FIELD.fullmatch(line[:MAX_LINE])) else "" for line in body]
    counts = Counter(filter(None, names))
    opener = next((name for name in names if counts[name] > 1), None)
    starts = [at for at, name in enumerate(names) if name == opener]
    ends = starts if len(lines) == MOST_LINES else [*starts, len(body)]  # The last may have been cut short.
    return ["\n".join([lines[top - 1], *body[start:end]]) for start, end in pairwise(ends)]


def unlisted_members(text: str, roles: Roles) -> int:
    """How many members the title counts that were not read, and that may have another target."""
    members, mark = _members_of(text), GROUP_MARK.search(text[:MAX_LINE])
    if not (members and mark and mark[2]):
        return 0
    shared = {label.stem for label in structure_of(members[0].partition("\n")[0], roles).labels}
    is_one_target = shared.issuperset(label.stem for label in structure_of(members[0], roles).target)
    return 0 if is_one_target else max(int(mark[2]) - len(members), 0)


def names_in_group(text: str, roles: Roles) -> set[str]:
    """Every rule and target value that a group's message names. Empty for any other message."""
    whole = [text] if GROUP_MARK.search(text[:MAX_LINE]) else []
    read = [structure_of(each, roles) for each in _members_of(text) or whole]
    return {label.stem for each in read for label in each.target} | {each.rule for each in read if each.rule_is_named}
