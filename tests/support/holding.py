"""Stop a triage between its recall and its commit, so that a test can change things in between."""

import asyncio

from kairo_bot.service.briefs import triage
from tests.support.driver import until


class HeldRecall:
    """The next triage's recall really runs, but its brief is kept back until the `async with` block ends."""

    def __init__(self, monkeypatch):
        self._monkeypatch, self._recall, self._released = monkeypatch, triage.recall, asyncio.Event()
        self._is_taken, self._brief = False, None

    async def __aenter__(self):
        self._monkeypatch.setattr(triage, "recall", self._recall_and_wait)
        return self

    async def __aexit__(self, *_):
        self._released.set()

    async def brief(self):
        """Wait for the brief that is being kept back."""
        return await until(lambda: self._brief)

    async def _recall_and_wait(self, *args, **kwargs):
        is_first, self._is_taken = not self._is_taken, True
        brief = await self._recall(*args, **kwargs)
        if is_first:
            self._brief = brief
            await self._released.wait()
        return brief
