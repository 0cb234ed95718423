"""Reads the lines under a title as labels and sentences."""

import re
from collections.abc import Iterator

from kairo_bot.core.structure import Roles, field_name
from kairo_bot.structure import values
from kairo_bot.structure.labels import role_of
from kairo_bot.structure.states import STATE_FIELD, STATE_OF, undecorated
from kairo_bot.structure.text import GENERIC, MAX_LINE
from kairo_bot.structure.titles import NUMBERED, without_times_and_amounts

Fields = list[tuple[str, str]]

FIELD = re.compile(r"[ *•>-]*([A-Za-z_][\w./-]{0,50}(?: [A-Za-z]+){0,2})\**(?: ?:\** | = )(.+)")
RULE_NAMES = ("alertname", "alert_name", "rulename", "rule_name", "alarm_name", "alarmname")
# These name the rule only where nothing else does: beside an `alertname`, `condition` is an ordinary label.
OTHER_RULE_NAMES = ("check", "check_name", "monitor", "rule", "alert_rule", "alarm", "trigger", "condition")

_LONGEST_VALUE = 4  # Words. A longer value is a sentence, whatever its label.
_SENTENCES = ("alert", "summary", "description", "message")
_VERSION = re.compile(r"v?\d+\.\d+\.\d+(?!\.\d)")
_LISTS = ("tags", "labels", "scope", "dimensions")
_ALONE = re.compile(r"(?:(?:by|on|from) )?(?!https?:)([\w./:-]+)")  # As an author line or a footer names the object.
_COLUMNS = re.compile(r"(?<=\S) {2,}| [|•·] ")
_PAIR = re.compile(
    r"""(?<![\w/.:?&-])([A-Za-z_][\w.-]{1,50})(?:=|:(?=[\w/]))(?!//)(?:"([^"]{1,200})"|([^\s,;{}()\[\]"]+))"""
)


def fields_and_sentences(lines: list[str], roles: Roles) -> tuple[Fields, list[str]]:
    """A field's name is empty where a value stands alone."""
    fields: Fields = []
    sentences: list[str] = []
    lists_all = any("alertname" in line for line in lines)
    for column in _columns(lines):
        field = FIELD.fullmatch(column)
        name, value = (field_name(field[1]), field[2].strip('*" ')) if field else ("", column)
        pairs, alone = pairs_in(value), _ALONE.fullmatch(column)
        if STATE_FIELD.fullmatch(name) and not lists_all and _names_a_state(value):
            continue
        if pairs and role_of(name, roles) != "plumbing" and (name in _LISTS or not _PAIR.sub("", value).strip(" ,;{}")):
            fields += pairs
        elif name and _is_a_field(name, value, lists_all, roles):
            fields.append((name, value))
        elif alone and alone[1] not in GENERIC and values.looks_like_a_value(alone[1]):
            fields.append(("", alone[1]))
        elif not (value.endswith(":") and " " not in value) and value.lower() not in STATE_OF:
            sentences.append(value if name in _SENTENCES or role_of(name, roles) == "evidence" else column)
    return fields, sentences


def pairs_in(text: str) -> Fields:
    """Such as `env:prod` and `host=web-1`, but not `redis:6379`."""
    pairs = ((field_name(name), quoted or bare) for name, quoted, bare in _PAIR.findall(text))
    return [(name, value) for name, value in pairs if not value.isdigit() or role_of(name) or f"{name}=" in text]


def is_a_label(name: str, value: str, lists_all: bool, roles: Roles) -> bool:
    """A field that holds a measurement or a time says nothing of where the failure is."""
    if role_of(name, roles):
        return True
    if lists_all:  # Here a whole number or a `6h` is a label's fixed value.
        return not (values.is_measurement(value) and re.search("[.%:]", value))
    if value.lower() in STATE_OF or _VERSION.match(value):
        return False
    if value.isdigit():
        return name.rpartition("_")[2] in NUMBERED
    return not values.is_measurement(without_times_and_amounts(value).strip() or "0")


def _columns(lines: list[str]) -> Iterator[str]:
    return (undecorated(column[:MAX_LINE]) for line in lines for column in _COLUMNS.split(line.strip(" •")))


def _is_a_field(name: str, value: str, lists_all: bool, roles: Roles) -> bool:
    role, words = role_of(name, roles), value.split()
    if role == "plumbing" or name in RULE_NAMES or name in OTHER_RULE_NAMES:
        return True
    if role == "evidence" or name in _SENTENCES:  # But `action=delete` is a label.
        return lists_all and len(words) == 1 and name not in _SENTENCES and name not in dict(roles)
    if role or lists_all or len(words) == 1:
        return len(words) <= _LONGEST_VALUE
    return len(words) < _LONGEST_VALUE and not _names_a_state(name) and not any(map(values.is_measurement, words))


def _names_a_state(text: str) -> bool:
    return any(word in STATE_OF for word in re.findall("[a-z-]+", text.lower()))
