"""What a value's shape says about it, whatever its label is called."""

import re
from functools import lru_cache

from kairo_bot.core.terms import word_set

_ENVIRONMENTS = {
    word: words.split()[0]
    for words in (
        "production prod prd",
        "staging stage stg",
        "preprod preproduction",
        "development dev",
        "test testing",
        "qa",
        "uat",
        "sandbox sbx",
        "nonproduction nonprod",
    )
    for word in words.split()
}
_ROLES = dict.fromkeys(word_set("primary master leader writer"), "primary") | dict.fromkeys(
    word_set("replica standby secondary follower slave reader"), "replica"
)
# In a sentence these seldom mean an environment or a role: "the test failed", "on master".
_EVERYDAY = word_set("stage test testing development master leader writer reader follower secondary")
_ANY_NAME = re.compile("|".join([*_ENVIRONMENTS, *_ROLES]))
_BEFORE_A_PLACE = re.compile(r"\b([a-z]+) (?:cluster|env|environment|account|namespace|database|db|server)\b")
_NO_ENVIRONMENT = re.compile(r"/dev/|\.dev\b|\bdev[ -]?(?:team|tools|console|branch|build|mode)")
# A number after one of these names a place or a kind, and not a member of a fleet: `eu1`, `cell-3`, `ipv6`.
_NUMBERED_PLACE = re.compile(
    r"(?:(?:north|south|east|west|central){1,2}|eu|us|ap|uk|na|emea|apac|amer|latam"
    r"|dc|az|site|zone|region|cell|cluster|ring"
    rf"|tenant|customer|account|org|tier|v|ipv|p|http|ora|{'|'.join(_ENVIRONMENTS)})[-_]?"
)
_EXPORTER = re.compile(
    r"(?:^|.*?[-_/])(kube-state-metrics|kubelet|cadvisor|blackbox|pushgateway|telegraf|yace|statsd"
    r"|[a-z\d]+[-_]exporter)(?:$|[-_:.])"
)
_SCRAPING = re.compile(r"/?(?:https?-)?metrics(?:/\w+)?|https?")
_SEVERITY = re.compile(r"critical|crit|warning|warn|info|page|ticket|major|minor|[sp][0-5]|sev-?[0-5]")
_POD = "[b-df-hj-np-tv-xz2-9]"  # Kubernetes uses no vowels in the names that it makes.
_GENERATED = re.compile(
    r"(?<![a-z\d])(?:"
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"  # UUID
    r"|\d{4}-\d\d-\d\d(?:[t_ -]\d\d[:-]?\d\d[\d:.+z-]{0,20})?"  # date
    rf"|(?<=\w-)(?:(?:{_POD}|[\da-f]){{8,10}}-|{_POD}{{5}}-)?(?!\d{{5}}|..sql|http|smtp){_POD}{{5}}(?![-\w])"  # pod
    r"|(?<=\w-)(?=[a-f]*\d+[a-f])[\da-f]{5,10}-[a-z\d]{5}$"  # older pod
    r"|(?<=\w-)[\da-f]{8}-[a-z\d]{4}(?![-\w])|vmss[a-z\d]{6}"  # node of GKE or AKS
    r"|(?<=\w-)0\d{4}-[a-z\d]{3,4}$"  # Cloud Run revision
    r"|(?<=\w-)(?![a-f]{2,6}\d*$)(?!\d+$)[\da-f]{6}$"  # short hash
    r"|(?!\d{12}(?!\w))(?:\d{6,}(?:t\d{4,6}z?)?|(?=[a-f]*\d)[\da-f]{7,})"  # run number or hash, but no AWS account
    r"|(?=[a-z]*\d+[a-z]+\d+[a-z]+\d)[a-z\d]{12,}"  # another random id
    r"|v?\d+\.\d+\.\d+(?![\d.])(?<!\d\.\d\.\d\.\d)$"  # version
    r")(?![a-z\d])"
)
_ADDRESS = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?![\w.])|(?<=ip-)\d{1,3}(?:-\d{1,3}){3}|\[[\da-f:]+\]")
# A port tells two servers on a named host apart, unless it was picked at random.
_SCHEME_AND_PORT = re.compile(r"^[a-z]+://|(?<=.)/$|:[2-6]\d{4}$|(?<=\]):\d+$")
_ADDRESS_AND_PORT = re.compile(r"^(\d{1,3}(?:\.\d{1,3}){3}):\d+$")
_PORT = re.compile(r":\d{2,5}$")
_MIXED_CASE_ID = re.compile(r"(?<=_)(?![A-Za-z\d]*[a-z]{4})(?=[A-Z\d]*[a-z])(?=[a-z\d]*[A-Z])[A-Za-z\d]{10,}$")
_INTERFACE = re.compile(r"\d/\d")
_ORDINAL = re.compile(r"([a-z]*[-_]?)\d+[a-f]?(?![a-z\d])")
_MEASUREMENT = re.compile(
    r"[-+~<>$]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?(?:%|[nµum]?s|[mhdwx]|sec|min|[kmgt]i?b?|[kmg]?bps|°?c)?(?:/\w+)?"
    r"|(?:\d+[dhms]){2,4}|\d\d?:\d\d[\d:.]*\w*|\d\d?/\d\d?/\d+"
)
_VALUE = re.compile(r".*(?:\w[-_./:]\w|[a-z]\d|\d[a-z]).*|/.*")
_PIECES = re.compile(r"[a-z]+")


