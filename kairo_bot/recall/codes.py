"""Error codes. Two failures that read alike are not the same if their codes differ."""

import re
from collections.abc import Iterable

# A bare PREFIX-123 is as often a ticket or a host, so only known prefixes count.
_NAMED = re.compile(
    r"\b(ora|tns|pls|rman|sqlstate|errno|error|exit)(?:ed with)?(?: code| status)?[-:=\[ ]{1,2}"
    r"(\d{1,6}|\d\d[a-z]\d\d)\b(?![.:/-]\d)"
)
_HTTP = re.compile(
    r"(?=[45])(?<![\w./#>-])(?<!\w:)(?<!> )(?<!line )(?<!above )"
    r"(40[0-589]|41[035]|42[29]|50[0-4]|52[0-6]|5xx)s?(?![\w%/-]|[.,]\d| ?ms\b)"
)


def error_codes(text: str) -> list[str]:
    """Each as `family:code`. HTTP's server errors count as one code, and so do 401 and 403."""
    text = text.lower()
    statuses = _HTTP.findall(text)
    codes = {"http:" + ("5xx" if code[0] == "5" else code.replace("403", "401")) for code in statuses}
    for family, code in _NAMED.findall(text):
        if code not in statuses and (family != "error" or len(code) > 3):
            codes.add(f"{family}:{code.lstrip('0')}")
    return sorted(codes)


def codes_differ(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """Whether both have codes of some family, and share none of them."""
    ours, theirs = set(ours), set(theirs)
    return bool(_families(ours) & _families(theirs) - _families(ours & theirs))


def _families(codes: set[str]) -> set[str]:
    return {code.partition(":")[0] for code in codes}
