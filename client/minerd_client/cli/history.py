"""`miner sources` and `preview`."""

from collections.abc import Iterator
from typing import Unpack

import click

from minerd_client.cli import options
from minerd_client.cli.output import MinerCommand, MinerGroup, emit
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import (
    NOT_WATCHED,
    Heading,
    describe_harnesses,
    format_size,
    no_history,
    no_match,
    not_read,
    plural,
)

_PROBLEMS_SHOWN = 20


@click.command(cls=MinerCommand)
@options.selection
@options.workers
@options.concurrency
@options.agent
def preview(**given: Unpack[options.OptionValues]) -> None:
    """Show what a run would cover, without starting one."""
    with options.connect_with_progress(given["agent"]) as connection:
        coverage = connection.call("run.preview", options.selection_params(given))
    empty = not coverage["sessions"] and not coverage["unsupported"]["sessions"]
    emit(coverage, lambda: [*run_text.coverage(coverage), *(["", *no_match(coverage)] * empty)])


@click.group(cls=MinerGroup, invoke_without_command=True)
@options.workers
@click.pass_context
def sources(ctx: click.Context, workers: int | None) -> None:
    """List, add or remove the folders that are searched."""
    if ctx.invoked_subcommand is None:
        with options.connect_with_progress() as connection:
            found = connection.call("source.list", {"workers": workers})
        emit(found, lambda: _describe(found["sources"], found.get("notRead", {})))


@sources.command()
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
def add(folder: str) -> None:
    """Also search DIR and all below it."""
    with options.connect_with_progress() as connection:
        source = connection.call("source.add", {"path": folder})
    emit(source, lambda: [f"Added {source['path']}"])


@sources.command()
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
def remove(folder: str) -> None:
    """Stop searching DIR. Nothing in it is touched."""
    with options.connect_with_progress() as connection:
        source = connection.call("source.remove", {"path": folder})
    emit(source, lambda: [f"Removed {source['path']}"])


def _describe(found: list[dicts.SourceDetail], elsewhere: dict[str, str]) -> Iterator[str]:
    unused = [s for s in found if s.get("optional") and not (s["exists"] or s["sessions"])]
    for source in (each for each in found if each not in unused):
        yield Heading(f"{source['path']} ({source['origin']})")
        holds = f"{plural(source['sessions'], 'session')}, {format_size(source['bytes'])}"
        if source["sessionsByHarness"]:
            holds += f" ({describe_harnesses(source['sessionsByHarness'])})"
        if source["archived"]:
            holds += f"; {source['archived']:,} only in the archive"
        if source["otherFiles"]:
            holds += f"; {plural(source['otherFiles'], 'other file')} passed over"
        yield f"  {holds if source['exists'] or source['sessions'] else 'does not exist'}"
        if foreign := not_read(source.get("notRead", {})):
            yield f"  {foreign}"
        if failure := source.get("watchFailure"):
            yield f"  {NOT_WATCHED} {failure}"
        if empty := source["emptyFiles"]:
            yield f"  {plural(len(empty), 'empty file')}: {empty[0]}{', …' if empty[1:] else ''}"
        for problem in source["problems"][:_PROBLEMS_SHOWN]:
            line = f":{problem['line']}" if problem["line"] else ""
            yield f"  {problem['path']}{line}: {problem['reason']}"
        if more := source["problems"][_PROBLEMS_SHOWN:]:
            yield f"  and {plural(len(more), 'more problem')}, listed by --json"
    for folder, title in elsewhere.items():
        yield f"{folder} is {title}'s history, which minerd does not read."
    if not any(source["sessions"] for source in found):
        yield from no_history(found)
    elif unused:
        yield f"Also looked for, and not there: {', '.join(each['path'] for each in unused)}"
