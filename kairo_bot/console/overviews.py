"""The first page, and the backtest."""

import asyncio
from functools import partial

from aiohttp import web

from kairo_bot.console import triages
from kairo_bot.console.pages import Page, Visit
from kairo_bot.prose import overviews
from kairo_bot.recall.plot import plot
from kairo_bot.service.alerts import overview
from kairo_bot.service.episodes import backtesting
from kairo_bot.service.kairo import Kairo

_MOST_FIRING = 20


def pages(site: web.Application, kairo: Kairo) -> list[Page]:
    replays = backtesting.LatestReport(kairo)
    site.on_cleanup.append(lambda _: replays.aclose())
    return [Page("", home, {"ask": triages.ask}), Page("backtest", partial(backtest, replays))]


async def home(visit: Visit) -> web.Response:
    kairo, actor, now = visit.kairo, visit.actor, visit.kairo.now()
    firing, offenders, scorecard = await asyncio.gather(
        overview.firing(kairo, actor, _MOST_FIRING), overview.offenders(kairo, actor), overview.scorecard(kairo, actor)
    )
    return await visit.draw(
        "home",
        alerts=firing,
        firing=overviews.firing(firing, now),
        offenders=offenders,
        returning=overviews.offenders(offenders, scorecard.days),
        record=overviews.scorecard(scorecard),
        days=scorecard.days,
        now=now,
    )


async def backtest(replays: backtesting.LatestReport, visit: Visit) -> web.Response:
    report, running = await replays.latest()
    return await visit.draw(
        "backtest", report=report, running=running, plot=report and plot(report), backtesting=backtesting
    )
