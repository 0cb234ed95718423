"""Separates what an alert says from how its sender lays it out."""

import re
from typing import NamedTuple

from kairo_bot.core.terms import terms_of
from kairo_bot.recall.excerpts import LONGEST_LINE, reports_trouble
from kairo_bot.structure.reading import is_laid_out

MOST_LINES = 200  # are taken apart; any further ones are a log, and stay as they are
LONGEST_VALUE = 6  # words; a longer value is a sentence, whatever its label
SHORTEST_NAME = 4  # words; fewer before a colon are only a kind of error

_STATES = (
    "firing|fired|(?:re-)?triggered|alerting|resolved|recovered|acknowledged|alarm|alert|problem|critical"
    "|warning|warn|p[0-5]|sev-?[0-5]"
)
# Labels by what their value tells: nothing about the failure, where it is, or what it is.
_ABOUT_THE_ALERT = (
    "values?|metric value|current value|threshold|severity|priority|urgency|level|source|silence|notified"
    "|assigned(?: to)?|assignee|(?:routed )?teams?|owner|receiver|prometheus|grafana folder|account|events"
    "|short id|fingerprint|(?:first|last) seen|start(?:ed|s)(?: at)?|(?:event |execution )?time|date|duration"
    "|env|environment|(?:runbook|playbook|dashboard|panel|graph|generator)(?: url)?|log url"
)
_PLACES = (
    r"host(?: ?name)?|(?:db)?instance(?: ?id(?:entifier)?)?|node|server|pod|container|cluster|namespace|region"
    "|zone|service(?: name)?|app|application|project|component|job|endpoint|url|tags|where"
)
_CONTENTS = (
    "alert(?: ?name)?|(?:alarm )?(?:state|status)|title|summary|description|message|details|reason|what"
    "|metric|labels|annotations"
)
_LABELS = rf"(?P<about>{_ABOUT_THE_ALERT})|(?P<place>{_PLACES})|(?P<step>task|dag)|{_CONTENTS}".replace(" ", "[ _]")
_LABEL = re.compile(rf"(?:{_LABELS})\** ?(?::\**(?: |$)|= )", re.I)
_TAG = re.compile(rf"(?<![\w.-])(?:{_LABELS})[:=](?=\w)(?P<value>[\w./-]+)", re.I)

_EMOJI = r":(?<!\w:)[a-z][a-z0-9_+-]{1,40}:(?![a-z0-9])|[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
_MARK = re.compile(
    rf"\[(?:{_STATES})(?:[ :,|-][^\]{{]{{0,30}})?\]|^(?:#\d+|{_STATES}): |(?<=\[)(?:{_STATES}) on |{_EMOJI}", re.I
)
_SHARED_LABELS = re.compile(r"(\[(?:firing: ?\d|resolved)[^(]*) \((.*)\)$", re.I)
_MACHINERY = re.compile(
    r"(?<!\w)@[\w.-]+|<!date\^.*"  # whom to tell, and when
    r"|Threshold Crossed: .*"  # CloudWatch
    r"|\w{3,10}\(last_\w+\):\w+:| by \{[\w, ]*\}(?: [<>=]+ [\d.]+)?"  # Datadog's query
    r"|^Grafana v[\d.]+$|^\d+ impacted entit\w+|Today at "
)
_LINK = re.compile(r"https?://([^\s?#]*)\S*")
_COLUMNS = re.compile(r"(?<! ) {2,}| [|•·] ")
_SENTENCES = re.compile(r"(?<=[.?!]) (?=[A-Z])")
_PHRASES = re.compile(r"(?<=:) ")
_INSTRUCTION = re.compile(
    r"^(?:please|if|see|contact|ask|sent (?:by|from|via)|owned by)\b"
    r"|\b(?:on-?call|acknowledge|escalate|runbook|playbook|handbook|do not reply)\b",
    re.I,
)
_FILLER = re.compile(
    rf"\b(?:{_STATES}|new|active|open|ok|high|medium|low|info|priority|issue|incident|is|a|from|event"
    r"|monitoring|notification|message|labels|service|host|k8s|detected|prod|production|cloudwatch|prometheus|alertmanager|grafana)\b",
    re.I,
)
_BANNER = re.compile(r"(?:[a-z]+ ){1,3}(?:alerts?|notification)|.{0,20}\b(?:alert|message) from .{1,20}", re.I)
_NAMING = re.compile(r"[^\W\d]|\b\d{3}\b")  # a letter or a status code


