"""Read one postmortem file as one episode, with an id that stays the same when its folder moves."""

import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from kairo_bot.core.episode import Episode, derived_id
from kairo_bot.core.errors import InvalidInput
from kairo_bot.core.model import MAX_TEXT
from kairo_bot.extract.dates import find_days
from kairo_bot.extract.markup import without_comments
from kairo_bot.extract.postmortem import read_postmortem
from kairo_bot.importing.cells import is_empty
from kairo_bot.importing.columns import assign
from kairo_bot.importing.privacy import is_left_out

_EXTENSIONS = re.compile(r"(?:\.[A-Za-z][A-Za-z\d]{0,8}){1,3}$")
_NUMBERED = re.compile(r"\d{4}\D|\d{8}|[A-Z]-\d")
_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n(.*?)^(?:\1|\.\.\.)", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(r"""(?m)^[ \t]*+["']?(\w[\w -]*+)["']?[:=]((?:[ \t]*+\n(?:[ \t]*+- |[ \t]++(?!.*:)))?.*)""")
_CODE = re.compile(
    r"(?i)\.(?:py|rb|go|rs|java|kt|c|h|cpp|cs|php|pl|lua|[jt]sx?|[mc]js|sh|bash|zsh|ps1|bat|sql|tf|tfvars|hcl"
    r"|toml|ini|cfg|conf|env|lock|properties|gradle|mk)"
)
_HASH_AFTER_OWN_ID = 6  # characters; enough to tell apart incidents that claim the same id


def read_document(text: str, path: Path, column_map: Mapping[str, str]) -> list[Episode]:
    """Return the document's episode, or an empty list if it is private and the map says to skip private ones."""
    if len(text) > MAX_TEXT:
        raise InvalidInput(f"its text is longer than the limit of {MAX_TEXT:,} characters")
    matter = _front_matter(text)
    columns = assign(matter, column_map)
    if is_left_out(matter, columns):
        return []
    name = _EXTENSIONS.sub("", path.name)
    if name.lower() in ("index", "readme", "postmortem") and _NUMBERED.search(path.parent.name):
        name = path.parent.name  # one folder for each incident
    episode = read_postmortem(unicodedata.normalize("NFC", text), name)
    if (_CODE.fullmatch(path.suffix) or text.startswith("#!")) and not (episode.started_at and episode.root_cause):
        raise InvalidInput("not a postmortem: it is code or configuration")
    for label in columns.get("private_to", ()):
        if not is_empty(matter[label]):
            episode = episode.revised(private_to=matter[label])
    own_id = episode.incident_id
    # Many folders are called "incidents", so the id also uses the incident's day if the names hold no date.
    day = str(episode.started_at.date()) if episode.started_at and not any(find_days(place_of(path))) else ""
    incident_id = (derived_id if own_id == "PM" else numbered_id)(own_id, place_of(path), day)
    return [episode.model_copy(update={"incident_id": incident_id, "source": source_of(path)})]


def _front_matter(text: str) -> dict[str, str]:
    """Read front matter by pattern, so that a YAML or TOML syntax error cannot make a private page public."""
    matter = _FRONT_MATTER.match(without_comments(text))
    entries = _ENTRY.findall(matter[2]) if matter else []
    return {name: value.strip(" \t\n").partition(" #")[0].strip(" \"'[]-") for name, value in entries}


def numbered_id(own_id: str, *parts: str) -> str:
    return derived_id(own_id, *parts)[: len(own_id) + 1 + _HASH_AFTER_OWN_ID]


def place_of(path: Path) -> str:
    """Return "folder/file". A repository's top folder is left out, because each clone may name it differently."""
    folder = "" if os.path.lexists(path.parent / ".git") else path.parent.name
    return unicodedata.normalize("NFC", f"{folder}/{path.name}")


def source_of(path: Path) -> str:
    return str(path).encode(errors="replace").decode()
