"""Chooses what to read of a long text: a log's telling lines, a document's passages."""

import re
from collections.abc import Iterable

from kairo_bot.core.terms import plain_words

LONGEST_REPORT = 3000  # Only this many characters of an alert or of an episode's symptoms are searched.
LONGEST_LINE = 400
PASSAGE = 2500  # A passage has this many characters, about a page. Paragraphs matched postmortems no better.
MOST_PASSAGES = 40

_LINE = re.compile(rf"\S.{{0,{LONGEST_LINE}}}\S{{0,50}}")  # A long line is cut between words into several.
NO_DIGITS = str.maketrans("", "", "0123456789")
_TROUBLE = re.compile(
    "error|exception|fail|fatal|panic|crash|denied|refused|timeout|timed out|cannot|unable|not found|caused by"
)


def reports_trouble(line: str) -> bool:
    return bool(_TROUBLE.search(line.lower()))


def telling_lines(text: str) -> list[str]:
    """Distinct lines, those that report trouble first, up to about LONGEST_REPORT characters.

    In a longer text, lines that differ only in their digits count as one: logs repeat themselves.
    """
    lines: dict[str, str] = {}
    for line in _LINE.findall(text):
        lines.setdefault(line.translate(NO_DIGITS) if len(text) > LONGEST_REPORT else line, line)
    kept, room = [], LONGEST_REPORT
    for key in sorted(lines, key=lambda key: not reports_trouble(key)):
        if room <= 0:
            break
        kept.append(lines[key])
        room -= len(kept[-1])
    return kept


def gist(lines: Iterable[str], length: int) -> str:
    """The first `length` distinct words, which stand for the lines when they are embedded."""
    words: dict[str, None] = {}
    for line in lines:
        words.update(dict.fromkeys(plain_words(line)))
        if len(words) >= length:
            break
    return " ".join(list(words)[:length])


def passages(document: str) -> list[list[str]]:
    """The document's lines, in groups of about a page."""
    groups: list[list[str]] = []
    room = 0
    for line in _LINE.findall(document, 0, PASSAGE * MOST_PASSAGES):
        if room <= 0:
            groups.append([])
            room = PASSAGE
        groups[-1].append(line)
        room -= len(line)
    return groups
