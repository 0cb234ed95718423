"""How much Kairo says in each channel, and muting one alert."""

from datetime import datetime, timedelta
from typing import cast

from kairo_bot.core.alert import Alert, Mode
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import posts, state
from kairo_bot.store.database import Tx

LONGEST_MUTE = timedelta(days=30)


async def mode(kairo: Kairo, channel: str) -> Mode:
    return await kairo.db.read(mode_of, channel)


def mode_of(tx: Tx, channel: str) -> Mode:
    return cast(Mode, state.get(tx, f"mode:{channel}") or "on")


async def set_mode(kairo: Kairo, channel: str, mode: Mode) -> None:
    await kairo.db.write(state.put, f"mode:{channel}", mode)


def muted_until(tx: Tx, alert: Alert, now: datetime) -> datetime | None:
    until = state.get(tx, _mute_key(alert), now)
    return datetime.fromisoformat(until) if until else None


async def mute(kairo: Kairo, alert: Alert, period: timedelta) -> datetime:
    """Post nothing for new firings of this alert in its channel. A period of zero unmutes."""
    until = kairo.now() + min(period, LONGEST_MUTE)

    def commit(tx: Tx) -> None:
        state.put(tx, _mute_key(alert), until.isoformat(), until)
        posts.redraw(tx, alert.id)

    await kairo.db.write(commit)
    return until


def _mute_key(alert: Alert) -> str:
    return f"mute:{alert.channel}:{alert.subject.signature}:{alert.failure}"
