"""`miner mine` and `miner prepare`."""

from contextlib import suppress
from typing import Any

import click

from minerd_client.cli import options, questions, views
from minerd_client.cli.follow import exit_unless_well, follow, show_run
from minerd_client.cli.output import Command, on_terminal, tell, warn
from minerd_client.cli.progress import showing_progress
from minerd_client.messages import Json
from minerd_client.wire import Connection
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
    reference = {"run": intake["runId"]}
    warn(intake["warnings"])
    try:
        if not given["yes"] and on_terminal():
            questions.ask_missing(connection, given, intake["suggestions"])
        _confirm(connection, reference, given)
        run = connection.call("run.prepare", reference)
    except BaseException:
        # Otherwise the run would go on taking up its agent's slot.
        with suppress(MinerError):
            connection.call("run.cancel", reference)
        raise
    if run["goal"] and run["analyst"] == "signals":
        warn(["the signals analyst follows fixed rules and will not interpret your goal."])
    if not given["detach"]:
        try:
            until = "prepared" if run["analyst"] == "coordinator" else "ended"
            run = follow(connection, run["runId"], until)
        except KeyboardInterrupt:
            run = connection.call("run.cancel", reference)
    show_run(connection, run, brief=True)
    exit_unless_well(run)


def _confirm(connection: Connection, reference: Json, given: Json) -> None:
    with showing_progress(connection):
        selected = connection.call("run.select", reference | options.selection_params(given))
    coverage = selected["coverage"]
    if coverage["sessions"] or coverage["unsupported"]["sessions"]:
        tell(["", *views.coverage(coverage), ""])
    # There is no point in asking where the daemon will refuse and say why.
    if not given["yes"] and not selected["refusal"]:
        if not on_terminal():
            raise InvalidParams("This coverage needs your confirmation.", "Pass --yes to give it.")
        click.confirm("Go ahead?", default=True, abort=True, err=True)
    confirmation = {
        "coverageId": selected["coverageId"],
        "goal": given["goal"],
        "workdir": given["workdir"],
        "name": given["name"],
        "analyst": given["analyst"],
        "delegates": given["delegates"],
        "detail": given["detail"],
        "taskTokens": given["task_tokens"],
        "redact": not given["no_redact"],
    }
    warn(connection.call("run.confirm", reference | confirmation)["warnings"])
