"""`miner runs`, `show`, `watch` and `verify`."""

import re
from collections.abc import Iterator
from datetime import datetime

import click

from minerd_client.cli import finding_text, options
from minerd_client.cli.completion import run_argument
from minerd_client.cli.follow import exit_if_stopped, follow, show_run
from minerd_client.cli.output import FAILED, MinerCommand, complain, emit, table
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import plural

_TASKS_A_PAGE = 50


@click.command(cls=MinerCommand)
@click.option("--workdir", type=click.Path(file_okay=False), help="Only the runs in this folder.")
@click.option("--limit", type=options.POSITIVE, metavar="N", help="At most this many.")
@click.option(
    "--offset", type=click.IntRange(min=0), default=0, metavar="N", help="Skip this many."
)
def runs(workdir: str | None, limit: int | None, offset: int) -> None:
    """List runs, newest first."""
    with options.connect() as connection:
        page = connection.call("run.list", {"workdir": workdir, "limit": limit, "offset": offset})
    emit(page, lambda: _listing(page))


def _listing(page: dicts.RunList) -> Iterator[str]:
    def row(run: dicts.RunInfo) -> tuple[object, ...]:
        started = datetime.fromisoformat(run["createdAt"]).astimezone().strftime("%Y-%m-%d %H:%M")
        # A run is named after its day unless the user names it.
        name = "" if re.fullmatch(r"\d{4}-\d\d-\d\d", run["name"]) else f"{run['name']}: "
        repeats = f" (repeats {run['againOf']})" if run["againOf"] else ""
        about = run_text.projects(run), f"{name}{run_text.goal(run)}{repeats}"
        return run["runId"], started, run["state"], run_text.tasks(run), *about

    if page["runs"]:
        yield from table(
            ("Run", "Started", "State", ">Tasks", "Project", "Goal"), map(row, page["runs"])
        )
    if not page["total"]:
        yield "There is no run yet. Start one with `miner mine`."
    elif len(page["runs"]) < page["total"]:
        yield f"{len(page['runs'])} of {plural(page['total'], 'run')}."
    for broken in page["broken"]:
        yield f"{broken['message']} {broken['hint']}"


@click.command(cls=MinerCommand)
@run_argument
@click.argument("part", metavar="[FINDING|TASK|summary|tasks]", required=False)
@click.option(
    "--page", type=options.POSITIVE, default=1, metavar="N", help="Of quotes, text or tasks."
)
def show(reference: str, part: str | None, page: int) -> None:
    """Show a run, a finding in context, a task's output, the summary or the tasks.

    RUN is an id, a unique prefix of one, a folder, or `last`. FINDING is its number or its id.
    """
    with options.connect() as connection:
        if part is None:
            show_run(connection, connection.call("run.show", {"run": reference}))
        elif part == "tasks":
            tasks = connection.call(
                "run.tasks",
                {
                    "run": reference,
                    "offset": (page - 1) * _TASKS_A_PAGE,
                    "limit": _TASKS_A_PAGE,
                },
            )
            emit(tasks, lambda: _task_table(tasks, page))
        elif part == "summary" or re.fullmatch(r"T\d+|R\d+/S\d+", part):
            text = connection.call(
                "run.text",
                {"run": reference, "task": None if part == "summary" else part, "page": page},
            )
            emit(text, lambda: [text["text"].removesuffix("\n"), *_footer(page, text["pages"])])
        else:
            finding = connection.call(
                "run.context", {"run": reference, "finding": part, "page": page}
            )
            emit(
                finding,
                lambda: [*finding_text.whole_finding(finding), *_footer(page, finding["pages"])],
            )


def _task_table(tasks: dicts.TaskPage, page: int) -> list[str]:
    rows = ((t["taskId"], t["status"], t["attempts"], t["reason"] or "") for t in tasks["tasks"])
    pages = -(-tasks["total"] // _TASKS_A_PAGE)
    return [*table(("Task", "Status", ">Attempts", "Reason"), rows), *_footer(page, pages)]


def _footer(page: int, pages: int) -> list[str]:
    return [f"[page {page} of {pages}; --page N shows another]"] if pages > 1 else []


@click.command(cls=MinerCommand)
@run_argument
def watch(reference: str) -> None:
    """Follow a run until it ends. Ctrl-C leaves it running."""
    with options.connect() as connection:
        run = follow(connection, reference)
        show_run(connection, run)
    exit_if_stopped(run)
    if run["state"] != "completed":
        complain("The run has not ended, but this daemon does not hold it now.", "Watch it again.")
        click.get_current_context().exit(FAILED)


@click.command(cls=MinerCommand)
@run_argument
@click.pass_context
def verify(ctx: click.Context, reference: str) -> None:
    """Recheck a run's digests, ledger, quotes and counts."""
    with options.connect() as connection:
        result = connection.call("run.verify", {"run": reference})
    checked = f"{plural(result['files'], 'file')} and {plural(result['quotes'], 'quote')} checked"
    problems = result["problems"]
    verdict = f"has {plural(len(problems), 'problem')}" if problems else f"is intact: {checked}"
    emit(result, lambda: [*problems, f"{result['path']} {verdict}."])
    ctx.exit(0 if result["ok"] else FAILED)
