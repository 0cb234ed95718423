"""An investigation is a question, the tools that an LLM used on it, and its checked answer."""

from typing import Literal

from pydantic import Field

from kairo_bot.core.episode import derived_id
from kairo_bot.core.model import Model, Moment, Reply, Text
from kairo_bot.core.page import Section


class Ask(Model):
    """How a question is to be answered, and where."""

    use_memory: bool = True
    private_to: str | None = None
    alert_id: str | None = None
    post_id: str | None = Field(None, description="The Slack message that shows its progress.")


class Conclusion(Reply):
    """Your final answer."""

    summary: str = Field(description="The likely cause and its evidence, in a few plain sentences.")
    next_steps: list[str] = Field([], description="What to do, one action each.")
    incident_ids: list[str] = Field([], description="The recalled episodes that you relied on.")


class Step(Model):
    number: int = Field(description="From 1, which is the question.")
    kind: Literal["question", "tool", "answer", "failed"]
    text: Text = Field(description="The question, the tool's call, the answer, or why there is none.")
    at: Moment
    ask: Ask | None = Field(None, description="With the question.")
    result: Text = Field("", description="What the tool returned.")
    sections: tuple[Section, ...] = Field((), description="The answer, laid out.")
    incident_ids: tuple[str, ...] = Field((), description="The episodes that it quotes.")
    tokens: int = Field(0, description="With the answer: as the endpoint counted them.")

    @property
    def is_last(self) -> bool:
        return self.kind in ("answer", "failed")


def investigation_id_of(channel: str, ts: str) -> str:
    """A message has one investigation, however often Slack delivers it."""
    return derived_id("Q", channel, ts)
