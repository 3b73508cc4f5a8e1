"""`miner report`."""

import webbrowser
from pathlib import Path

import click

from minerd_client.cli import options
from minerd_client.cli.completion import run_argument
from minerd_client.cli.output import MinerCommand, emit, tell, wants_json


@click.command(cls=MinerCommand)
@run_argument
@click.option("--no-open", is_flag=True, help="Only print its path, as --json does.")
def report(reference: str, no_open: bool) -> None:
    """Open a run's report.html in the browser."""
    with options.connect() as connection:
        page = connection.call("run.report", {"run": reference})
    emit(page, lambda: [page["path"]])
    if not (no_open or wants_json() or webbrowser.open(Path(page["path"]).as_uri())):
        tell(["No browser was found. Open that file in one, or name one in $BROWSER."])
