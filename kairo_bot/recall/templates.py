"""The parts of a text that are worth reading, and which of them belong to a team's own template."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from kairo_bot.recall.entries import Template, term_hash
from kairo_bot.recall.excerpts import LONGEST_LINE, NO_DIGITS, telling_lines
from kairo_bot.recall.layout import content_of, may_be_boilerplate, name_in

MOST_ASIDES = 40
LONGEST_UNMARKED = 1000  # characters; a longer text with no sign of a template is a log or a report


class Parts(NamedTuple):
    title: str
    lines: list[str]
    asides: list[str]
    laid_out: bool

    def template(self) -> Template:
        if not self.laid_out and sum(map(len, self.lines)) > LONGEST_UNMARKED:
            return Template()
        # A lone name among the asides is a place, which tells one alert from another.
        phrases = [*self.lines, *(aside for aside in self.asides if " " in aside)]
        return Template(sorted(map(term_hash, name_in(self.title))), list(map(_hash, phrases)))

    def without(self, shared: set[int]) -> Self:
        def own(phrases: list[str]) -> list[str]:
            return [each for each in phrases if _hash(each) not in shared or not may_be_boilerplate(each, self.title)]

        return self._replace(lines=own(self.lines), asides=own(self.asides))


def parts_of(text: str) -> Parts:
    """A first line that is too long for a title is also read as part of the body."""
    title, _, body = text.partition("\n")
    if content := content_of(text):
        title, body = content.title, "\n".join(content.phrases)
    lines = telling_lines(f"{title}\n{body}" if len(title) > LONGEST_LINE else body)
    return Parts(title[:LONGEST_LINE], lines, content.asides[:MOST_ASIDES] if content else [], bool(content))


def _names_differ(one: Template, other: Template) -> bool:
    """Each has a word in its name that the other lacks."""
    ours, theirs = set(one.name), set(other.name)
    return bool(ours - theirs and theirs - ours)


def template_phrases(alert: Template, others: Iterable[Template]) -> set[int]:
    """The alert's phrases that a different alert also has."""
    ours, shared = set(alert.phrases), set[int]()
    for other in others:
        if (common := ours.intersection(other.phrases)) and _names_differ(alert, other):
            is_same_rule = common == ours and set(alert.name).intersection(other.name)  # for another service
            if not is_same_rule:
                shared |= common
    return shared


def _hash(phrase: str) -> int:
    return term_hash(phrase.translate(NO_DIGITS))
