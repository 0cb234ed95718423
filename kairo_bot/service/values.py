"""Small values that a front end keeps by name, such as how far a backfill has come."""

from datetime import datetime

from kairo_bot.service.kairo import Kairo
from kairo_bot.store import state


async def get(kairo: Kairo, key: str) -> str | None:
    return await kairo.db.read(state.get, key)


async def put(kairo: Kairo, key: str, value: str, expires_at: datetime | None = None) -> None:
    await kairo.db.write(state.put, key, value, expires_at)
