"""The optional LLM. Importing this package loads nothing of the agent library."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from kairo_bot.core.errors import InvalidInput
from kairo_bot.settings import Settings

T = TypeVar("T", bound=BaseModel)


class Tool(NamedTuple):
    """A tool that the model may call. It takes one string and returns one, which small models manage best."""

    name: str
    description: str
    run: Callable[[str], Awaitable[str]]


def refusal(settings: Settings, private_to: str | None = None) -> str | None:
    """Say why the LLM cannot be used and how to fix that, or return None if it can be used."""
    if not settings.kairo_llm_base_url:
        return "The LLM is off: set KAIRO_LLM_BASE_URL and KAIRO_LLM_MODEL"
    if not (find_spec("pydantic_ai") and find_spec("openai")):
        return 'The LLM needs the llm extra: run pip install ".[llm]" in Kairo\'s folder'
    if private_to and not settings.kairo_llm_private:
        return "Private conversations are kept from the LLM, unless KAIRO_LLM_PRIVATE is true"
    return None


def require(settings: Settings, private_to: str | None = None) -> None:
    if reason := refusal(settings, private_to):
        raise InvalidInput(reason)


async def ask(
    settings: Settings,
    instructions: str,
    prompt: str,
    shape: type[T],
    tools: Sequence[Tool] = (),
    from_text: Callable[[str], T] | None = None,
) -> tuple[T, int]:
    """The answer, and the tokens that it took. With `from_text`, the model may also answer in prose.

    Raises `Unavailable` if the endpoint failed, and `InvalidInput` if another prompt might succeed.
    """
    require(settings)
    await asyncio.to_thread(import_module, "kairo_bot.llm.agent")  # The import takes two seconds.
    from kairo_bot.llm import agent

    return await agent.run(settings, instructions, prompt, shape, tools, from_text)
