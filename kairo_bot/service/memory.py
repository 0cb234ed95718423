"""The recall index as a cache of SQL, and the threads that keep its work off the event loop."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import structlog

from kairo_bot.core.brief import Query
from kairo_bot.core.episode import Episode
from kairo_bot.core.errors import Unavailable
from kairo_bot.settings import Settings
from kairo_bot.store import memory_log
from kairo_bot.store.database import Database

if TYPE_CHECKING:
    from kairo_bot.recall.analyser import AnalysedQuery, Analyser
    from kairo_bot.recall.index import Index

log = structlog.get_logger()
T = TypeVar("T")

_PAGE = 1_000


class Memory:
    """Loads the model and the index on first use, because most commands need neither."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._analyser: Analyser | None = None
        self._when_idle: Analyser | None = None
        self._index: Index | None = None
        self._ahead: tuple[Query, Future[AnalysedQuery]] | None = None
        self._revision = self._in_use = 0
        self._lock = threading.RLock()
        self._recalling = ThreadPoolExecutor(2, "recall")
        self._digesting = ThreadPoolExecutor(1, "digest")  # One, so that an import leaves a core for briefs.
        self.problem: str | None = None

    @property
    def analyser(self) -> "Analyser":
        """Blocks."""
        if self._analyser is None:
            with self._lock:
                self._analyser = self._analyser or self._load_analyser()
        return self._analyser

    def read_ahead(self, query: Query) -> None:
        """Start on a new alert's embedding, on another core, while the alert is still being committed."""
        if self._analyser:
            self._ahead = query, self._recalling.submit(self._analyser.read, query)

    def read(self, query: Query) -> "AnalysedQuery":
        """Blocks."""
        ahead = self._ahead
        if ahead and ahead[0] == query and not ahead[1].cancel():  # Never wait for one that has not begun.
            return ahead[1].result()
        return ((self._in_use == 1 and self._when_idle) or self.analyser).read(query)

    async def use(self, work: Callable[["Index"], T]) -> T:
        """Run `work` in a thread, on an index that holds everything committed so far by any process."""
        return await self._run(self._recalling, lambda: work(self._caught_up()))

    async def catch_up(self) -> None:
        await asyncio.to_thread(self._caught_up)

    async def warm_up(self) -> None:
        """For a server, to which the time of each recall matters more than the time to start."""
        await self.catch_up()
        self._when_idle = await asyncio.to_thread(self.analyser.on_two_threads)

    async def pack(self, episodes: Sequence[Episode]) -> list[bytes]:
        """The costly part of storing, done before the transaction and once for every replica."""
        return await self._run(self._digesting, lambda: [self.analyser.pack(episode) for episode in episodes])

    async def _run(self, threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        self._in_use += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(threads, work)
        finally:
            self._in_use -= 1

    def close(self) -> None:
        self._digesting.shutdown(cancel_futures=True)
        self._recalling.shutdown(cancel_futures=True)

    def _load_analyser(self) -> "Analyser":
        from kairo_bot.recall.analyser import Analyser
        from kairo_bot.recall.embedder import load_embedder
        from kairo_bot.recall.thesaurus import Thesaurus

        embedder = None
        try:
            embedder = None if self._settings.lexical_only else load_embedder(self._settings.kairo_model)
        except Unavailable as error:
            self.problem = str(error)
            log.warning("model_unavailable", reason=self.problem)
        return Analyser(embedder, Thesaurus(self._settings.config.thesaurus))

    def _caught_up(self) -> "Index":
        with self._database.connect() as tx:
            latest = memory_log.latest(tx)
        if self._index is None or self._revision < latest:
            with self._lock:
                from kairo_bot.recall.index import Index

                index = self._index or Index(self.analyser)
                if self._revision < latest:
                    index.update(self._changes(latest))
                self._index, self._revision = index, max(self._revision, latest)
        return self._index

    def _changes(self, latest: int) -> Iterator[tuple[str, bytes | None]]:
        analyser, revision = self.analyser, self._revision
        while revision < latest:
            with self._database.connect() as tx:
                page = memory_log.since(tx, revision, analyser.id, _PAGE)
                undigested = [change.id for change in page if change.live and change.digest is None]
                items = memory_log.contents(tx, undigested) if undigested else {}
            if len(items) == _PAGE:
                log.info("indexing", done=revision, of=latest)
            made = {item_id: analyser.pack(item) for item_id, item in items.items()}
            revision = page[-1].revision
            if made:
                # Only a cache: recall must go on when the disk is full.
                with suppress(Unavailable), self._database.transaction() as tx:
                    memory_log.cache(tx, analyser.id, made.items(), as_of=revision)
            yield from ((change.id, change.digest or made.get(change.id)) for change in page)
