"""`miner mine` and `miner prepare`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from minerd_client._messages import Json
from minerd_client._wire import Connection
from minerd_client.cli import options, questions
from minerd_client.cli.follow import carry_through
from minerd_client.cli.output import Command, on_terminal, tell, warn
from minerd_client.cli.progress import showing_progress
from minerd_protocol._wording import describe
from minerd_protocol.errors import InvalidParams, MinerError


@click.command(cls=Command)
@click.argument("goal", required=False)
@options.selection
@options.place
@options.cut
@options.analyst
@options.agent
def mine(**given: Any) -> None:
    """Do the whole job: select, cut, analyse and summarise.

    On a terminal it asks for what you leave out.
    """
    with options.connect(given["agent"]) as connection:
        run_job(connection, given)


@click.command(cls=Command)
@click.argument("goal")
@options.selection
@options.place
@options.cut
@options.delegates
@options.concurrency
@options.yes
@options.agent
def prepare(**given: Any) -> None:
    """Select and cut, and leave the tasks to a coordinator."""
    with options.connect(given["agent"]) as connection:
        run_job(connection, {**given, "analyst": "coordinator", "detach": False})


def run_job(connection: Connection, given: Json) -> None:
    intake = connection.call("run.open")
    warn(intake["warnings"])
    with cancelled_on_failure(connection, intake["runId"]):
        if not given["yes"] and on_terminal():
            questions.ask_missing(connection, given, intake["suggestions"])
        settings = {
            **{name: given[name] for name in ("goal", "workdir", "name", "detail")},
            **options.analyst_params(given),
            "taskTokens": given["task_tokens"],
            "redact": not given["no_redact"],
        }
        selection = {"run": intake["runId"], **options.selection_params(given)}
        run = confirm_coverage(connection, selection, settings, given["yes"])
    carry_through(connection, run, given)


@contextmanager
def cancelled_on_failure(connection: Connection, run_id: str) -> Iterator[None]:
    """An abandoned intake would go on taking up its agent's slot."""
    # A closed terminal must get as far as the clean-up, too.
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except BaseException:
        with suppress(MinerError):
            connection.call("run.cancel", {"run": run_id})
        raise


def confirm_coverage(connection: Connection, selection: Json, settings: Json, yes: bool) -> Json:
    """Shows what the selection covers and, once that is confirmed, starts the cut."""
    with showing_progress(connection):
        selected = connection.call("run.select", selection)
    coverage, reference = selected["coverage"], {"run": selection["run"]}
    if coverage["sessions"] or coverage["unsupported"]["sessions"]:
        tell(["", *describe.coverage(coverage), ""])
    # There is no point in asking where the daemon will refuse and say why.
    if not yes and not selected["refusal"]:
        if not on_terminal():
            raise InvalidParams("This coverage needs your confirmation.", "Pass --yes to give it.")
        questions.approve("Go ahead?", default=True)
    confirmation = {**reference, **settings, "coverageId": selected["coverageId"]}
    warn(connection.call("run.confirm", confirmation)["warnings"])
    return connection.call("run.prepare", reference)
