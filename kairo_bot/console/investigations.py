"""Following an investigation live, alone or beside the same one without memory."""

from aiohttp import web

from kairo_bot import llm
from kairo_bot.api.investigations import stream
from kairo_bot.console.pages import Page, Visit, url
from kairo_bot.core.errors import Unavailable
from kairo_bot.prose.investigations import describe
from kairo_bot.service.llm import investigating


async def show(visit: Visit) -> web.Response:
    kairo, asked = visit.kairo, visit.asked
    runs = {
        run_id: await investigating.steps(kairo, run_id, visit.actor) for run_id in (asked.id, asked.other) if run_id
    }
    return await visit.draw("investigate", runs=runs, describe=describe, refusal=llm.refusal(kairo.settings))


async def start(visit: Visit) -> str:
    return url("investigate", id=await _start(visit, use_memory=True))


async def compare(visit: Visit) -> str:
    run_id = await _start(visit, use_memory=True)
    try:
        return url("investigate", id=run_id, other=await _start(visit, use_memory=False))
    except Unavailable:  # The first run has already started and costs tokens, so show it alone.
        return url("investigate", id=run_id, busy=1)


async def follow(visit: Visit) -> web.StreamResponse:
    return await stream(visit.kairo, visit.request, visit.asked.id, visit.actor)


async def _start(visit: Visit, use_memory: bool) -> str:
    question = visit.typed.get("question", "")
    return await investigating.start(visit.kairo, question, visit.actor, use_memory=use_memory)


PAGES = [Page("investigate", show, {"start": start, "compare": compare}), Page("steps", follow)]
