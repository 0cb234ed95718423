"""`kairo backtest`: how well Kairo would have answered this team's own history."""

from collections.abc import Iterator
from pathlib import Path

import click
from tqdm import tqdm

from kairo_bot.cli.running import run
from kairo_bot.recall.backtest import Report
from kairo_bot.recall.plot import plot
from kairo_bot.service.episodes.backtesting import findings, replay, scope, tallies
from kairo_bot.service.kairo import Kairo


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--plot",
    "plot_file",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also draw top-3 accuracy as memory grows, as an SVG file.",
)
def backtest(as_json: bool, plot_file: Path | None) -> None:
    """Replay memory in time order, and count right, wrong and silent answers."""
    if plot_file and plot_file.suffix.lower() != ".svg":
        raise click.UsageError("--plot writes SVG; name a file that ends in .svg.")
    report = run(_replay)
    click.echo(report.model_dump_json(indent=2) if as_json else "\n".join(_table(report)))
    if plot_file:
        plot_file.write_text(plot(report), encoding="utf-8")


async def _replay(kairo: Kairo) -> Report:
    with tqdm(unit="episode", disable=None, leave=False) as bar:

        def progress(total: int) -> None:
            bar.total = total
            bar.update()

        return replay(kairo, progress)


def _table(report: Report) -> Iterator[str]:
    yield scope(report)
    if not report.episodes:
        return
    yield f"\n{'':16}{'right':>8}{'wrong':>8}{'silent':>8}"
    for name, tally in tallies(report).items():
        yield f"{name:16}{tally.right:>8,}{tally.wrong:>8,}{tally.silent:>8,}"
    yield from ("", *findings(report))
    if report.curve:
        yield f"\n{'In memory':>9}{'Recurrences':>13}{'Top 3':>7}"
    for point in report.curve:
        bar = "█" * round(20 * point.top3)
        yield f"{point.episodes:>9,}{point.recurrences:>13,}{point.top3:>7.0%}  {bar}"
