"""`miner report`."""

import click

from minerd_client.cli.output import Command


@click.command(cls=Command)
def report() -> None:
    """Not built yet."""
    raise click.ClickException("Not built yet.")
