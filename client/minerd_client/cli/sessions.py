"""`miner sessions` and `miner session`."""

from collections.abc import Iterator
from typing import Literal, Unpack

import click

from minerd_client.cli import options, session_text
from minerd_client.cli.output import MinerCommand, emit, wants_json
from minerd_protocol import _dicts as dicts

_PAGE_CHARACTERS = 1_000_000


@click.command(cls=MinerCommand)
@options.selection
@click.option("--unattended", is_flag=True, help="Also those of subagents and scripts.")
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=20,
    metavar="N",
    help="At most this many. [default: 20]",
)
@click.option(
    "--offset", type=click.IntRange(min=0), default=0, metavar="N", help="Skip this many."
)
@options.workers
@options.agent
def sessions(
    unattended: bool, limit: int, offset: int, **given: Unpack[options.OptionValues]
) -> None:
    """List sessions by their first prompts, newest first."""
    selection = options.selection_params({**given, "concurrency": None})["selection"]
    with options.connect_with_progress(given["agent"]) as connection:
        found = connection.call(
            "session.list",
            {
                "selection": selection,
                "unattended": unattended,
                "limit": limit,
                "offset": offset,
                "workers": given["workers"],
            },
        )
    emit(found, lambda: session_text.listing(found, offset))


@click.command(cls=MinerCommand)
@click.argument("name", metavar="ID|FILE[:LINE]")
@click.option("--around", type=options.POSITIVE, metavar="LINE", help="The part around this line.")
@click.option(
    "--context",
    type=click.IntRange(0, 1000),
    default=8,
    metavar="N",
    help="The passages on each side of that line. [default: 8]",
)
@click.option("--from", "start", metavar="LINE", help="The page that starts there.")
@click.option("--before", "end", metavar="LINE", help="The page that ends there.")
@click.option("--all", "to_the_end", is_flag=True, help="Go on to the end, however far that is.")
@click.option(
    "--detail",
    type=click.Choice(["conversation", "standard", "full"]),
    default="standard",
    help="How much of the session to show. [default: standard]",
)
def session(
    name: str,
    around: int | None,
    context: int,
    start: str | None,
    end: str | None,
    to_the_end: bool,
    detail: Literal["conversation", "standard", "full"],
) -> None:
    """Show a session, and the command that resumes it.

    Name it by its id, the start of that, its file, or a quote's FILE:LINE.
    """
    if sum(each is not None for each in (around, start, end)) > 1:
        raise click.UsageError("Give only one of --around, --from and --before.")
    for flag, position in ("--from", start), ("--before", end):
        if position is not None and not position.replace(".", "", 1).isdecimal():
            raise click.UsageError(f"{flag} takes the number of a line, not {position!r}.")
    request: dicts.SessionReadParams = {
        "session": name,
        "around": around,
        "context": context,
        "start": start,
        "end": end,
        "detail": detail,
        "maxCharacters": _PAGE_CHARACTERS,
    }
    with options.connect_with_progress() as connection:
        page = connection.call("session.read", request)
    rest = _following(request, page) if to_the_end else iter(())
    if wants_json():
        for each in rest:
            page["passages"] = [*page["passages"], *each["passages"]]
            page["later"] = each["later"]
    emit(page, lambda: session_text.pages(page, rest, detail))


def _following(
    request: dicts.SessionReadParams, page: dicts.SessionPage
) -> Iterator[dicts.SessionPage]:
    request = {**request, "session": page["session"]["source"], "around": None, "end": None}
    with options.connect() as connection:
        while page["later"]:
            page = connection.call("session.read", {**request, "start": page["later"]})
            yield page
