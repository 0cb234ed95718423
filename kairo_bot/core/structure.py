"""The parts of an alert: a rule on a target, and the evidence."""

import re
from typing import Literal, NamedTuple

from pydantic import Field

from kairo_bot.core.model import Model

Role = Literal["environment", "role", "place", "workload", "member", "target", "evidence", "plumbing"]
Roles = tuple[tuple[str, Role], ...]
"""A team's own choices, by label name."""


class Label(NamedTuple):
    name: str
    """Empty where the sender gives none. In a default title, `#` and the value's position stand in for it."""
    value: str
    role: Role
    exact: str
    """The value without what is new at every firing, such as a pod's suffix or a run id."""
    stem: str
    """The same, and without what tells the members of a fleet apart. Empty if nothing else is left."""

    @property
    def shown_name(self) -> str | None:
        return self.name if self.name and self.name[0] != "#" else None


class Structure(NamedTuple):
    rule: str = ""
    """Empty for a text that quotes no alert."""
    labels: tuple[Label, ...] = ()
    evidence: str = ""
    """The first lines that are neither the title nor labels."""
    by_machine: bool = False
    """It is laid out as an alert. A person's title may name a rule too, but is trusted less."""
    rule_is_named: bool = False
    """A label or an identifier names the rule. Otherwise it is the title's words, which may hold the target."""
    lists_all_labels: bool = False
    """As Alertmanager and Grafana do, so a label that is missing is a difference."""
    has_more: bool = False
    """There is more evidence than was kept."""

    @property
    def target(self) -> list[Label]:
        return [label for label in self.labels if label.role != "plumbing" and label.stem]


class Difference(Model):
    """One way in which an alert differs from its precedent."""

    label: str | None = Field(None, description="Null where the sender gives no names.")
    then: str | None = Field(None, description="Null where the precedent did not say.")
    now: str | None = None


def field_name(caption: str) -> str:
    """`queue_name`, of "QueueName" or "Queue name"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ ./-]", "_", caption.strip()).lower()
