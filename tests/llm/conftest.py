import asyncio

import pytest

from kairo_bot.service.llm import quoting
from tests.llm.endpoint import Endpoint
from tests.support.remote import serving


@pytest.fixture
async def llm(monkeypatch):
    """Every Kairo that the test starts is set up to use it."""
    monkeypatch.setattr(quoting, "SETTLE_SECONDS", 0.05)
    endpoint = Endpoint()
    async with serving(endpoint.handle) as url:
        monkeypatch.setenv("KAIRO_LLM_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("KAIRO_LLM_MODEL", "scripted")
        monkeypatch.setenv("KAIRO_MODEL", "none")
        yield endpoint


@pytest.fixture
async def bot(llm, start):
    return await start()


@pytest.fixture
async def gate(start):
    """Holds the endpoint until it is set, at the latest just before the servers stop."""
    event = asyncio.Event()
    yield event
    event.set()
