"""Hands jobs to workers and paces posts. Jobs live in the database, so losing this state only delays them."""

import asyncio
import time

from kairo_bot.store.jobs import Job


class Broker:
    """The broker for a single process. A replica also falls back on it while Redis is unreachable."""

    def __init__(self) -> None:
        self._queue: asyncio.Queue[Job] = asyncio.Queue()
        self._queued: set[Job] = set()
        self._free_at: dict[str, float] = {}
        self.problem: str | None = None

    def offer(self, job: Job) -> None:
        """Queue a job for whichever process is free."""
        self.keep(job)

    def keep(self, job: Job) -> None:
        """Queue a job for this process."""
        if job not in self._queued:
            self._queued.add(job)
            self._queue.put_nowait(job)

    async def take(self) -> Job:
        job = await self._queue.get()
        self._queued.discard(job)
        return job

    async def wait_for(self, lane: str) -> float:
        """Seconds until the lane, such as a channel, may be used again."""
        return max(self._free_at.get(lane, 0) - time.monotonic(), 0)

    async def hold(self, lane: str, seconds: float) -> None:
        self._free_at[lane] = max(self._free_at.get(lane, 0), time.monotonic() + seconds)

    async def run(self) -> None:
        """Exchange jobs with other replicas until cancelled."""
