"""`miner projects`, `sources` and `preview`."""

from collections.abc import Iterator
from typing import Any

import click

from minerd_client._messages import Json
from minerd_client.cli import options
from minerd_client.cli.output import Command, Group, Heading, emit, table
from minerd_client.cli.progress import showing_progress
from minerd_protocol._wording import describe
from minerd_protocol._wording.display import (
    describe_harnesses,
    format_size,
    no_history,
    no_match,
    plural,
)

_PROBLEMS_SHOWN = 20


def _query(method: str, params: Json, agent: str | None = None) -> Json:
    with options.connect(agent) as connection, showing_progress(connection):
        return connection.call(method, params)


@click.command(cls=Command)
@options.selection
@options.workers
@options.concurrency
@options.agent
def preview(**given: Any) -> None:
    """Show what a run would cover, without starting one."""
    coverage = _query("run.preview", options.selection_params(given), given["agent"])
    empty = not coverage["sessions"] and not coverage["unsupported"]["sessions"]
    emit(coverage, lambda: [*describe.coverage(coverage), *(["", *no_match(coverage)] * empty)])


@click.command(cls=Command)
@options.workers
def projects(workers: int | None) -> None:
    """List the projects that have history."""
    found = _query("project.list", {"workers": workers})
    rows = [
        (
            f"{p['sessions']:,}",
            format_size(p["bytes"]),
            describe.dates(p),
            describe_harnesses(p["sessionsByHarness"]),
            p["path"] or "(unknown)",
        )
        for p in found["projects"]
    ]
    header = ">Sessions", ">Size", "Dates", "Harness", "Project"
    emit(found, lambda: table(header, rows) if rows else no_history(found["sources"]))


@click.group(cls=Group, invoke_without_command=True)
@options.workers
@click.pass_context
def sources(ctx: click.Context, workers: int | None) -> None:
    """List, add or remove the folders that are searched."""
    if ctx.invoked_subcommand is None:
        found = _query("source.list", {"workers": workers})
        emit(found, lambda: _describe(found["sources"]))


@sources.command()
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
def add(folder: str) -> None:
    """Also search DIR and all below it."""
    source = _query("source.add", {"path": folder})
    emit(source, lambda: [f"Added {source['path']}"])


@sources.command()
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
def remove(folder: str) -> None:
    """Stop searching DIR. Nothing in it is touched."""
    source = _query("source.remove", {"path": folder})
    emit(source, lambda: [f"Removed {source['path']}"])


def _describe(found: list[Json]) -> Iterator[str]:
    for source in found:
        yield Heading(f"{source['path']} ({source['origin']})")
        holds = f"{plural(source['sessions'], 'session')}, {format_size(source['bytes'])}"
        if source["sessionsByHarness"]:
            holds += f" ({describe_harnesses(source['sessionsByHarness'])})"
        if source["otherFiles"]:
            holds += f"; {plural(source['otherFiles'], 'other file')} passed over"
        yield f"  {holds if source['exists'] else 'does not exist'}"
        for problem in source["problems"][:_PROBLEMS_SHOWN]:
            line = f":{problem['line']}" if problem["line"] else ""
            yield f"  {problem['path']}{line}: {problem['reason']}"
        if more := source["problems"][_PROBLEMS_SHOWN:]:
            yield f"  and {plural(len(more), 'more problem')}, listed by --json"
    if not any(source["sessions"] for source in found):
        yield no_history(found)[1]
