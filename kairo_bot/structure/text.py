"""Finds the title, the state and the labels at the top of any sender's text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kairo_bot.core.terms import word_set
from kairo_bot.structure.states import GROUP_MARK, Claim, split_state, undecorated
from kairo_bot.structure.titles import stable_words

# The title, state and labels come from the top of a text, so that reading them takes bounded time.
MAX_LINES = 60
MAX_LINE = 400
MAX_HEADLINES = 8
MAX_LABELS = 50

HOST_LABELS = ("host", "hostname", "host_name", "instance", "node", "server", "device", "resource", "entity", "pod")
PLACE_LABELS = ("cluster", "namespace", "environment", "env", "region", "service", "project", "dag", "task")
_TITLE_LABEL = re.compile(
    r"(?:alert|alarm|problem|monitor|check|rule|trigger|condition|policy)(?:_?(?:name|rule))?"
    r"|title|subject|summary|name|message|description"
)
_DETAIL_LABEL = re.compile(
    r"(?:\w+[ _])?(?:severity|priority|urgency|level|status|state|time|date|started|duration|value|host|"
    r"hostname|instance|node|service|env|environment|cluster|namespace|region|source|team|tags|type|id|url|"
    r"runbook|assigned|assignee|owner|by)(?: \(.*\))?"
)
_FAILED = word_set("error errors exception failed failure failing")
GENERIC = _FAILED | word_set(
    "new notification notifications event events message empty-message monitor alarms detected received "
    "raised created started update updated details heads please look you got there one high low medium info "
    "major minor urgent status state changed change prometheus alertmanager grafana uptime kuma robusta k8s "
    "description additional information summary output context "
    "kubernetes production prod system following labels annotations job task dag check health service host"
)

_LABEL = re.compile(r"([A-Za-z][\w .()/-]{0,30}?)(?: ?: | ?= ?)(.+)")
_TAG = re.compile(r"(?<![\w/.:-])([a-z][\w.-]{0,30})[:=](\w[\w./:-]*)")
_COLUMNS = re.compile(r"\s{2,}| [|•·] ")
_HOST_IN_PROSE = re.compile(r"\b(?:on|host|instance|node|server) ([a-z][a-z_.-]{1,60}\d[\w-]*(?:\.[\w-]+)*)")
_BANNER = re.compile(
    r"(?:[a-z]+ ){0,4}(?:(?:alert|notification|message)s? from(?: [a-z]+){1,3}|notification|"
    r"(?:monitoring|production|prod|staging) alerts?)[.:!]?",
    re.I,
)
_SERIAL_NUMBER = re.compile(r"^(?:(?:alert|incident|problem) )?(?:#\d[\w.]*|p-\d+)(?::? |$)", re.I)
_SCOPE_IN_FRONT = re.compile(r"\[([\w -]{2,20}) on \{([^\]{}]+)\}\] (.+)")


@dataclass(frozen=True)
class ParsedText:
    """A text, with its top taken apart."""

    text: str
    lines: list[str]
    labels: dict[str, str]
    title: str
    headlines: str
    """The title's line and the generic lines above it, with their emoji."""
    claim: Claim | None
    grouped: bool
    """The title is Alertmanager's or Grafana's, and stands for a group of alerts."""

    def places(self) -> list[str]:
        """The labels that say where the failure is. A group may span several places."""
        names = () if self.grouped else (*HOST_LABELS, *PLACE_LABELS)
        return [self.labels[name] for name in names if name in self.labels]


def parse_text(text: str, sender: str = "") -> ParsedText:
    """The title is the first line that says more than "New alert" or the sender's name."""
    raw = [line[:MAX_LINE] for line in text.split("\n", MAX_LINES)[:MAX_LINES] if line.strip()]
    lines = list(map(undecorated, raw))
    labels = _labels_in(raw, lines)
    generic = GENERIC.union(sender.split())
    claims: list[Claim | None] = []
    titles: list[str] = []
    for line in lines[:MAX_HEADLINES]:
        claim, title = _headline(line, labels if titles else {})
        claims.append(claim)
        titles.append(title)
        if not (generic.issuperset(stable_words(title)) or _is_banner(line, lines)):
            if len(titles) > 1 and _FAILED.intersection(stable_words(titles[0])):
                title = f"{titles[0].rstrip('.!')}: {title}"
            break
    else:
        title = next(filter(None, titles + lines), "")
    return ParsedText(
        text=text,
        lines=lines,
        labels=labels,
        title=title,
        headlines="\n".join(raw[: len(titles)]),
        claim=max(filter(None, claims), key=lambda claim: claim.firm, default=None),
        grouped=bool(titles and GROUP_MARK.search(lines[len(titles) - 1])),
    )


def _is_banner(line: str, lines: list[str]) -> bool:
    """A first line that only says who is calling: "Alert from Acme", or one word above a state's sentence."""
    if line is not lines[0] or len(lines) < 2:
        return False
    if _LABEL.fullmatch(line) and GROUP_MARK.match(lines[1]) and not GROUP_MARK.search(line):
        return True
    if not line.isalpha():
        return bool(_BANNER.fullmatch(line))
    claim, rest = split_state(lines[1])
    return claim is not None and len(rest.split()) > 2 and lines[1].startswith(rest.split()[0])


def _headline(line: str, labels: Mapping[str, str]) -> tuple[Claim | None, str]:
    """Given `labels`, a labelled line gives way to the label that names the alert."""
    if "{" in line:
        line = _SCOPE_IN_FRONT.sub(r"[\1] \3 on \2", line, count=1)  # Datadog's webhook, worded as in Slack
    if label := _LABEL.fullmatch(line):
        name, value = label[1].lower(), label[2]
        if _DETAIL_LABEL.fullmatch(name) and len(value.split()) < 4:
            return None, ""
        if labels and name not in ("task", "dag", "job") and not split_state(f"{name}:")[0]:
            line = next((labels[name] for name in labels if _TITLE_LABEL.fullmatch(name)), line)
    claim, title = split_state(_SERIAL_NUMBER.sub("", line, count=1) if line[:1] == "#" else line)
    title = _SERIAL_NUMBER.sub("", title, count=1)
    return claim, title[1:-1] if title.count('"') == 2 and title[0] == title[-1] == '"' else title


def _labels_in(raw: list[str], lines: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for whole, line in zip(raw, lines, strict=True):
        columns = _COLUMNS.split(whole.strip(" •"))
        for column in map(undecorated, columns) if len(columns) > 1 else (line,):
            if len(labels) < MAX_LABELS and (match := _LABEL.fullmatch(column)):
                labels.setdefault(match[1].strip().lower().replace(" ", "_"), match[2].strip('*" '))
    if labels.keys().isdisjoint(HOST_LABELS):
        tagged = tags_in(labels.get("tags", "")).get("host")
        if host := tagged or next(iter(_HOST_IN_PROSE.findall("\n".join(lines[:3]))), None):
            labels["host"] = host
    return labels


def tags_in(text: str) -> dict[str, str]:
    return dict(_TAG.findall(text[:MAX_LINE]))
