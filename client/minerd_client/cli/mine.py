"""`miner mine` and `miner prepare`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Unpack, cast

import click

from minerd_client._connection import Connection
from minerd_client.cli import options, questions
from minerd_client.cli.archive import offer_archive
from minerd_client.cli.follow import see_to_the_end
from minerd_client.cli.guided import agree_on_plan
from minerd_client.cli.output import MinerCommand, on_terminal, tell, warn
from minerd_client.cli.progress import showing_progress
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol.errors import InvalidParams, MinerError


@click.command(cls=MinerCommand)
@click.argument("goal", required=False)
@options.selection
@options.place
@options.cut
@options.analyst
@options.agent
def mine(**given: Unpack[options.OptionValues]) -> None:
    """Find what you keep correcting, or answer a question of your own.

    On a terminal it asks for the goal, and shows a plan with its cost to confirm or change.
    """
    with options.connect(given["agent"]) as connection:
        run_job(connection, given)
        offer_archive(connection, may_ask=not given["yes"])


@click.command(cls=MinerCommand)
@click.argument("goal")
@options.selection
@options.place
@options.cut
@options.delegates
@options.concurrency
@options.yes
@options.agent
def prepare(**given: Unpack[options.OptionValues]) -> None:
    """Read the history, and leave its analysis to an agent."""
    given |= {"analyst": "coordinator", "model": None, "command": None, "max_cost": None}
    with options.connect(given["agent"]) as connection:
        run_job(connection, {**given, "detach": False})


def run_job(connection: Connection, given: options.OptionValues, *, offering: bool = True) -> None:
    intake = connection.call("run.open")
    warn(intake["warnings"])
    with cancelled_on_failure(connection, intake["runId"]):
        if planned := on_terminal() and not given["yes"]:
            confirmation = agree_on_plan(connection, intake, given)
        else:
            run_id = intake["runId"]
            selection: dicts.SelectParams = {"run": run_id, **options.selection_params(given)}
            approved = approve_coverage(connection, selection, given["yes"])
            confirmation = cast(
                dicts.ConfirmParams, options.run_params(run_id, approved["coverageId"], given)
            )
        run = start_cut(connection, confirmation)
    see_to_the_end(connection, run, given, planned=planned, offering=offering)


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


def approve_coverage(
    connection: Connection, selection: dicts.SelectParams, yes: bool, *, repeats: bool = False
) -> dicts.ConfirmParams:
    """Shows what the selection covers, and returns once the user has approved that."""
    with showing_progress(connection):
        selected = connection.call("run.select", selection)
    coverage = selected["coverage"]
    if coverage["sessions"] or coverage["unsupported"]["sessions"] or coverage["mayBelong"]:
        tell(["", *run_text.coverage(coverage, repeats=repeats), ""])
    # There is no point in asking where the daemon will refuse and say why.
    if not yes and not selected["refusal"]:
        if not on_terminal():
            raise InvalidParams("This coverage needs your confirmation.", "Pass --yes to give it.")
        questions.approve("Go ahead?", default=True)
    return {"run": selection["run"], "coverageId": selected["coverageId"]}


def start_cut(connection: Connection, confirmation: dicts.ConfirmParams) -> dicts.RunInfo:
    warn(connection.call("run.confirm", confirmation)["warnings"])
    return connection.call("run.prepare", {"run": confirmation["run"]})
