"""`miner task` and `miner finish`, for a coordinator."""

import sys
from collections.abc import Iterator

import click

from minerd_client._messages import Json
from minerd_client.cli import options
from minerd_client.cli.completion import run_argument
from minerd_client.cli.follow import exit_unless_well, show_run
from minerd_client.cli.output import Command, Group, emit
from minerd_protocol._wording import describe
from minerd_protocol._wording.display import plural

_attempt = options.group(
    run_argument,
    click.argument("task_id", metavar="TASK"),
    click.option("--attempt", type=options.POSITIVE, metavar="N", required=True),
    options.agent,
)


def _call(method: str, agent: str | None, params: Json) -> Json:
    with options.connect(agent) as connection:
        return connection.call(method, params)


@click.group(cls=Group)
def task() -> None:
    """Take, read and report the tasks of a prepared run."""


@task.command("next")
@run_argument
@click.option("--delegate", metavar="NAME", help="Who will do the task, if not you.")
@options.agent
def next_task(reference: str, delegate: str | None, agent: str | None) -> None:
    """Open an attempt at the next task."""
    given = _call("task.next", agent, {"run": reference, "delegate": delegate})
    emit(given, lambda: _describe(given, reference))


def _describe(given: Json, reference: str) -> Iterator[str]:
    if given["taskId"] is None:
        yield given["nextStep"]
        if given["canFinish"]:
            yield f"  miner finish {reference} --coverage-verified --workers-finished"
        return
    which = f"{reference} {given['taskId']} --attempt {given['attempt']}"
    yield from describe.facts(
        [
            ("Task", f"{given['taskId']} ({given['kind']}), attempt {given['attempt']}"),
            ("Read", f"miner task read {which} --page 1   ({plural(given['pages'], 'page')})"),
            ("  or", ", ".join([given["instructionsPath"], *given["inputPaths"]])),
            ("Write", given["outputPath"]),
            ("Then", f"miner task report {which}"),
        ]
    )


@task.command()
@_attempt
@click.option("--page", type=options.POSITIVE, default=1, metavar="N")
def read(reference: str, task_id: str, attempt: int, agent: str | None, page: int) -> None:
    """Print a page of the instructions and the input."""
    wanted = {"run": reference, "task": task_id, "attempt": attempt, "page": page}
    got = _call("task.read", agent, wanted)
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
    sent = {"run": reference, "task": task_id, "attempt": attempt, "text": text}
    receipt = _call("task.report", agent, sent)
    found = f"{plural(receipt['findings'], 'finding')}, delivery {receipt['delivery']}"
    emit(receipt, lambda: [f"Accepted {task_id}: {found}. {describe.tasks(receipt)} analysed."])


@task.command()
@_attempt
@click.option("--reason", required=True, metavar="TEXT", help="Such as too little context.")
def fail(reference: str, task_id: str, attempt: int, agent: str | None, reason: str) -> None:
    """Give up an attempt. This blocks the run."""
    sent = {"run": reference, "task": task_id, "attempt": attempt, "reason": reason}
    run = _call("task.fail", agent, sent)
    emit(run, lambda: describe.run_facts(run))


@click.command(cls=Command)
@run_argument
@click.option("--coverage-verified", is_flag=True, help="Every input was read to its end.")
@click.option("--workers-finished", is_flag=True, help="No delegate is still at work.")
@options.agent
def finish(
    reference: str, coverage_verified: bool, workers_finished: bool, agent: str | None
) -> None:
    """Write the summary of a coordinator's run."""
    said = {"coverageVerified": coverage_verified, "workersFinished": workers_finished}
    with options.connect(agent) as connection:
        run = connection.call("run.finish", {"run": reference, **said})
        show_run(connection, run, brief=True)
    exit_unless_well(run)
