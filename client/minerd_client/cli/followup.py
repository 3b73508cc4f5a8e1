"""`miner mark`, `again` and `compare`."""

import shlex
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
from minerd_protocol._wording.formats import Heading, plural

_ROWS = 25
_NARROWEST_TITLE = 30
_PROJECT_CHARACTERS = 14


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
        run = shlex.quote(options.lasting(reference, marked["runId"]))
        tell([f"In some weeks: miner again {run}, then miner compare last"])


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
            approved = approve_coverage(
                connection, {"run": run["runId"]}, given["yes"], repeats=True
            )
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
    """Compare how often each finding came up before and after a change."""
    with options.connect() as connection:
        comparison = connection.call("run.compare", {"run": reference, "at": at})
    emit(comparison, lambda: _comparison(comparison))
    warn(comparison["warnings"])


def _comparison(comparison: dicts.Comparison) -> Iterator[str]:
    names = comparison.get("projectNames", {})
    listing = comparison_text.listing(comparison, _ROWS)
    if listing:
        yield from (*finding_text.wrapped(comparison_text.headline(comparison), 0), "")
    else:
        yield "The run has no recurring finding to compare."
    for split, rows in listing:
        heading, *facts = comparison_text.split_facts(split, names)
        yield from (Heading(heading), "")
        for row in filter(comparison_text.leads, rows):
            yield from finding_text.numbered(row.get("number"), row["title"])
            yield from finding_text.wrapped("\n".join(comparison_text.told(row, comparison)), 4)
            yield ""
        if others := [row for row in rows if not comparison_text.leads(row)]:
            yield from (*_counts(others, names), "")
        yield from (*finding_text.wrapped("\n".join(facts), 0), "")
    unlisted = len(comparison["findings"]) - sum(len(rows) for _, rows in listing)
    legend = [comparison_text.LEGEND] if listing else []
    for note in legend + comparison_text.left_out(comparison, unlisted) + comparison["notes"]:
        yield from finding_text.wrapped(note, 0)
    if unlisted:
        yield "--json has the counts, rates and intervals of all."


def _counts(rows: list[dicts.ComparedFinding], names: dict[str, str]) -> list[str]:
    def projects(row: dicts.ComparedFinding) -> str:
        own = [names[path] for path in row["projects"]]
        if len(own) == 1:
            return finding_text.clipped(own[0], _PROJECT_CHARACTERS)
        return plural(len(own), "project")

    has_several = len(names) > 1
    columns = [">#", ">Before", ">After", "Verdict", *["In"] * has_several, "Finding"]
    cells = [
        [
            row.get("number") or "-",
            comparison_text.counts(row, "before"),
            comparison_text.counts(row, "after"),
            comparison_text.outcome(row),
            *([projects(row)] if has_several else []),
        ]
        for row in rows
    ]
    taken = len(table(columns, ([*row, ""] for row in cells))[0]) - len(columns[-1])
    room = max(_NARROWEST_TITLE, shutil.get_terminal_size((160, 0)).columns - taken)
    titles = (finding_text.clipped(row["title"], room - 1) for row in rows)
    return table(columns, ([*row, title] for row, title in zip(cells, titles, strict=True)))
