"""Reads a text's rule, target and evidence, whatever the sender's layout."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kairo_bot.core.structure import Label, Roles, Structure, field_name
from kairo_bot.structure import values
from kairo_bot.structure.labels import label_of, role_of
from kairo_bot.structure.states import GROUP_MARK, STATE_FIELD, STATE_OF, undecorated, vocabulary
from kairo_bot.structure.text import GENERIC, MAX_HEADLINES, MAX_LABELS, MAX_LINE, MAX_LINES, parse_text
from kairo_bot.structure.titles import NUMBERED, without_times_and_amounts

LONGEST_TITLE = 1100  # Alertmanager cuts its own at 1,024.
LONGEST_EVIDENCE = 600
LONGEST_VALUE = 4  # Words. A longer value is a sentence, whatever its label.

_STATES = (
    "firing|fired|(?:re-)?triggered|alerting|resolved|recovered|acknowledged|alarm|alert|problem|critical"
    "|warning|warn|down|p[0-5]|sev-?[0-5]"
)
# People put emoji anywhere; monitors put them first.
_MARKED = re.compile(
    rf"\[(?:{_STATES})\b[^\]]{{0,200}}\]|^(?:#\d+|{_STATES})(?::| -) "
    r"|^(?::[a-z][a-z0-9_+-]{1,40}:|[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff])",
    re.I | re.M,
)
FIELD = re.compile(r"[ *•>-]*([A-Za-z_][\w./-]{0,50}(?: [A-Za-z]+){0,2})\**(?: ?:\** | = )(.+)")
_ALONE = re.compile(r"(?:(?:by|on|from) )?(?!https?:)([\w./:-]+)")  # As an author line or a footer names the object.
_PRODUCT = re.compile(r"^\w+ (?:alarm|alert|monitor) \| ", re.I)
_COLUMNS = re.compile(r"(?<=\S) {2,}| [|•·] ")
_PAIR = re.compile(
    r"""(?<![\w/.:?&-])([A-Za-z_][\w.-]{1,50})(?:=|:(?=[\w/]))(?!//)(?:"([^"]{1,200})"|([^\s,;{}()\[\]"]+))"""
)
_RULE_NAMES = ("alertname", "alert_name", "rulename", "rule_name", "alarm_name", "alarmname")
_OTHER_RULE_NAMES = ("check", "check_name", "monitor", "rule", "alert_rule", "alarm", "trigger", "condition", "policy")
_IDENTIFIER = re.compile(r"(?=\w*(?:[a-z\d][A-Z]\w*[a-z]|[A-Z]{2}[a-z]{2}|[A-Za-z]_[A-Z]))[A-Za-z]\w+")
_SNAKE = re.compile(r"[a-z\d]+(?:_[a-z\d]+)+")
_TOKEN = re.compile(r"""[<>]|[^\s,;{}()\[\]"'`|<>=]+""")
_BRACKETS = re.compile(r"(?:^| )\(((?:[^()]|\([^()]*\))*)\)?$")
_SENTENCE_WORDS = vocabulary("is are was were has have had keeps seems and the a an of to not")
_SMALL_WORDS = vocabulary("is are was were has have been be a an the on at for of now still again - – —")


class _Title(NamedTuple):
    head: list[str]
    tail: list[str]
    """The values in a default title's brackets: those that the group shares, but is not grouped by."""
    is_group: bool = False


@lru_cache(maxsize=256)
def structure_of(text: str, roles: Roles = (), *, by_machine: bool = False) -> Structure:
    """A caller that knows that a machine sent the text says so."""
    lines = [line[:LONGEST_TITLE] for line in text.split("\n", MAX_LINES)[:MAX_LINES] if line.strip()]
    by_machine = by_machine or is_laid_out(text)
    if not lines or not (by_machine or _opens_with_a_rule(lines[0])):
        return Structure(evidence=text[:LONGEST_EVIDENCE], has_more=len(text) > LONGEST_EVIDENCE)
    title, body = _title_and_body(lines, by_machine)
    fields, said = _fields_and_prose(body, roles)
    title, pairs = _without_pairs(title)
    fields = list(dict.fromkeys([*pairs, *fields]))
    labelled = next((value for name, value in fields if name in _RULE_NAMES), None)
    rule, is_named, rest = _rule_of(title, labelled, fields)
    fields = [(name, value) for name, value in fields if value != rule]
    lists_all = bool(labelled and len(fields) > 1) or (title.is_group and bool(title.tail))
    named = [label_of(name, value, roles) for name, value in fields if _is_a_label(name, value, bool(labelled), roles)]
    unnamed = [label for label in _unnamed(rest, title) if not _is_among(label, fields)]
    if not title.is_group:  # What is left of another title is a sentence.
        said.insert(0, " ".join(label.value for label in unnamed if not _names_something(label.value, rest.head)))
        unnamed = [label for label in unnamed if _names_something(label.value, rest.head)]
    evidence = "\n".join(dict.fromkeys(filter(None, said)))
    return Structure(
        rule,
        tuple(dict.fromkeys(named + unnamed))[:MAX_LABELS],
        evidence[:LONGEST_EVIDENCE],
        by_machine,
        is_named,
        lists_all,
        has_more=len(evidence) > LONGEST_EVIDENCE or text.count("\n") >= MAX_LINES,
    )


