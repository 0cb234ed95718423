"""Recording deploys and configuration changes."""

from kairo_bot.core.actor import KAIRO
from kairo_bot.core.alert import Message
from kairo_bot.core.live import CLOCK_SKEW, FRESH, Change
from kairo_bot.live.deploys import read_deploy_message
from kairo_bot.service.alerts import updates
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import alerts, changes
from kairo_bot.store.database import Tx


async def record(kairo: Kairo, change: Change) -> Change:
    await kairo.db.write(_save, kairo, change)
    return change


async def record_message(kairo: Kairo, message: Message, text: str) -> None:
    """Record the changes that a message in the deploy channel reports. An edit replaces the earlier ones."""
    found = read_deploy_message(text, message.at, message.link, kairo.live.catalogue.knows)

    def commit(tx: Tx) -> None:
        said_in = f"{message.channel} {message.ts}"
        changes.retract(tx, said_in)
        for change in found:
            _save(tx, kairo, change, said_in)

    if found:  # If "Deploying x" is edited to "Done", the change is kept.
        await kairo.db.write(commit)


def _save(tx: Tx, kairo: Kairo, change: Change, said_in: str | None = None) -> None:
    """Save the change, and redo the brief of any alert that began soon after it: deploys are often reported late."""
    changes.save(tx, change, said_in)
    catalogue, now = kairo.live.catalogue, kairo.now()
    affected = catalogue.with_aliases([change.service, *catalogue.dependants(change.service)])
    firing = alerts.firing_for(tx, affected, now - kairo.settings.quiet_period, now, KAIRO)
    # An alert's service may be known only once it has its brief.
    for alert in {each.id: each for each in (*firing, *alerts.next_without_brief(tx))}.values():
        is_suspect = -CLOCK_SKEW <= alert.started_at - change.at <= FRESH
        if is_suspect and not (alert.brief and change in alert.brief.changes):
            updates.mark_stale(tx, alert)
