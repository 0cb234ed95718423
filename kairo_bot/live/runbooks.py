"""Markdown runbooks in a folder or a Git checkout."""

import hashlib
import re
import subprocess
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from kairo_bot.core.episode import Episode, derived_id
from kairo_bot.core.errors import Unavailable
from kairo_bot.core.structure import Structure
from kairo_bot.core.terms import terms_of
from kairo_bot.importing import find_files
from kairo_bot.importing.content import decode
from kairo_bot.structure.comparing import family_key, rule_key
from kairo_bot.structure.evidence import words_of
from kairo_bot.structure.rules import is_identifier

LONGEST = 200_000  # Bytes that are read of each.

Stamp = tuple[int, int]


class Runbook(NamedTuple):
    path: str
    title: str
    version: str
    changed_at: datetime
    names: tuple[str, ...]
    """Its file's name, its title, and each heading that is a rule's name."""


def scan(folder: Path) -> dict[str, Stamp]:
    """Each runbook's path, with what shows that it has changed."""
    if not folder.is_dir():
        raise Unavailable("the folder is missing")
    files = (file for file in find_files([folder]) if file.suffix.lower() in (".md", ".markdown") and file.is_file())
    return {file.relative_to(folder).as_posix(): (file.stat().st_mtime_ns, file.stat().st_size) for file in files}


def commits(folder: Path) -> dict[str, tuple[str, datetime]]:
    """The latest commit of each file that has not been edited since. Empty outside a checkout."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *arguments, "--name-only", "--relative", "."]
        return subprocess.run(
            command, capture_output=True, timeout=20, check=True, encoding="utf-8", errors="replace"
        ).stdout

    try:
        log, edited = git("log", "--format=%x01%h %ct"), set(git("diff", "HEAD").splitlines())
    except (OSError, subprocess.SubprocessError):
        return {}
    found: dict[str, tuple[str, datetime]] = {}
    for entry in log.split("\x01")[1:]:
        head, *paths = entry.splitlines()
        commit, seconds = head.split()
        for path in set(paths) - edited:
            found.setdefault(path, (commit, datetime.fromtimestamp(int(seconds), UTC)))
    return found


def read(folder: Path, path: str) -> tuple[Runbook, Episode]:
    """A runbook, and the same as recall takes it."""
    file = folder / path
    with file.open("rb") as stream:
        content = stream.read(LONGEST)
    text = decode(content)
    heading = re.search(r"(?m)^(?:# +|title: +)(\S.*)", text)
    name = file.stem.replace("-", " ").replace("_", " ")
    episode = Episode(
        incident_id=derived_id("R", path), title=heading[1] if heading else name, symptoms=(name,), full_text=text
    )
    changed_at = datetime.fromtimestamp(file.stat().st_mtime, UTC)
    sections = (each for each in re.findall(r"(?m)^#{1,3} +`?(\w+)`?[ \r]*$", text) if is_identifier(each))
    names = tuple(dict.fromkeys([file.stem, episode.title, *sections]))
    return Runbook(path, episode.title, hashlib.sha256(content).hexdigest()[:7], changed_at, names), episode


def by_rule(books: Iterable[Runbook]) -> dict[str, list[Runbook]]:
    found: dict[str, list[Runbook]] = {}
    for book in books:
        for key in set(map(rule_key, book.names)):
            found.setdefault(key, []).append(book)
    return found


def pick(books: list[Runbook], alert: Structure) -> Runbook | None:
    """Of several for one rule: the one whose path the alert names, or else the only file that is named for it."""
    said = words_of(" ".join([alert.evidence, *(label.value for label in alert.target)]))

    def fit(book: Runbook) -> tuple[int, bool]:
        is_its_file = family_key(book.names[0]) == family_key(alert.rule)
        return len(said.intersection(terms_of(book.path).words)), is_its_file

    best, *others = sorted(books, key=fit, reverse=True)
    return None if others and fit(others[0]) == fit(best) else best


def is_for_a_sibling(book: Runbook, rule: str) -> bool:
    """Whether it is named for another rule, or for this one's words with another in place of one of them."""
    ours, theirs = (set(terms_of(name).words) for name in (rule, book.names[0]))
    is_alike = 2 * len(ours & theirs) >= len(ours) and bool(ours - theirs and theirs - ours)
    return is_alike or any(map(is_identifier, book.names))
