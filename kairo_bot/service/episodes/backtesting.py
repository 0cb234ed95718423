"""Replaying memory: all of it for the command line, and its latest part in the background for the console."""

import asyncio
import threading
from collections.abc import Callable

from kairo_bot.core.actor import ANYONE
from kairo_bot.core.errors import Unavailable
from kairo_bot.recall.backtest import Report, Tally, backtest
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import episodes, memory_log

LATEST = 500
_REST_SECONDS = 0.02  # A pause after each episode lets briefs and pages have the interpreter.


def replay(kairo: Kairo, progress: Callable[[int], object]) -> Report:
    """Blocks. After each episode, `progress` is told how many there are in all."""
    analyser = kairo.memory.analyser
    with kairo.db.snapshot() as tx:
        history = list(episodes.everything(tx))
        cached = {row.id: row.entry for row in memory_log.since(tx, 0, analyser.id, memory_log.latest(tx))}
    total = sum(bool(episode.started_at) and episode.review != "draft" for episode in history)
    return backtest(
        history,
        analyser,
        lambda each: cached.get(memory_log.id_of(each)) or analyser.pack(each),
        lambda: progress(total),
    )


class LatestReport:
    """Replays the latest shared episodes when asked: one run at a time, and once for each revision."""

    def __init__(self, kairo: Kairo) -> None:
        self._kairo = kairo
        self._revision: int | None = None
        self._report: Report | None = None
        self._run: asyncio.Task[Report] | None = None
        self._closing = threading.Event()

    async def latest(self) -> tuple[Report | None, bool]:
        """The last report, and whether a newer one is on its way. Never waits for a run."""
        revision = await self._kairo.db.read(memory_log.latest)
        if self._run and self._run.done():
            ended, self._run = self._run, None
            if ended.exception():
                self._revision = None  # This caller gets the failure, and the next one a new run.
            self._report = ended.result()
        if not self._run and revision != self._revision:
            self._revision, self._run = revision, asyncio.create_task(asyncio.to_thread(self._replay))
        return self._report, self._run is not None

    async def aclose(self) -> None:
        self._closing.set()
        if self._run:
            await asyncio.gather(self._run, return_exceptions=True)

    def _replay(self) -> Report:
        with self._kairo.db.connect() as tx:
            history, _ = episodes.newest(tx, ANYONE, None, 0, LATEST)
        return backtest(history, self._kairo.memory.analyser, progress=self._rest)

    def _rest(self) -> None:
        if self._closing.wait(_REST_SECONDS):
            raise Unavailable("Kairo is shutting down")


def scope(report: Report) -> str:
    undated = f" Left out {report.undated:,} with no date." if report.undated else ""
    if not report.episodes:
        return f"Memory has no dated episode to replay.{undated} Add some with `kairo import`."
    return f"Episodes replayed: {report.episodes:,}, each against the earlier ones only.{undated}"


def tallies(report: Report) -> dict[str, Tally]:
    return {
        "Recurrences": report.recurrences,
        "First times": report.first_times,
        "Strong matches": report.strong,
        "Boundaries": report.boundaries,
    }


def findings(report: Report) -> list[str]:
    said = ["Silence is the right answer to a first time. A repeat that is not linked counts as one."]
    if not report.curve:
        return [*said, "No episode is linked to an earlier one, so there is no accuracy to measure yet."]
    said += [
        f"Right problem first: {report.top1:.0%}. In the top 3: {report.top3:.0%}.",
        f"Gain over no memory: {report.gain:+.0%} of all episodes (right matches less wrong strong ones).",
    ]
    if report.minutes_at_stake:
        said.append(f"The rightly matched recurrences took {report.minutes_at_stake:,.0f} minutes to resolve.")
    return said
