"""What an investigation may look at. The model gives only values: every target comes from configuration."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from kairo_bot.core.alert import Alert
from kairo_bot.core.brief import Brief, Query
from kairo_bot.core.errors import InvalidInput
from kairo_bot.core.live import CLOCK_SKEW, RECENT
from kairo_bot.core.model import clip
from kairo_bot.core.page import as_text
from kairo_bot.live import runbooks, warehouse
from kairo_bot.live.catalogue import names_in
from kairo_bot.prose.episodes import describe
from kairo_bot.service.briefs import probing
from kairo_bot.service.briefs.recall import recall
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import changes, episodes

_MOST_EPISODES = 4
_LONGEST_EPISODE = 2_000
_MOST_ROWS = 30
_SQL_SECONDS = 10


class Seen(NamedTuple):
    text: str
    incident_ids: tuple[str, ...] = ()


Look = Callable[[str], Awaitable[Seen]]


def offered(kairo: Kairo, alert: Alert, use_memory: bool) -> dict[str, tuple[str, Look]]:
    """The available tools by name, each with the description that the model reads."""
    config, warehouse = kairo.settings.config, kairo.settings.kairo_warehouse_url
    is_sqlite = warehouse and warehouse.get_secret_value().startswith("sqlite:")
    dialect = "SQLite; see sqlite_master" if is_sqlite else "PostgreSQL; see information_schema"
    probes, pipelines = ", ".join(probe.name for probe in config.probes), ", ".join(config.pipelines)
    every = (
        (use_memory, "recall", "Past incidents like the symptoms given as input.", _recall),
        (True, "changes", "The past week's deploys around the service given as input.", _changes),
        (config.runbooks, "runbook", "Give symptoms to find a runbook, or its path to read it.", _runbook),
        (probes, "probe", f"Run a live check. The input is one of: {probes}.", _probe),
        (warehouse, "sql", f"Run one SELECT on the warehouse ({dialect}).", _sql),
        (pipelines, "pipeline_sql", f"Read a pipeline's SQL. The input is one of: {pipelines}.", _pipeline),
    )
    return {name: (does, partial(look, kairo, alert)) for wanted, name, does, look in every if wanted}


async def precedents(kairo: Kairo, brief: Brief) -> Seen:
    """The full text of a brief's episodes. With no match there are none, so the model can cite none."""
    present = [finding.text for finding in brief.present]
    if not brief.precedent:
        return Seen("\n".join(["No match in memory.", *present]))
    rivals = [match for match in brief.matches if match.rival]
    ids = dict.fromkeys(each.incident_id for each in (brief.precedent, *rivals, *brief.citations))
    known = await kairo.db.read(episodes.load, list(ids))
    found = [known[each] for each in ids if each in known]
    pages = [clip(as_text(describe(each, kairo.now())), _LONGEST_EPISODE) for each in found[:_MOST_EPISODES]]
    text = "\n\n".join([f"A {brief.verdict.replace('_', ' ')}.", *present, *pages])
    return Seen(text, tuple(each.incident_id for each in found))


async def _recall(kairo: Kairo, alert: Alert, text: str) -> Seen:
    return await precedents(kairo, await recall(kairo, Query(text=text), alert.private_to))


async def _changes(kairo: Kairo, _alert: Alert, service: str) -> Seen:
    catalogue, now = kairo.live.catalogue, kairo.now()
    service = next(filter(catalogue.knows, names_in(service)), service.partition(" ")[0])
    names = catalogue.with_aliases([service, *catalogue.dependencies(service)])
    found = await kairo.db.read(changes.newest, names, now - 7 * RECENT, now + CLOCK_SKEW, _MOST_ROWS)
    rows = [f"{each.at:%Y-%m-%d %H:%M} UTC, {each.service}: {clip(each.summary, 300)}" for each in found]
    return Seen("\n".join(rows) or "None were reported to Kairo, which does not prove that there were none.")


async def _runbook(kairo: Kairo, _alert: Alert, wanted: str) -> Seen:
    def look() -> str:
        settings = kairo.settings.config.runbooks
        assert settings
        if wanted in runbooks.scan(settings.path):
            return runbooks.read(settings.path, wanted)[1].full_text or ""
        best = kairo.live.best_runbook(kairo.memory.analyser.read(Query(text=wanted)))
        return best.text if best else "No runbook matches."

    return Seen(await asyncio.to_thread(look))


async def _probe(kairo: Kairo, alert: Alert, name: str) -> Seen:
    probe = next((each for each in kairo.settings.config.probes if each.name == name), None)
    if not probe:
        raise InvalidInput("there is no such probe")
    subject = alert.subject.model_copy(update={"service": probe.service or alert.service})
    return Seen((await probing.run(kairo, alert.model_copy(update={"subject": subject}), probe)).text)


async def _sql(kairo: Kairo, _alert: Alert, sql: str) -> Seen:
    url = kairo.settings.kairo_warehouse_url
    assert url
    sql = sql.removeprefix("```sql").strip("`")
    found = await asyncio.to_thread(warehouse.query, url.get_secret_value(), sql, {}, _SQL_SECONDS, _MOST_ROWS)
    return Seen("\n".join(map(" | ".join, [found.columns, *found.rows])) + "\nand more" * found.more)


async def _pipeline(kairo: Kairo, _alert: Alert, name: str) -> Seen:
    if not (path := kairo.settings.config.pipelines.get(name)):
        raise InvalidInput("there is no such pipeline")
    return Seen(await asyncio.to_thread(path.read_text, encoding="utf-8-sig", errors="replace"))
