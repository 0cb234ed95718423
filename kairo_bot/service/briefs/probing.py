"""Running an alert's probes once its brief is out, and adding their results to it."""

import asyncio

from kairo_bot.core.alert import Alert
from kairo_bot.core.live import Finding
from kairo_bot.core.probe import Probe
from kairo_bot.service.alerts import updates
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import alerts
from kairo_bot.store.database import Tx

PROBE = "probe"
MOST_PROBES = 5


async def probes_for(kairo: Kairo, alert: Alert) -> list[Probe]:
    catalogue, configured = kairo.live.catalogue, kairo.settings.config.probes
    best, problem = alert.brief and alert.brief.precedent, list[str]()
    if best and any(probe.problem for probe in configured):
        problem = await kairo.memory.use(lambda index: index.problem_of(best.incident_id, alert.private_to))
    service = catalogue.canonical(alert.service or "")
    attached = (
        each for each in configured if each.problem in problem or catalogue.canonical(each.service or "?") == service
    )
    return list(attached)[:MOST_PROBES]


async def run(kairo: Kairo, alert: Alert, probe: Probe) -> Finding:
    """The alert gives only values. What is asked, and of whom, comes from the configuration."""
    from kairo_bot.live.probes import run_probe

    catalogue, service = kairo.live.catalogue, alert.service
    if service and catalogue.canonical(service) != service.casefold():  # The alert uses an alias.
        service = catalogue.canonical(service)
    known = {"service": service, **alert.subject.model_dump(include={"region", "vendor", "severity"})}
    return await run_probe(probe, alert.subject.labels | {name: value for name, value in known.items() if value})


async def probe_alert(kairo: Kairo, alert_id: str) -> None:
    alert = await kairo.db.read(alerts.get, alert_id)
    if not alert or not (probes := await probes_for(kairo, alert)):
        return
    results = await asyncio.gather(*(run(kairo, alert, probe) for probe in probes))

    def commit(tx: Tx) -> None:
        if latest := alerts.get(tx, alert_id):
            updates.save(tx, latest.model_copy(update={"probed": tuple(results)}))

    await kairo.db.write(commit)
