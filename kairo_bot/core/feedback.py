"""What a person said about a brief."""

from collections.abc import Iterable
from typing import Literal, Self

from kairo_bot.core.episode import Lesson, Outcome
from kairo_bot.core.model import Model, Moment, Text

Judgement = Literal["accept", "reject", "correct"]


class Feedback(Model):
    id: str
    """Derived from the alert and the person, so that each person counts once."""
    alert_id: str
    kind: Judgement | Literal["tried"]
    user_id: str
    user: str
    at: Moment
    private_to: str | None = None
    incident_id: str | None = None
    """The match that was judged, or whose fix was tried."""
    note: Text | None = None
    action: Text | None = None
    outcome: Outcome = "unknown"
    lesson: Lesson | None = None
    """What recall learns from it, if anything."""

    @classmethod
    def of(cls, lesson: Lesson) -> Self:
        """Rebuild feedback from a lesson that was read from the team's bank."""
        shared = {name: value for name, value in lesson if name in cls.model_fields}
        return cls(**shared, user_id=lesson.user, lesson=lesson)


def is_judged(feedback: Iterable[Feedback]) -> bool:
    """Whether someone has pressed Accept, Reject or Correct. Saying that a fix was tried is no judgement."""
    return any(given.kind != "tried" for given in feedback)
