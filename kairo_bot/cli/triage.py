"""`kairo triage`."""

import click

from kairo_bot.cli.running import channel_option, run, show
from kairo_bot.core.brief import Query
from kairo_bot.core.model import MAX_TEXT
from kairo_bot.prose import briefs
from kairo_bot.service.briefs.recall import recall
from kairo_bot.service.kairo import Kairo


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--service")
@click.option("--vendor")
@click.option("--region")
@channel_option
@click.option("--explain", is_flag=True, help="Show the shared terms and each signal.")
@click.option("--json", "as_json", is_flag=True, help="Print the brief as JSON.")
def triage(text: tuple[str, ...], channel: str | None, explain: bool, as_json: bool, **about: str | None) -> None:
    """Print the brief for an alert. TEXT `-` reads standard input."""
    words = " ".join(text)
    if words == "-":
        words = click.open_file("-", encoding="utf-8-sig", errors="replace").read(MAX_TEXT + 1)
    query = Query.model_validate({"text": words, **about})

    async def work(kairo: Kairo) -> None:
        await kairo.live.refresh()
        brief = await recall(kairo, query, channel)
        if as_json:
            click.echo(brief.model_dump_json(indent=2))
            return
        show(briefs.describe(brief, kairo.now()))
        if explain:
            click.echo()
            show(briefs.explain(brief, kairo.now()))

    run(work, with_bank=True)
