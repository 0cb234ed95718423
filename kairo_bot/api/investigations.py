"""Routes that start an investigation and follow its steps."""

import asyncio
from contextlib import suppress
from itertools import count

from aiohttp import web
from pydantic import Field

from kairo_bot.api.routing import API_CALLER, Call, Route
from kairo_bot.core.actor import Actor
from kairo_bot.core.errors import InvalidInput, KairoError
from kairo_bot.core.investigation import Step
from kairo_bot.core.model import Input, Model, Name, Words
from kairo_bot.service.kairo import Kairo
from kairo_bot.service.llm import investigating

_POLL_SECONDS = 0.2  # The database is polled, because another replica may be writing the steps.
_POLLS_BETWEEN_PINGS = 50  # Keeps proxies from closing the stream, and shows when the reader has gone.
_HEADERS = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class NewInvestigation(Input):
    question: Words = Field(description="An alert's text, or a question.")
    triage_id: Name | None = Field(None, description="The alert that the question is about.")
    use_memory: bool = True


class Investigation(Model):
    id: str
    steps: list[Step]


async def investigate(call: Call, body: NewInvestigation) -> Investigation:
    """Start an investigation with the LLM. Answers at once."""
    name = await investigating.start(
        call.kairo, body.question, API_CALLER, use_memory=body.use_memory, alert_id=body.triage_id
    )
    return Investigation(id=name, steps=await investigating.steps(call.kairo, name, API_CALLER))


async def show(call: Call) -> Investigation:
    """An investigation's steps so far."""
    name = call.request.match_info["id"]
    return Investigation(id=name, steps=await investigating.steps(call.kairo, name, API_CALLER))


async def events(call: Call) -> web.StreamResponse:
    """An investigation's steps as server-sent events, resuming after `Last-Event-ID`."""
    return await stream(call.kairo, call.request, call.request.match_info["id"], API_CALLER)


async def stream(kairo: Kairo, request: web.Request, investigation_id: str, actor: Actor) -> web.StreamResponse:
    last_seen = request.headers.get("Last-Event-ID") or "0"
    if not (last_seen.isdecimal() and len(last_seen) < 8):
        raise InvalidInput("Last-Event-ID: it is not a step's number")
    sent, known = int(last_seen), await investigating.steps(kairo, investigation_id, actor)
    if known[-1].is_last and sent >= known[-1].number:
        return web.Response(status=204)  # Tells a browser to stop reconnecting.
    response = web.StreamResponse(headers=_HEADERS)
    with suppress(ConnectionError, KairoError):  # A reader that reconnects is told what went wrong.
        await response.prepare(request)
        for poll in count(1):
            for step in known[sent:]:
                await response.write(f"id: {step.number}\ndata: {step.model_dump_json()}\n\n".encode())
                sent = step.number
            if known[-1].is_last or kairo.not_ready:
                break
            if poll % _POLLS_BETWEEN_PINGS == 0:
                await response.write(b":\n\n")
            await asyncio.sleep(_POLL_SECONDS)
            known = await investigating.steps(kairo, investigation_id, actor)
    return response


ROUTES = [
    Route("POST", "/api/investigations", investigate),
    Route("GET", "/api/investigations/{id}", show),
    Route("GET", "/api/investigations/{id}/events", events),
]
