"""What the live sources report: changes, services and findings."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field

from kairo_bot.core.model import Input, Model, Moment, Name, Text, Words

RECENT = timedelta(hours=24)
FRESH = timedelta(hours=2)  # A change this close to the alert is a suspect, whatever history says.
FEED_COVERS_FOR = timedelta(days=90)  # A feed that has been silent for longer may be broken.
CLOCK_SKEW = timedelta(minutes=5)


class Change(Input):
    """A deploy or a configuration change."""

    service: Name
    summary: Words = Field(max_length=4_000)
    at: Moment
    url: Text | None = None


class Service(Input):
    """A service in the catalogue."""

    owner: Name | None = None
    depends_on: tuple[Name, ...] = ()
    vendors: tuple[Name, ...] = ()
    aliases: tuple[Name, ...] = ()


class Finding(Model):
    """One short line from a live source."""

    kind: Literal["vendor", "upstream", "dependants", "runbook", "probe"]
    text: Text
    url: Text | None = None


def is_suspect(changes: Sequence[Change], now: datetime) -> bool:
    return any(now - change.at <= FRESH for change in changes)