def quoted_alert(title: str, symptoms: tuple[str, ...]) -> str:
    """The part of an episode to read: a symptom that is a whole alert, or else all of it."""
    whole = (
        each for each in symptoms if _MARKED.search(each[:MAX_LINE].partition("\n")[0]) or title in each[:MAX_LINE]
    )
    return next(whole, None) or "\n".join([title, *symptoms])


def is_laid_out(text: str) -> bool:
    """Whether a monitor wrote it: it opens with a state or an emoji, or has two well-known labels."""
    top = text[: 2 * MAX_LINE].strip().split("\n")
    if _MARKED.search("\n".join(top[:3])):
        return True
    names = {field_name(field[1]) for line in top if (field := FIELD.fullmatch(line))}
    known = (name for name in names if name in _OTHER_RULE_NAMES or STATE_FIELD.fullmatch(name) or role_of(name))
    return "alertname" in text[: 2 * MAX_LINE] or len(set(known) - {"error", "note"}) > 1


def is_identifier(word: str) -> bool:
    """`KubePodNotReady` is, but neither `PostgreSQL` nor `Impact`."""
    return bool(_IDENTIFIER.fullmatch(word))


def _opens_with_a_rule(line: str) -> bool:
    """ "HighLatency orders-api" does; "GitLab is slow" and "TypeError in checkout" do not."""
    first, *rest = line.split()
    is_exception = first.endswith(("Error", "Exception"))
    return is_identifier(first) and not is_exception and len(rest) < 4 and _SENTENCE_WORDS.isdisjoint(rest)


def _title_and_body(lines: list[str], by_machine: bool) -> tuple[_Title, list[str]]:
    for at, line in enumerate(lines[:MAX_HEADLINES]):
        if (mark := GROUP_MARK.search(line)) and (title := undecorated(line[mark.end() :])):
            before = [token for token in _TOKEN.findall(line[: mark.start()]) if values.environments_in(token)]
            brackets = _BRACKETS.search(title)
            head, tail = (title[: brackets.start()], brackets[1]) if brackets else (title, "")
            return _Title([*head.split(), *before], tail.split(), is_group=True), lines[at + 1 :]
    title = parse_text("\n".join(lines[: 3 * MAX_HEADLINES])).title if by_machine else lines[0]
    body = [line for line in lines if title not in undecorated(line)]
    # The words around the state may be gone from the title, so that its line was not found.
    body = body[len(body) == len(lines) :]
    title, *columns = _PRODUCT.sub("", title).split(" | ")
    tokens = [token for token in _TOKEN.findall(title.replace("=", ":")) if not values.is_severity(token)]
    return _Title(tokens, []), columns + body


def _fields_and_prose(lines: list[str], roles: Roles) -> tuple[list[tuple[str, str]], list[str]]:
    fields: list[tuple[str, str]] = []
    said: list[str] = []
    lists_all = any("alertname" in line for line in lines)
    for column in (undecorated(each[:MAX_LINE]) for line in lines for each in _COLUMNS.split(line.strip(" •"))):
        field = FIELD.fullmatch(column)
        name, value = (field_name(field[1]), field[2].strip('*" ')) if field else ("", column)
        role, pairs = role_of(name, roles), _pairs_in(value)
        if role == "plumbing" or (STATE_FIELD.fullmatch(name) and _is_a_state(value)):
            fields += [(name, value)] * (role == "plumbing")
        elif pairs and (name in ("tags", "labels", "scope", "dimensions") or not _PAIR.sub("", value).strip(" ,;{}")):
            fields += pairs
        elif name in _RULE_NAMES + _OTHER_RULE_NAMES or (
            name
            and role != "evidence"
            and name != "alert"
            and len(value.split()) <= (LONGEST_VALUE if role or lists_all else 1)
        ):
            fields.append((name, value))
        elif (alone := _ALONE.fullmatch(column)) and alone[1] not in GENERIC and _names_something(alone[1], []):
            fields.append(("", alone[1]))
        elif not (value.endswith(":") and " " not in value) and value.lower() not in STATE_OF:
            said.append(value if role == "evidence" or name == "alert" else column)
    return fields, said


