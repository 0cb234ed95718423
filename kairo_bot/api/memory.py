"""Routes that store and recall episodes."""

from pydantic import Field

from kairo_bot.api.routing import API_CALLER, MEGABYTE, Call, Route
from kairo_bot.core.brief import Brief, Query
from kairo_bot.core.episode import Episode
from kairo_bot.core.model import Model
from kairo_bot.service.briefs.recall import recall
from kairo_bot.service.episodes import storing


class Seed(Model):
    incidents: list[Episode] = Field(max_length=20_000, fail_fast=True)


class Stored(Model):
    incident_ids: list[str]
    new: int = 0
    updated: int = 0
    unchanged: int = 0


async def seed(call: Call, body: Seed) -> Stored:
    """Store episodes, all or none. Answers once they can be recalled."""
    results = await storing.store(call.kairo, body.incidents, API_CALLER, "api")
    await call.kairo.memory.catch_up()
    return Stored.model_validate({"incident_ids": [each.incident_id for each in body.incidents], **results})


async def retain(call: Call, body: Episode) -> Stored:
    """Store one episode, or a new version of it."""
    return await seed(call, Seed(incidents=[body]))


async def brief(call: Call, body: Query) -> Brief:
    """The brief for an alert's text. Stores nothing."""
    return await recall(call.kairo, body)


ROUTES = [
    Route("POST", "/api/seed", seed, 32 * MEGABYTE),
    Route("POST", "/api/retain", retain, 4 * MEGABYTE),
    Route("POST", "/api/recall", brief),
]
