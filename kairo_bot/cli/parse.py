"""`kairo parse`."""

from typing import BinaryIO

import click

from kairo_bot.senders.explain import explain
from kairo_bot.senders.payload import MAX_BYTES


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--sender", type=str.lower, metavar="NAME", help="Read FILE as this sender's webhook. By default its fields decide."
)
def parse(file: BinaryIO, sender: str | None) -> None:
    """Show how a Slack event or a webhook body is read, or why it is ignored.

    FILE holds JSON; `-` reads standard input. Nothing is stored or posted.
    """
    click.echo(explain(file.read(MAX_BYTES + 1), sender))
