"""`kairo catalogue`."""

import click

from kairo_bot.cli.running import run, show
from kairo_bot.core.errors import InvalidInput
from kairo_bot.core.page import say, section
from kairo_bot.prose.episodes import proposals
from kairo_bot.service.episodes import exporting
from kairo_bot.service.kairo import Kairo


@click.command()
def catalogue() -> None:
    """List services, and dependencies that episodes propose."""

    async def work(kairo: Kairo) -> None:
        await kairo.live.refresh()
        if problem := kairo.live.problems.get("catalogue"):
            raise InvalidInput(problem)
        catalogue, rows = kairo.live.catalogue, []
        for name, service in sorted(catalogue.services.items()):
            known = service.model_dump(exclude_defaults=True)
            about = (f"{key} {value if isinstance(value, str) else ', '.join(value)}" for key, value in known.items())
            rows.append(" · ".join([name, *about]))
        show(section("Services", rows, "bullets") or say("No catalogue is configured."))
        show(proposals(catalogue.proposals(exporting.every_episode(kairo))))

    run(work)
