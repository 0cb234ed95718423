"""How each label counts. One that Kairo does not know is part of the target."""

import re
from functools import lru_cache

from kairo_bot.core.structure import Label, Role, Roles
from kairo_bot.structure import values

# A name may have words in front, as in `exported_namespace`, and `_name`, `_id` or `_number` behind.
_ENDINGS: dict[Role, str] = {
    "evidence": "summary|description|message|details?|title|text|body|output|error|impact|action|notes?|what|info",
    "plumbing": "severity|priority|urgency|teams?|owner|squad|receiver|pager|routing|notified|by|level"
    "|on_?call|author|commander|responders?"
    "|assigned|assigned_to|assignee|assignment_group|runbook|playbook|(?:runbook|dashboard|generator|panel|log)_url"
    "|prometheus|prometheus_replica|metrics_path|grafana_folder|ref_id|orgid|uid|uuid|fingerprint"
    "|s?pid|values?|threshold|count|events|users|attempts?|try|retry|retries"
    "|time|timestamp|date|at|since|started|duration|seen|age"
    "|version|revision|commit|sha|image|build|(?:run|execution|request|trace|incident|alert|problem|short)_id",
    "environment": "env|environment|stage",
    "role": "role",
    "place": "cluster|region|datacenter|dc|site|cell|account|namespace|ns|location|project_id",
    "workload": "service|app|application|component|workload|deployment|statefulset|daemonset|cronjob|container|job"
    "|function|dag|pipeline|project",
    "member": "pod|node|host|hostname|fqdn|instance|instanceid|machine|server|entity|agent|vm|address|ip|target"
    "|where|zone|replica|broker|shard|partition|worker|cpu|gpu|rack|persistent_?volume(?:_?claim)?|pvc|alloc"
    "|task_id|(?:sub)?task_index",
    # Any other name counts the same in a match. These are also known to keep two alerts apart.
    "target": "queue|topic|stream|consumer_?group|database|db|schema|table|index|bucket|volume|mount(?:point)?|path"
    "|filesystem|device|disk|interface|port|url|endpoint|website|domain|route|certificate|sensor|customer|tenant"
    "|store|object|resource|task|workflow|repository|unit|policy",
}
_ROLE_OF = re.compile(
    r"(?:\w+?_)??(?:"
    + "|".join(f"(?P<{role}>{names})" for role, names in _ENDINGS.items())
    + r")(?:_?name|_id|_number)?"
)
_LINK_NAMES = ("source", "silence", "link", "dashboard", "panel", "graph", "docs", "logs", "log", "more", "view")
_COMPASS = re.compile("(?:north|south|east|west|central){1,2}")
_SERVICE_FIRST = ("service", "service_name", "app", "application", "deployment", "statefulset", "daemonset")


@lru_cache(maxsize=1024)
def role_of(name: str, roles: Roles = ()) -> Role | None:
    """None for a name that neither the team nor Kairo knows."""
    known = _ROLE_OF.fullmatch(name)
    return dict(roles).get(name) or next((role for role in _ENDINGS if known and known[role]), None)


@lru_cache(maxsize=8192)
def label_of(name: str, value: str, roles: Roles = ()) -> Label:
    """Where the name is missing, the value's shape decides."""
    is_named = bool(name) and name[0] != "#"
    role = (role_of(name, roles) or "target") if is_named else _role_by_shape(value)
    role = "target" if role == "evidence" else role
    exact, stem = values.exact_of(value), values.stem_of(value)
    if name not in dict(roles) and role != "place":
        if values.is_only_an_exporter(value) and (exporter := values.exporter_in(value)):
            return Label(name, value, "plumbing", exporter, exporter)
        is_link = "://" in value and (name.endswith(_LINK_NAMES) or (role == "target" and "?" in value))
        if is_named and (is_link or (name == "endpoint" and values.is_plumbing(value))):
            role = "plumbing"
        elif role == "workload" and values.exporter_in(value):
            role = "target"
    if role == "environment" and value.isalpha():
        exact = stem = min(values.environments_in(value), default=exact)
    elif is_named and (role in ("place", "environment") or (role == "target" and value.isdigit())):
        exact = stem = value.lower()
    elif is_named and role == "member":
        stem = "" if stem.isdigit() or name in dict(roles) else stem
    elif is_named:
        stem = exact
    return Label(name, value, role, exact, stem)


def _role_by_shape(value: str) -> Role:
    if values.is_plumbing(value):
        return "plumbing"
    if values.is_role(value):
        return "role"
    if values.stem_of(value) != value.lower():
        return "member"
    # `prod-eu1` is an environment, but `prod-invoice-queue` is something in one.
    words = [word for word in re.findall("[a-z]{3,}", value.lower()) if not _COMPASS.fullmatch(word)]
    return "environment" if len(words) < 3 and values.environments_in(value, prose=len(words) > 1) else "target"


def service_of(labels: tuple[Label, ...]) -> str | None:
    """The workload that the alert is about, which is never an exporter."""
    workloads = sorted(
        (label for label in labels if label.role == "workload" and label.exact),
        key=lambda label: (role_of(label.name) == "workload", label.name not in _SERVICE_FIRST, label.name == "job"),
    )
    pods = (label for label in labels if label.role == "member" and values.is_pod(label.value))
    found = next(iter(workloads), None) or next(pods, None)
    return found and (found.value if found.exact == found.value.lower() else found.exact)
