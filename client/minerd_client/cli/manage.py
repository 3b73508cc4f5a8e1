"""`miner cancel`, `resume`, `reuse`, `delete` and `repair`."""

from collections.abc import Sequence
from typing import Unpack

import click

from minerd_client._connection import Connection
from minerd_client.cli import options, questions
from minerd_client.cli.completion import run_argument
from minerd_client.cli.follow import see_to_the_end
from minerd_client.cli.mine import approve_coverage, cancelled_on_failure, start_cut
from minerd_client.cli.output import FAILED, MinerCommand, complain, emit, on_terminal, tell, warn
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol.errors import InvalidParams


def _add_assertions(
    request: dicts.CancelParams, connection: Connection, given: options.OptionValues
) -> None:
    """A prefix or `last` could mean another run than the one that the user has checked."""
    exact = request["run"]
    if "/" in exact:
        exact = connection.call("run.show", {"run": exact})["runId"]
    request |= {
        "previousRuntimeStopped": given["previous_runtime_stopped"],
        "workersFinished": given["workers_finished"],
        "confirmedRunId": exact,
    }


@click.command(cls=MinerCommand)
@run_argument
@options.assertions
@options.agent
@click.pass_context
def cancel(ctx: click.Context, /, **given: Unpack[options.OptionValues]) -> None:
    """Stop a run, whoever owns it. What was accepted is kept."""
    with options.connect(given["agent"]) as connection:
        request: dicts.CancelParams = {"run": given["reference"]}
        _add_assertions(request, connection, given)
        run = connection.call("run.cancel", request)
    emit(run, lambda: run_text.run_facts(run))
    if run["state"] == "cancelling":
        complain(
            "Its delegates may still be at work, so the clean-up is not done.",
            f"Once they have ended: miner cancel {run['runId']} --workers-finished",
        )
        ctx.exit(FAILED)


@click.command(cls=MinerCommand)
@run_argument
@options.analyst
@options.workers
@click.option("--skip-unsupported", is_flag=True, help="If the sources are read again.")
@options.assertions
@click.option("--accept", metavar="TASK", multiple=True, help="Check and take its file as it is.")
@click.option("--set-aside", metavar="TASK", multiple=True, help="Keep its file, and redo it.")
@options.agent
def resume(
    accept: Sequence[str], set_aside: Sequence[str], **given: Unpack[options.OptionValues]
) -> None:
    """Go on with a run, doing only what is missing."""
    with options.connect(given["agent"]) as connection:
        before = connection.call("run.show", {"run": given["reference"]})
        unfinished = before["state"] != "completed"
        if unfinished and not given["yes"]:
            if on_terminal():
                questions.ask_analyst(connection, given, before["analyst"])
            elif not before["cut"]:
                message = (
                    "The run has not read your history yet, so that needs a fresh confirmation."
                )
                raise InvalidParams(message, "Pass --yes to give it.")
        request: dicts.ResumeParams = {
            "run": given["reference"],
            "concurrency": given["concurrency"],
            "workers": given["workers"],
            "skipUnsupported": given["skip_unsupported"],
            "accept": accept,
            "setAside": set_aside,
        }
        options.add_analyst(request, given)
        _add_assertions(request, connection, given)
        run = connection.call("run.resume", request)
        if run["analyst"] != before["analyst"] and not given["analyst"]:
            warn(
                [f"{run['analyst']} takes over from {before['analyst']}, as no --analyst is given."]
            )
        if run["state"] == "intake":
            with cancelled_on_failure(connection, run["runId"]):
                approved = approve_coverage(connection, {"run": run["runId"]}, given["yes"])
                run = start_cut(connection, approved)
        see_to_the_end(connection, run, given)


@click.command(cls=MinerCommand)
@run_argument
@click.argument("goal")
@click.option(
    "--detail",
    type=click.Choice(["prompts"]),
    help="Read only your prompts, which takes a tenth of the tokens.",
)
@options.place
@options.analyst
@options.agent
def reuse(**given: Unpack[options.OptionValues]) -> None:
    """Ask a new question of what another run has read."""
    with options.connect(given["agent"]) as connection:
        if on_terminal() and not given["yes"]:
            questions.ask_analyst(connection, given)
        request: dicts.ReuseParams = {
            "run": given["reference"],
            "goal": given["goal"] or "",
            "detail": given["detail"],
            "workdir": given["workdir"],
            "name": given["name"],
            "concurrency": given["concurrency"],
        }
        options.add_analyst(request, given)
        run = connection.call("run.reuse", request)
        warn(run["warnings"])
        see_to_the_end(connection, run, given)


@click.command(cls=MinerCommand)
@run_argument
@click.option("--confirm", metavar="RUN_ID", help="The run's exact id.")
def delete(reference: str, confirm: str | None) -> None:
    """Delete a run's folder for good."""
    with options.connect() as connection:
        if confirm is None:
            if not on_terminal():
                raise InvalidParams("Deleting needs confirmation.", "Pass --confirm RUN_ID.")
            tell(run_text.run_facts(connection.call("run.show", {"run": reference})))
            confirm = click.prompt("Type the run's id to delete it", err=True)
        deleted = connection.call(
            "run.delete", {"run": reference, "confirmed": True, "confirmedRunId": confirm}
        )
    emit(deleted, lambda: [f"Deleted {deleted['path']}"])


@click.command(cls=MinerCommand)
@click.argument("folder", type=click.Path(file_okay=False))
@click.option("--move-to", type=click.Path(), metavar="PATH", help="Move the folder there.")
@click.option("--delete", "remove", is_flag=True, help="Delete the folder for good.")
def repair(folder: str, move_to: str | None, remove: bool) -> None:
    """Move aside or delete a run folder whose run.json is missing or corrupt."""
    if move_to and remove:
        raise InvalidParams("--move-to and --delete exclude each other.", "Give one of the two.")
    with options.connect() as connection:
        offer = connection.call("run.repair", {"folder": folder})
        if not move_to and not remove:
            move_to = _ask_repair(offer)
        request: dicts.RepairParams = {
            "folder": folder,
            "confirmedFolder": offer["folder"],
            "action": "move" if move_to else "delete",
            "destination": move_to,
        }
        done = connection.call("run.repair", request)
    outcome = f"Moved it to {done['destination']}" if move_to else f"Deleted {done['folder']}"
    emit(done, lambda: [outcome])


def _ask_repair(offer: dicts.Repair) -> str | None:
    """Returns the approved destination, or None for an approved deletion."""
    if not on_terminal():
        raise InvalidParams(
            f"{offer['problem']} Nothing was changed.",
            f"Move it aside (recommended) with --move-to {offer['destination']}, or pass --delete.",
        )
    tell([offer["problem"]])
    choices = click.Choice(["move", "delete"])
    if (
        questions.ask("Move the folder aside (recommended) or delete it", "move", type=choices)
        == "delete"
    ):
        questions.approve(f"Delete {offer['folder']} for good?", default=False)
        return None
    destination: str = questions.ask("Move it to", offer["destination"])
    questions.approve(f"Move {offer['folder']} to {destination}?", default=False)
    return destination
