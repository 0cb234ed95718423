"""Read the boundary from a root cause. A wrong boundary does more harm than an unknown one."""

import re
import unicodedata
from itertools import pairwise, takewhile

from kairo_bot.core.episode import Boundary
from kairo_bot.extract.cues import find_cues, words_of
from kairo_bot.extract.lexicon import Cue

_ABOUT_US = re.compile(r"(?i)\bour [^.,;]*")
_STATEMENT_END = re.compile(r"[.;:!] |\bbut\b")
_CLAUSE_END = re.compile(r", | (?:and|so|which) ")
# "Could not log in" is a symptom, and "not us" lays the blame elsewhere.
_DENIAL = re.compile(
    r"(?<!could )(?<!can )\bnot\b(?! us\b| on our )"
    r"|\b(?:no(?! longer)|never|neither|nor|none|nothing|unrelated|unlike|rather than|instead of)\b"
)
_VENDOR_FAULTS = {"outage", "incident", "degradation", "disruption", "bug", "maintenance", "failure", "down"}
_BOUNDARY_NAMES: dict[str, Boundary] = {
    **dict.fromkeys(("vendor side", "vendor", "external", "third party", "provider"), "vendor_side"),
    **dict.fromkeys(("internal", "ours"), "internal"),
    **dict.fromkeys(("mixed", "both"), "mixed"),
    "unknown": "unknown",
}
_VENDOR_REACH = 6  # words between a vendor's name and its fault


def boundary_of(cause: str) -> Boundary:
    """Return whose fault the cause says it was. Merely naming a vendor, or voicing doubt, gives "unknown"."""
    boundary = _blamed(cause)
    return boundary if boundary == "unknown" or boundary == _blamed(_without_denials(cause)) else "unknown"


def _without_denials(cause: str) -> str:
    """Drop each clause with a denial, and the rest of its statement, as in "not DNS, or an AWS outage"."""
    return ", ".join(
        clause
        for statement in _STATEMENT_END.split(cause)
        for clause in takewhile(lambda c: not _DENIAL.search(" ".join(words_of(c))), _CLAUSE_END.split(statement))
    )


def _blamed(cause: str) -> Boundary:
    words = words_of(cause)
    cues = find_cues(words)
    if Cue.GUESS in cues or Cue.CLEARED in cues:
        return "unknown"
    ours, theirs = Cue.OUR_FAULT in cues, Cue.THEIR_FAULT in cues
    if (vendor := cues.get(Cue.VENDOR)) is not None:
        after = words[vendor : vendor + _VENDOR_REACH]
        before = words[max(0, vendor - _VENDOR_REACH) : vendor]
        blamed = {"caused", "causing", "led", "change", "upgrade"}.isdisjoint(after)
        theirs |= blamed and not _VENDOR_FAULTS.isdisjoint(after)
        theirs |= any(word in _VENDOR_FAULTS and place in ("at", "in", "with") for word, place in pairwise(before))
    if theirs:
        return "unknown" if ours or _admits_a_part(cause) else "vendor_side"
    return "internal" if ours and vendor is None else "unknown"


def _admits_a_part(cause: str) -> bool:
    """Whether the cause also admits a fault of ours, as in "and our client had no timeout"."""
    clauses = (find_cues(words_of(clause)) for clause in _ABOUT_US.findall(cause))
    return any(Cue.VENDOR not in cues and (Cue.FAULT in cues or Cue.OMISSION in cues) for cues in clauses)


def named_boundary(name: str) -> Boundary | None:
    """The boundary that a label's value or a table's cell names."""
    return _BOUNDARY_NAMES.get(" ".join(words_of(unicodedata.normalize("NFKC", name).replace("_", " "))))