def _without_pairs(title: _Title) -> tuple[_Title, list[tuple[str, str]]]:
    """Such as Datadog's `on host:web-1`. In a default title, a colon is part of a value."""
    pairs = {token: found for token in title.head if (found := _pairs_in(token))}
    pairs = {token: found for token, found in pairs.items() if not title.is_group or "=" in token}
    head = [token for token in title.head if token not in pairs]
    return title._replace(head=head), [pair for found in pairs.values() for pair in found]


def _pairs_in(text: str) -> list[tuple[str, str]]:
    pairs = ((field_name(name), quoted or bare) for name, quoted, bare in _PAIR.findall(text))
    return [(name, value) for name, value in pairs if not value.isdigit() or role_of(name) or f"{name}=" in text]


def _rule_of(title: _Title, labelled: str | None, fields: list[tuple[str, str]]) -> tuple[str, bool, _Title]:
    """The rule, whether it is named for certain, and the rest of the title."""
    head, tail = [token.strip(":") for token in title.head], title.tail
    openers = [*head[:1] * _SENTENCE_WORDS.isdisjoint(head[1:2]), *tail[:1]]
    identifiers = (token for token in [*openers, *head[1:] * title.is_group] if is_identifier(token))
    named = (
        labelled
        or next(identifiers, None)
        or next((value for wanted in _OTHER_RULE_NAMES for name, value in fields if name == wanted), None)
        or next((token for token in openers if title.is_group and _SNAKE.fullmatch(token)), None)
    )
    if named:
        words = named.split()
        return named, True, _Title(_without(head, words), tail if words[0] in head else _without(tail, words))
    if tail and (not head or (len(head) == 1 and head[0].islower() and tail[0].istitle())):
        words = tail[: next((n for n, word in enumerate(tail) if n and values.looks_like_a_value(word)), len(tail))]
        words = [word for word in words if not values.is_severity(word)] or tail[:1]
        return " ".join(words), False, _Title(head, _without(tail, words))
    if len(head) == 1 and "-" in head[0] and not title.is_group:  # An alarm's name, such as `prod-orders-cpu-high`.
        words = [word for word in head[0].split("-") if word and not values.environments_in(word, prose=True)]
        return (
            " ".join(words) or head[0],
            False,
            _Title([word for word in head[0].split("-") if word and word not in words], []),
        )
    head = without_times_and_amounts(" ".join(head)).split()
    words = [token for token in head if not _names_something(token, head) and _is_a_word(token)]
    words = head[:1] if not words or (title.is_group and head[0].islower() and "-" in head[0]) else words
    rest = [token for token in head if token not in words and _names_something(token, head)]
    return " ".join(words) or "untitled", False, _Title(rest, tail)


def _unnamed(rest: _Title, title: _Title) -> Iterator[Label]:
    """A default title lists its values by their names' order, so in titles of one shape a position is a name."""
    head = [
        token
        for token in rest.head
        if token and (_is_a_word(token) or _names_something(token, title.head) or (title.is_group and token.isdigit()))
    ]
    yield from (label_of("", token.strip(".:!")) for token in head)
    shape = f"{len(rest.tail)} {' '.join(map(values.stem_of, head))}"
    for position, token in enumerate(rest.tail):
        yield label_of("", token)._replace(name=f"#{position} of {shape}")


def _is_a_word(token: str) -> bool:
    return not (
        token.lower() in _SMALL_WORDS
        or token[0] == "@"
        or values.is_measurement(token)
        or values.is_severity(token)
        or not token.strip(".:!*#&+")
    )


def _names_something(token: str, among: list[str]) -> bool:
    """A host, a path or an environment does, and so does the number in "shard 3" or "HTTP 503"."""
    if token.isdigit():
        return any(word.lower() in NUMBERED and after == token for word, after in pairwise(among)) or len(token) == 12
    return values.looks_like_a_value(token) and not values.is_measurement(token) and token[0] != "@"


def _is_a_label(name: str, value: str, in_a_full_list: bool, roles: Roles) -> bool:
    """A field that holds a measurement or a time says nothing of where the failure is."""
    if role_of(name, roles):
        return True
    if in_a_full_list:
        return not values.is_measurement(value) or value.isalnum()
    if value.isdigit():
        return name.rpartition("_")[2] in NUMBERED
    return not values.is_measurement(without_times_and_amounts(value).strip() or "0")


def _is_among(label: Label, fields: list[tuple[str, str]]) -> bool:
    return any(label.value == value or label.value in value.split() for _, value in fields)


def _is_a_state(value: str) -> bool:
    return any(word in STATE_OF for word in re.findall("[a-z-]+", value.lower()))


def _without(tokens: list[str], words: list[str]) -> list[str]:
    """Less the first run of these words."""
    starts = (at for at in range(len(tokens)) if tokens[at : at + len(words)] == words)
    at = next(starts, None)
    return tokens if at is None else tokens[:at] + tokens[at + len(words) :]
