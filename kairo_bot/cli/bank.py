"""`kairo bank`."""

from typing import TYPE_CHECKING

import click

from kairo_bot.cli.running import operator, run

if TYPE_CHECKING:
    from kairo_bot.service.kairo import Kairo


@click.group()
def bank() -> None:
    """Copy memory to and from the team's Hindsight bank."""


@bank.command()
def pull() -> None:
    """Rebuild memory from the bank."""
    from tqdm import tqdm

    from kairo_bot.service.episodes import bank_sync

    with tqdm(unit="record", disable=None, leave=False) as progress:
        counts = run(lambda kairo: bank_sync.pull(kairo, operator(), progress.update), with_bank=True)
    click.echo(
        "Pulled: " + (", ".join(f"{number} {kind}" for kind, number in counts.items() if number) or "nothing") + "."
    )


@bank.command()
def push() -> None:
    """Have the server send all shared memory to the bank again."""
    from kairo_bot.service.episodes import bank_sync

    async def work(kairo: "Kairo") -> None:
        await kairo.db.write(bank_sync.start, bank_sync.require_bank(kairo), from_scratch=True)

    run(work, with_bank=True)
    click.echo("Queued. `kairo serve` sends it, and `kairo doctor` shows how much is left.")
