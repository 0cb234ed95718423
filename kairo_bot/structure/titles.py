"""Reduce a title to the words that stay the same while an alert repeats and changes state."""

import hashlib
import re
from collections.abc import Iterable

from kairo_bot.core.terms import word_set
from kairo_bot.structure.states import STATE_OF

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|ober|ember)?"
_UNIT = "%|[nµum]?s|[bmhdwkx]|(?:sec|second|min|minute|hr|hour|day|week)s?|[kmgt]i?b|[kmg]bps|[rq]ps|°[cf]"
_TIMES_AND_AMOUNTS = re.compile(
    r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d[\d:.]{0,13}(?:z|[+-][\d:]{4,5}| utc)?)?"
    r"|(?<![\w.-])(?:"
    r"\d\d?:\d\d[\d:.]{0,13}(?: ?[ap]m)?(?: (?:utc|gmt|cet|[a-z]{1,2}[sd]t))?"
    r"|\d{1,4}/\d\d?/\d{2,4}|\d{4}\.\d\d\.\d\d"
    rf"|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?:{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {_MONTH})"
    rf"|(?:\d[\d,]{{0,15}}(?:\.\d{{1,20}})? ?(?:{_UNIT})){{1,4}}(?:/s)?"
    r"|\d{1,9}(?:st|nd|rd|th)|x\d{1,9}"
    r")(?![\w-])",
    re.I,
)
_MENTION = re.compile(r"@(?<!\w@)[\w.-]+")
_TOKEN = re.compile(r"\w+(?:[-./]\w+|(?<=\d):\d+|:\d{4,5}\b)*")
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:/\d+|e-?\d+)?")
_NAME = re.compile(r"[a-z][^\d]*\d.*")
# After these words a number names something; anywhere else it is a measurement.
NUMBERED = word_set(
    "host node server worker shard partition broker replica instance pod vm rack zone region cluster cell db "
    "database disk gpu port vlan switch tenant customer store site line unit sensor account http code error "
    "status errno"
)
_MEASURED = word_set("is at of to above below over under than value count total depth lag size length rate")
_FILLER = frozenset(STATE_OF) | word_set(
    "a an the is are was were has have been be now still again back went of on in at for from to by with "
    "after since ago and this alerts incident issue priority severity needs attention "
    "fwd fw reminder repeat repeated escalation "
    "new updated automatically service p0 p1 p2 p3 p4 p5 sev0 sev1 sev2 sev3 sev4"
)
_REASON = re.compile(
    r" (?:is|are|went|back) (?:now |back |still )?(?:up|down|online|offline)\b(?P<where> (?:on|in|at) \S+)?"
    r"|\breason:|\bit was down\b|\bdue to having\b|\bafter passing\b"
)
_NO_SUBJECT = word_set("monitor host check site website server node instance target endpoint your")
_DEFAULT_GROUP_MARK = re.compile(r"\[(?:firing: ?\d|resolved)", re.I)
_SHARED_LABELS = re.compile(r" \((?!instance )(?:[^()]|\([^()]*\))*\)?$")  # a long line is cut short


def stable_words(text: str, *, of_labels: bool = False) -> list[str]:
    """Without states, times and measurements. In a list of labels, a number at the end is a label."""
    text = _MENTION.sub(" ", text.lower())
    tokens = _TOKEN.findall(without_times_and_amounts(text))
    words = []
    for position, (before, token) in enumerate(zip(["", *tokens], tokens, strict=False), 1):
        label = of_labels and position == len(tokens) and before not in _MEASURED
        names_something = token.isdigit() and (before in NUMBERED or label)
        if names_something or (token not in _FILLER and not _NUMBER.fullmatch(token)):
            words.append(token)
    return words


def without_times_and_amounts(text: str) -> str:
    return _TIMES_AND_AMOUNTS.sub(" ", text) if any(map(str.isdigit, text)) else text


def subject_words(title: str, *, grouped: bool = False) -> list[str]:
    """What is failing and where, without the reason, which differs from one check to the next."""
    if grouped:
        return stable_words(without_shared_labels(title), of_labels=True)
    words = stable_words(title)
    if checked := checked_thing(title):
        return checked + [word for word in words if word not in checked and is_name(word)]
    return words


def checked_thing(title: str) -> list[str] | None:
    """The subject of a title such as "Shop is down: timeout"."""
    reason = _REASON.search(title := title.lower())
    subject = stable_words(title[: reason.start()] + (reason["where"] or "")) if reason else []
    return None if _NO_SUBJECT.issuperset(subject) else subject


def has_default_group_mark(headline: str) -> bool:
    """A bare `[FIRING]` is a custom template's, whose parentheses may hold the host."""
    return bool(_DEFAULT_GROUP_MARK.search(headline))


def without_shared_labels(title: str) -> str:
    """A group's title ends with the labels that its members share, which change as it grows."""
    return _SHARED_LABELS.sub("", title)


def is_name(word: str) -> bool:
    """Whether a word looks like a host's name, such as `web-1` or `db02.example.com`."""
    return bool(_NAME.fullmatch(word))


def signature_of(title: str, places: Iterable[str] = (), *, grouped: bool = False) -> str:
    words = subject_words(title, grouped=grouped) or [title.lower()]
    return short_hash(" ".join(words + sorted({place.lower() for place in places}.difference(words))))


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=10).hexdigest()
