"""Measured figures about recent alerts. Nothing here is an estimate."""

from kairo_bot.core.brief import Advice
from kairo_bot.core.model import Model, Moment


class Offender(Model):
    """A failure that has fired separately more than once."""

    title: str
    incident_id: str | None
    firings: int
    times: tuple[Moment, ...]
    """The latest firings, oldest first."""
    resolved: int
    minutes: float
    """The total time from firing to resolution, of the firings that resolved."""
    rhythm: str | None
    follow_ups: tuple[Advice, ...]
    """The follow-ups in its episodes. Empty if it is marked as fixed for good."""


class Scorecard(Model):
    """How many alerts Kairo triaged, and how people judged the briefs."""

    days: int
    alerts: int
    silent: int
    accepted: int
    rejected: int
    corrected: int
