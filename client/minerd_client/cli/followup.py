"""`miner mark`, `again` and `compare`."""

import shutil
from collections.abc import Iterator
from typing import Literal, Unpack

import click

from minerd_client.cli import finding_text, options
from minerd_client.cli.completion import run_argument
from minerd_client.cli.follow import see_to_the_end
from minerd_client.cli.mine import approve_coverage, cancelled_on_failure, start_cut
from minerd_client.cli.output import MinerCommand, emit, table, tell, wants_json, warn
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import comparison_text, run_text
from minerd_protocol._wording.formats import Heading

_ROWS = 25
_NARROWEST_TITLE = 30
_COLUMNS = ("Id", ">Before", ">After", "Change", "Verdict", "Finding")


@click.command(cls=MinerCommand)
@run_argument
@click.argument("finding")
@click.argument("status", type=click.Choice(["applied", "dismissed", "open"], case_sensitive=False))
@click.option("--at", metavar="DATE|GIT_REV", help="When you did it. [default: now]")
def mark(
    reference: str, finding: str, status: Literal["applied", "dismissed", "open"], at: str | None
) -> None:
    """Record what you did about a finding.

    FINDING is its number or its id. `open` takes a mark back.
    """
    with options.connect() as connection:
        marked = connection.call(
            "run.mark", {"run": reference, "finding": finding, "status": status, "at": at}
        )
    state = comparison_text.mark(marked["mark"]) or "open"
    emit(marked, lambda: [f"{marked['finding']} ({state}): {marked['title']}"])
    warn(marked["warnings"])
    if status == "applied" and not wants_json():
        tell([f"In some weeks: miner again {marked['runId']}, then miner compare last"])


@click.command(cls=MinerCommand)
@run_argument
@options.analyst
@click.option("--skip-unsupported", is_flag=True, help="Go on without unknown formats.")
@options.agent
def again(**given: Unpack[options.OptionValues]) -> None:
    """Repeat a run up to now, and follow its findings.

    The goal, settings and analyst are the earlier run's. A model reads only what is new.
    """
    with options.connect(given["agent"]) as connection:
        request: dicts.AgainParams = {
            "run": given["reference"],
            "concurrency": given["concurrency"],
            "skipUnsupported": given["skip_unsupported"],
            "askConfirmation": True,
        }
        options.add_analyst(request, given)
        run = connection.call("run.again", request)
        with cancelled_on_failure(connection, run["runId"]):
            kept = ("Repeats", f"run {run['againOf']}"), ("Goal", run["goal"])
            tell(run_text.facts([*kept, ("Analyst", run_text.analyst(run))]))
            approved = approve_coverage(connection, {"run": run["runId"]}, given["yes"])
            run = start_cut(connection, approved)
        see_to_the_end(connection, run, given)


@click.command(cls=MinerCommand)
@run_argument
@click.option(
    "--at",
    metavar="DATE|GIT_REV",
    help="Where to split. [default: each finding's applied date, else the latest change in git to "
    "AGENTS.md or CLAUDE.md]",
)
def compare(reference: str, at: str | None) -> None:
    """Compare each finding's rate before and after a change."""
    with options.connect() as connection:
        comparison = connection.call("run.compare", {"run": reference, "at": at})
    emit(comparison, lambda: _comparison(comparison))
    warn(comparison["warnings"])


def _comparison(comparison: dicts.Comparison) -> Iterator[str]:
    listed = 0
    for split, rows in comparison_text.listing(comparison, _ROWS):
        heading, *facts = comparison_text.split_facts(split)
        yield Heading(heading)
        yield from finding_text.wrapped("\n".join(facts), 0)
        yield ""
        yield from _rates(rows)
        yield ""
        listed += len(rows)
    if listed:
        yield "Rates are per 100 cycles. Change is the interval for after ÷ before."
    else:
        yield "The run has no recurring finding to compare."
    unlisted = len(comparison["findings"]) - listed
    for note in comparison_text.left_out(comparison, unlisted) + comparison["notes"]:
        yield from finding_text.wrapped(note, 0)
    if unlisted:
        yield "--json has the rates of those that are not listed."


def _rates(rows: list[dicts.ComparedFinding]) -> list[str]:
    cells = [
        [
            row["id"],
            comparison_text.rate(row, "before"),
            comparison_text.rate(row, "after"),
            comparison_text.interval(row),
            row["verdict"],
        ]
        for row in rows
    ]
    taken = len(table(_COLUMNS, ([*row, ""] for row in cells))[0]) - len(_COLUMNS[-1])
    room = max(_NARROWEST_TITLE, shutil.get_terminal_size((160, 0)).columns - taken)
    titles = (finding_text.clipped(row["title"], room - 1) for row in rows)
    return table(_COLUMNS, ([*row, title] for row, title in zip(cells, titles, strict=True)))