@lru_cache(maxsize=8192)
def exact_of(value: str) -> str:
    """The value in lower case, without a scheme and the parts that are new at every firing."""
    value = _ADDRESS_AND_PORT.sub(r"\1", _SCHEME_AND_PORT.sub("", _MIXED_CASE_ID.sub("", value).lower()))
    host, port = _split_port(value)
    return value if _ADDRESS.fullmatch(value) else _GENERATED.sub("", host).strip("-_.: ") + port


@lru_cache(maxsize=8192)
def stem_of(value: str) -> str:
    """What the members of a fleet share: `web` of `web-01`. Empty for an address."""

    def without_number(found: re.Match[str]) -> str:
        return found[0] if _NUMBERED_PLACE.fullmatch(found[1]) else found[1].rstrip("-_")

    exact = exact_of(value)
    if exact.isdigit():
        return exact if len(exact) > 2 else ""  # A status or a port, but not a replica's number.
    if is_measurement(exact) or _INTERFACE.search(exact):  # A window of `6h` is fixed, as is the port `et-0/0/3`.
        return exact
    host, port = _split_port(exact)
    return _ORDINAL.sub(without_number, _ADDRESS.sub("", host)).strip("-_.: ") + port


def _split_port(value: str) -> tuple[str, str]:
    port = _PORT.search(value)
    return (value[: port.start()], port[0]) if port else (value, "")


def exporter_in(value: str) -> str | None:
    found = _EXPORTER.match(value.lower())
    return found[1] if found else None


def is_only_an_exporter(value: str) -> bool:
    """`kube-state-metrics` is, in any release. `sessions-redis-exporter` also says whose it is."""
    found = _EXPORTER.match(value.lower())
    prefix = value[: found.start(1)] if found else ""
    is_general = found and (not found[1].endswith("exporter") or found[1].startswith("node"))
    return bool(found) and (not prefix or (bool(is_general) and not environments_in(prefix)))


def is_pod(value: str) -> bool:
    return bool(re.fullmatch(rf"[a-z][\w-]*-{_POD}{{8,10}}-{_POD}{{5}}", value))


def is_plumbing(value: str) -> bool:
    return bool(_SCRAPING.fullmatch(value.lower())) or is_severity(value)


@lru_cache(maxsize=8192)
def is_severity(word: str) -> bool:
    return bool(_SEVERITY.fullmatch(word.lower()))


@lru_cache(maxsize=8192)
def is_measurement(token: str) -> bool:
    return bool(_MEASUREMENT.fullmatch(token.lower()))


def looks_like_a_value(token: str) -> bool:
    """`orders-api`, `db02`, `/var` and `prod` do; `slow` does not."""
    token = token.lower()
    return bool(_VALUE.fullmatch(token)) or token in _ROLES or token in _ENVIRONMENTS


def is_role(value: str) -> bool:
    return value.lower() in _ROLES


def environments_in(text: str, *, prose: bool = False) -> frozenset[str]:
    """Each by its usual name."""
    return _named_in(text, _ENVIRONMENTS, prose)


def roles_in(text: str, *, prose: bool = False) -> frozenset[str]:
    return _named_in(text, _ROLES, prose)


def _named_in(text: str, names: dict[str, str], prose: bool) -> frozenset[str]:
    if not _ANY_NAME.search(text := text.lower()):
        return frozenset()
    text = _NO_ENVIRONMENT.sub("", text).replace("non-prod", "nonprod").replace("pre-prod", "preprod")
    words = names.keys() & _PIECES.findall(text)
    if prose:
        words -= _EVERYDAY.difference(_BEFORE_A_PLACE.findall(text))
    return frozenset(names[word] for word in words)
