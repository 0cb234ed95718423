"""What a person wants when they speak to Kairo under an alert."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from kairo_bot.core.alert import Message
from kairo_bot.core.episode import Outcome

Intent = Literal["resolve", "mute", "unmute", "help", "tried", "cause", "why", "how_long", "when", "what_else", "other"]

WORKING_MEMORY = timedelta(minutes=30)
_LONGEST_QUESTION = 500  # Anything longer is pasted detail.
_FEWEST_DETAIL_WORDS = 3

_HELP = r"(?:work|help|fix|chang|solv|resolv|recover)\w*"
_OUTCOMES: tuple[tuple[Outcome, str], ...] = (
    ("unknown", r"not sure|unsure|no idea|(?:still )?waiting|too (?:early|soon)|will see|let's see|might have"),
    ("harmful", r"(?:made|makes|making|got) (?:it |things )?worse"),
    (
        "failed",
        rf"(?:(?:did|does|has|is)(?:n[o']?t| not)|not|never|nothing) (?:really )?{_HELP}"
        r"|no (?:luck|change|effect|difference|joy|good|help)|still|failed$|same (?:error|thing|problem)",
    ),
    ("partial", r"helped (?:a (?:bit|little)|some\w*)|(?:partly|partially) (?:worked|helped)"),
    (
        "worked",
        r"worked|works|helped|did (?:it|the trick)|(?:fixed|solved|resolved) (?:it|this|now)|recovered"
        r"|(?:it's|is|are|we're|all) (?:fixed|resolved|good|fine|back)|back to normal",
    ),
)
_ANY_OUTCOME = "|".join(pattern for _, pattern in _OUTCOMES)
_TRIED = r"(?:(?:i|we)(?:'ve| have)? )?(?:(?:already|just|also) )?tried\b:? ?"
_INTENTS: tuple[tuple[Intent, str], ...] = (
    ("resolve", r"^(?:resolved?|capture|save)(?: (?:this|it))?\W*$|^resolved?(?::| by\b)"),
    ("unmute", r"^unmute\b"),
    ("mute", r"^(?:mute|snooze)\b"),
    ("help", r"^(?:help)?\W*$"),
    ("tried", rf"^{_TRIED}\S|^(?:(?:that|this|it|the fix) )?(?!still)(?:{_ANY_OUTCOME})\b[^?]*$"),
    ("tried", rf"^\w+(?:ed|ing) [^?]*(?:,| and| but) (?:(?:it|that) )?(?!still)(?:{_ANY_OUTCOME})\b[^?]{{0,12}}$"),
    ("cause", r"\bwhat(?:'s| was| is)? (?:the )?(?:root )?cause|\bwhose fault\b|^root cause\?"),
    ("how_long", r"\bhow long\b|\btime to (?:fix|resol)|\bmttr\b"),
    ("why", r"^why\W*$|\bwhy\b.*\b(?:match|this|that|think)|\bexplain\b"),
    ("when", r"^when\b|\bwhen (?:did|was|has)\b|\bhow (?:often|many times)\b|\b(?:happened|seen \w+) before\b"),
    ("what_else", r"\b(?:what|anything) else\b|\bother (?:fix|option|idea)|\bwhat (?:worked|fixed|next|now|should)"),
)


class Attempt(NamedTuple):
    action: str | None
    """None when the person says "that", meaning the first fix in the brief."""
    outcome: Outcome


def intent_of(text: str) -> Intent:
    if len(text) > _LONGEST_QUESTION:
        return "other"
    plain = _plain(text)
    return next((intent for intent, pattern in _INTENTS if re.search(pattern, plain, re.I)), "other")


def attempt_in(text: str) -> Attempt:
    """Read "I tried X". The attempt counts as failed unless the text gives another outcome."""
    rest = re.sub(rf"^{_TRIED}", "", _plain(text), flags=re.I)
    rest = re.split(r"[,.;] (?:what|any)", rest, maxsplit=1, flags=re.I)[0]
    outcome: Outcome = "failed"
    for candidate, pattern in _OUTCOMES:
        if found := re.search(rf"\b(?:{pattern})\b", rest, re.I):
            rest, outcome = rest[: found.start()], candidate
            break
    words = rest.split()
    while words and words[-1].strip(",.;:!-–—").lower() in (
        "",
        "and",
        "but",
        "it",
        "it's",
        "that",
        "this",
        "which",
        "we",
        "now",
        "i'm",
    ):
        words.pop()
    action = " ".join(words).strip(",.;:!")
    return Attempt(None if action.lower() in ("", "the fix") else action, outcome)


def duration_in(text: str) -> timedelta | None:
    parts = re.findall(r"(?<![\d.])(\d{1,4}(?:\.\d+)?) ?(mo|[mhdw])", text.lower())
    minutes = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60, "mo": 30 * 24 * 60}
    return timedelta(minutes=sum(float(number) * minutes[unit] for number, unit in parts)) if parts else None


def working_memory(discussion: Sequence[Message], now: datetime) -> list[str]:
    """The details given in a thread since it last fell silent for half an hour."""
    details, later = [], now
    for said in reversed(discussion):
        if later - said.at > WORKING_MEMORY:
            break
        later = said.at
        is_wordy = len(said.text.split()) >= _FEWEST_DETAIL_WORDS or not said.text.isascii()
        is_statement = said.asked or (is_wordy and not said.text.endswith("?"))
        if is_statement and intent_of(said.text) == "other":
            details.append(said.text)
    return details[::-1]


def _plain(text: str) -> str:
    return " ".join(text.replace("’", "'").split())
