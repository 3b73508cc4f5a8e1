"""`miner task` and `miner finish`, for a coordinator."""

import sys
from collections.abc import Iterator

import click

from minerd_client.cli import next_steps, options
from minerd_client.cli.completion import run_argument
from minerd_client.cli.follow import exit_if_stopped, show_run
from minerd_client.cli.next_steps import as_owner
from minerd_client.cli.output import MinerCommand, MinerGroup, emit
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import plural

_attempt = options.group(
    run_argument,
    click.argument("task_id", metavar="TASK"),
    click.option("--attempt", type=options.POSITIVE, metavar="N", required=True),
    options.agent,
)


@click.group(cls=MinerGroup)
def task() -> None:
    """Take, read and report the tasks of a prepared run."""


@task.command("next")
@run_argument
@click.option("--delegate", metavar="NAME", help="Who will do the task, if not you.")
@options.agent
def next_task(reference: str, delegate: str | None, agent: str | None) -> None:
    """Open an attempt at the next task."""
    with options.connect(agent) as connection:
        assigned = connection.call("task.next", {"run": reference, "delegate": delegate})
        run = connection.call("run.show", {"run": reference})
    emit(assigned, lambda: _describe(assigned, run))


def _describe(assigned: dicts.Assignment, run: dicts.RunInfo) -> Iterator[str]:
    if assigned["taskId"] is None:
        yield assigned["nextStep"]
        if assigned["canFinish"]:
            yield f"  {as_owner(run, 'finish', '--coverage-verified', '--workers-finished')}"
        return
    which = assigned["taskId"], "--attempt", assigned["attempt"]
    title = f"{assigned['taskId']} ({assigned['kind']}), attempt {assigned['attempt']}"
    yield from run_text.facts(
        [
            ("Task", f"{title}, {plural(assigned['pages'], 'page')}"),
            ("Read", as_owner(run, "task read", *which, "--page", 1)),
            ("  or", ", ".join([assigned["instructionsPath"] or "", *assigned["inputPaths"]])),
            ("Write", assigned["outputPath"]),
            ("Then", as_owner(run, "task report", *which)),
        ]
    )


@task.command()
@_attempt
@click.option("--page", type=options.POSITIVE, default=1, metavar="N")
def read(reference: str, task_id: str, attempt: int, agent: str | None, page: int) -> None:
    """Print a page of the instructions and the input."""
    with options.connect(agent) as connection:
        got = connection.call(
            "task.read", {"run": reference, "task": task_id, "attempt": attempt, "page": page}
        )
    end = "all pages delivered" if got["delivered"] else "some pages are unread"
    if page < got["pages"]:
        end = f"go on with --page {page + 1}"
    footer = f"[page {page} of {got['pages']}; {end}]"
    emit(got, lambda: [got["text"], footer])


@task.command()
@_attempt
@click.option("--stdin", is_flag=True, help="Take the output from stdin, not from its file.")
def report(reference: str, task_id: str, attempt: int, agent: str | None, stdin: bool) -> None:
    """Have the attempt's output checked and accepted."""
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if stdin else None
    with options.connect(agent) as connection:
        receipt = connection.call(
            "task.report", {"run": reference, "task": task_id, "attempt": attempt, "text": text}
        )
        run = connection.call("run.show", {"run": reference})
    found = f"{plural(receipt['findings'], 'finding')}, delivery {receipt['delivery']}"
    accepted = f"Accepted {task_id}: {found}. {run_text.tasks(receipt)} analysed."
    step = [] if run["state"] == "blocked" else [f"Next: {as_owner(run, 'task next')}"]
    emit(receipt, lambda: [accepted, *step])


@task.command()
@_attempt
@click.option("--reason", required=True, metavar="TEXT", help="Such as too little context.")
def fail(reference: str, task_id: str, attempt: int, agent: str | None, reason: str) -> None:
    """Give up an attempt. This blocks the run."""
    with options.connect(agent) as connection:
        run = connection.call(
            "task.fail", {"run": reference, "task": task_id, "attempt": attempt, "reason": reason}
        )
    emit(run, lambda: [*run_text.run_facts(run), f"To go on: {next_steps.resume(run)}"])


@click.command(cls=MinerCommand)
@run_argument
@click.option("--coverage-verified", is_flag=True, help="Every input was read to its end.")
@click.option("--workers-finished", is_flag=True, help="No delegate is still at work.")
@options.agent
def finish(
    reference: str, coverage_verified: bool, workers_finished: bool, agent: str | None
) -> None:
    """Write the summary of a coordinator's run."""
    request: dicts.FinishParams = {
        "run": reference,
        "coverageVerified": coverage_verified,
        "workersFinished": workers_finished,
    }
    with options.connect(agent) as connection:
        run = connection.call("run.finish", request)
        show_run(connection, run, brief=True)
    exit_if_stopped(run)
