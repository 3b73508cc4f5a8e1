"""`miner share`."""

import click

from minerd_client.cli.output import Command


@click.command(cls=Command)
def share() -> None:
    """Not built yet."""
    raise click.ClickException("Not built yet.")
