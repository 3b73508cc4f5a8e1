"""`miner mark`."""

import click

from minerd_client.cli.output import Command


@click.command(cls=Command)
def mark() -> None:
    """Not built yet."""
    raise click.ClickException("Not built yet.")


@click.command(cls=Command)
def again() -> None:
    """Not built yet."""
    raise click.ClickException("Not built yet.")


@click.command(cls=Command)
def compare() -> None:
    """Not built yet."""
    raise click.ClickException("Not built yet.")