class Content(NamedTuple):
    title: str
    phrases: list[str]  # sentences, the values of labels, and labels that are not well known
    asides: list[str]  # hosts, clusters, instructions: many different failures share them


def content_of(text: str) -> Content | None:
    """Without states, well-known labels and links. None unless it is laid out as an alert."""
    if not is_laid_out(text):
        return None
    lines = text.strip().split("\n", MOST_LINES)
    said: list[str] = []
    places: list[str] = []
    bookkeeping: set[str] = set()
    for line in dict.fromkeys(line.strip() for line in lines[:MOST_LINES]):
        if len(line) > LONGEST_LINE:
            said.append(_MARK.sub(" ", line))
            continue
        if group := _SHARED_LABELS.search(line):
            line = line[: group.end(1)]
            places += group[2].split()
        for column in _COLUMNS.split(line):
            kind, value = _labelled(column)
            if kind == "about":
                bookkeeping.add(value)
            elif kind == "place":
                places += _without_machinery(value, keep_links=True).replace(",", " ").split()
            elif kind == "step" and said:  # Airflow's title is the same for every task
                said[0] += f" {value}"
            else:
                said += _statements(value, is_title=not said)
    places = [place for place in dict.fromkeys(places) if place not in bookkeeping and _says_something(place)]
    said = list(dict.fromkeys(said))
    if len(said) > 1 and _BANNER.fullmatch(said[0]):
        said.append(said.pop(0))
    if not said and not places:
        return None
    title, *rest = said or [" ".join(places)]
    # A group's title lists the values of its labels, such as Grafana's folder.
    first, *words = title.split()
    title = " ".join([first, *(word for word in words if word not in bookkeeping)])
    phrases = [phrase for line in rest if not _is_instruction(line) for phrase in _phrases(line)]
    return Content(title, phrases + lines[MOST_LINES:], [*places, *filter(_is_instruction, rest)])


def _phrases(line: str) -> list[str]:
    """A label apart from its value, since a template fixes the one and not the other."""
    return [line] if reports_trouble(line) else _PHRASES.split(line)


def name_in(title: str) -> set[str]:
    """The words that stay the same from one host to the next, up to any colon that starts a description."""
    lead = terms_of(title.partition(": ")[0]).words
    return set(filter(str.isalpha, lead if len(lead) >= SHORTEST_NAME else terms_of(title).words))


def may_be_boilerplate(phrase: str, title: str) -> bool:
    """Not if it reports trouble or takes up a word of the title: one fault may set off several alerts."""
    return _is_instruction(phrase) or not (reports_trouble(phrase) or name_in(title) & name_in(phrase))


def _labelled(column: str) -> tuple[str | None, str]:
    """The kind of a well-known label, and the rest."""
    column = _MARK.sub(" ", column).replace("`", "").strip(" *_•>-\ufe0f")
    if not (label := _LABEL.match(column)):
        return None, column
    value = column[label.end() :].strip(" *")
    words = len(value.split())
    is_sentence = words > (1 if reports_trouble(value) else LONGEST_VALUE) and not label["place"]
    return None if is_sentence else label.lastgroup, value


def _statements(text: str, *, is_title: bool) -> list[str]:
    text = _without_machinery(text, keep_links=is_title or reports_trouble(_LINK.sub("", text)))
    if is_title:
        return [text] if _says_something(text) else []
    sentences = (re.sub(rf" - (?:{_STATES})$", "", each) for each in _SENTENCES.split(text))
    return [each for each in sentences if _says_something(each)]


def _is_instruction(sentence: str) -> bool:
    """An error may end with advice, but "If the restart fails" reports none."""
    found = _INSTRUCTION.search(sentence)
    return found is not None and (found[0].lower() == "if" or not reports_trouble(sentence))


def _without_machinery(text: str, *, keep_links: bool) -> str:
    text = _MACHINERY.sub(" ", _LINK.sub(r"\1" if keep_links else "", text))
    return " ".join(_TAG.sub(lambda tag: "" if tag["about"] else tag["value"], text).split())


def _says_something(text: str) -> bool:
    return bool(_NAMING.search(_FILLER.sub("", text)))
