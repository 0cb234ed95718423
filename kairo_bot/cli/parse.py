"""`kairo parse`."""

import re
from typing import BinaryIO

import click

from kairo_bot.senders.explain import explain, explain_text
from kairo_bot.senders.payload import MAX_BYTES
from kairo_bot.settings import load_settings


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--sender", type=str.lower, metavar="NAME", help="Read FILE as this sender's webhook. By default its fields decide."
)
def parse(file: BinaryIO, sender: str | None) -> None:
    """Show how a Slack event, a webhook body or a pasted alert is read, or why it is ignored.

    `-` reads standard input. Nothing is stored or posted.
    """
    body, roles = file.read(MAX_BYTES + 1), load_settings().config.roles
    is_pasted = not sender and not re.match(rb"\W{0,4}?\s*(?:\{|\[\s*[\[\]{\"\d])", body)
    click.echo(explain_text(body.decode("utf-8-sig", "replace"), roles) if is_pasted else explain(body, sender, roles))
