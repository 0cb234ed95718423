"""Finds the rule in a title, and the values that stand beside it."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from kairo_bot.core.structure import Label
from kairo_bot.core.terms import word_set
from kairo_bot.structure import values
from kairo_bot.structure.fields import OTHER_RULE_NAMES, RULE_NAMES, Fields
from kairo_bot.structure.labels import label_of
from kairo_bot.structure.titles import NUMBERED, without_times_and_amounts

SENTENCE_WORDS = word_set("is are was were has have had keeps seems and the a an of to not")

SMALL_WORDS = word_set("is are was were has have been be a an the on at for of now still again - – —")
_IDENTIFIER = re.compile(r"(?=\w*(?:[a-z\d][A-Z]\w*[a-z]|[A-Z]{2}[a-z]{2}|[A-Za-z]_[A-Z]))[A-Za-z]\w+")
_WINDOW = re.compile(r"\d+[mhdw]")
_SNAKE = re.compile(r"[a-z\d]+(?:_[a-z\d]+)+")


class Title(NamedTuple):
    head: list[str]
    tail: list[str]
    """The values in a default title's brackets: those that the group shares, but is not grouped by."""
    is_group: bool = False


class Split(NamedTuple):
    rule: str
    is_named: bool
    rest: Title


def is_identifier(word: str) -> bool:
    """`KubePodNotReady` is, but neither `PostgreSQL` nor `Impact`."""
    return len(word) <= 200 and bool(_IDENTIFIER.fullmatch(word))


def split_title(title: Title, fields: Fields) -> Split:
    """In a default title the rule comes first, or first in the brackets if the group is not by rule."""
    head, tail = [token.strip(":") for token in title.head if token.strip(":")], title.tail
    if rule := _named_rule(title._replace(head=head), fields):
        words = rule.split()
        rest = _without(head, words)
        return Split(rule, True, title._replace(head=rest, tail=_without(tail, words) if rest == head else tail))
    if tail and (not head or (len(head) == 1 and head[0].islower() and tail[0].istitle())):
        words = [tail[0], *takewhile(lambda word: is_a_word(word) and not values.looks_like_a_value(word), tail[1:])]
        return Split(" ".join(words), False, title._replace(head=head, tail=tail[len(words) :]))
    if title.is_group and head and head[0].islower() and "-" in head[0] and SENTENCE_WORDS.isdisjoint(head):
        return Split(head[0], False, title._replace(head=head[1:]))
    if len(head) == 1 and not title.is_group:  # An alarm's name, such as `prod-orders-cpu-high`.
        head = [piece for piece in head[0].split("-") if piece]
        words = [piece for piece in head if not values.environments_in(piece, prose=True)]
    else:
        windows = [token for token in head if tail and _WINDOW.fullmatch(token)]  # As in "Certificate Expiry 14d".
        head = without_times_and_amounts(" ".join(head)).split()
        words = [token for token in head if is_a_word(token) and not names_something(token, head)] + windows
    words = words or head[:1]
    rest = [token for token in head if token not in words and names_something(token, head)]
    return Split(" ".join(words) or "untitled", False, title._replace(head=rest))


def values_beside(rest: Title, whole: Title) -> Iterator[Label]:
    """A default title lists its values by their names' order, so in titles of one shape a position is a name."""
    head = [
        token.strip(".:!")
        for token in rest.head
        if is_a_word(token) or names_something(token, whole.head) or (rest.is_group and token.isdigit())
    ]
    yield from (label_of("", token) for token in head)
    shape = f"{len(rest.tail)} {' '.join(map(values.stem_of, head))}"
    for position, token in enumerate(rest.tail):
        yield label_of("", token)._replace(name=f"#{position} of {shape}")


def is_a_word(token: str) -> bool:
    is_noise = token.lower() in SMALL_WORDS or token[0] == "@" or not token.strip(".:!*#&+")
    return not (is_noise or values.is_measurement(token) or values.is_severity(token))


def names_something(token: str, among: list[str]) -> bool:
    """A host, a path or an environment does. So does an AWS account, and the number in "shard 3" or "HTTP 503"."""
    if token.isdigit():
        return len(token) == 12 or any(word.lower() in NUMBERED and after == token for word, after in pairwise(among))
    return values.looks_like_a_value(token) and not values.is_measurement(token) and token[0] != "@"


def _named_rule(title: Title, fields: Fields) -> str | None:
    def field(names: tuple[str, ...]) -> str | None:
        return next((value for wanted in names for name, value in fields if name == wanted), None)

    head = title.head
    openers = head[:1] if SENTENCE_WORDS.isdisjoint(head[1:2]) else []
    is_sentence = len(head) > 1 and head[0][0].isupper() and not values.looks_like_a_value(head[0])
    others = [] if is_sentence or not title.is_group else [*title.tail[:1], *head[1:]]
    snakes = (token for token in [*openers, *others[:1]] if title.is_group and _SNAKE.fullmatch(token))
    identifier = next(filter(is_identifier, [*openers, *others]), None)
    return field(RULE_NAMES) or identifier or field(OTHER_RULE_NAMES) or next(snakes, None)


def _without(tokens: list[str], words: list[str]) -> list[str]:
    """Less the first run of these words."""
    at = next((at for at in range(len(tokens)) if tokens[at : at + len(words)] == words), None)
    return tokens if at is None else tokens[:at] + tokens[at + len(words) :]
