"""`miner share`."""

import json
import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import Literal

import click

from minerd_client._connection import Connection
from minerd_client.cli import options
from minerd_client.cli.output import MinerCommand, emit, tell, wants_json, warn
from minerd_client.cli.progress import showing_progress
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import share_text
from minerd_protocol._wording.formats import plural, printable
from minerd_protocol.errors import InvalidParams

_PROBLEMS_SHOWN = 5
_PROSE_COLUMNS = 100
_PLAIN = bytes(range(0x20, 0x7F)) + b"\n"


@click.command(cls=MinerCommand)
@click.argument("source", metavar="URL|ID|FILE", required=False)
@click.option("--header", is_flag=True, help="Print the session's header.")
@click.option("--entries", is_flag=True, help="Print its entries, as JSON lines.")
@click.option("--system", is_flag=True, help="Print its system prompt.")
@click.option("--tools", is_flag=True, help="Print its tools.")
@click.option("--human-summary", is_flag=True, help="Have a model tell what the human did.")
@click.option("--import", is_flag=True, help="Add it to minerd's own source, to be mined.")
@click.option(
    "--analyst",
    type=click.Choice(["pi", "claude", "codex"]),
    help="The program for --human-summary. [default: the first that is set up]",
)
@click.option(
    "--model",
    metavar="P/ID",
    help="The model for --human-summary. [default: Haiku, else the program's default]",
)
@click.option("--no-cache", is_flag=True, help="Fetch it again.")
def share(
    source: str | None,
    analyst: Literal["pi", "claude", "codex"] | None,
    model: str | None,
    no_cache: bool,
    **flags: bool,
) -> None:
    """Load a session that was shared from Pi, or an HTML or JSONL export.

    With no flag, it prints the header, entries, leafId, systemPrompt and tools as one JSON object.
    Put a link in quotes, since a shell acts on #, ? and &.
    """
    if source is None:
        hint = (
            "Name a link, an id or a file. Put '#ID' in quotes, or a shell drops it as a comment."
        )
        raise InvalidParams("No session is named.", hint)
    chosen = [name.replace("_", "-") for name, given in flags.items() if given]
    if len(chosen) > 1:
        named = " and ".join(f"--{name}" for name in chosen)
        raise InvalidParams(f"{named} cannot be combined.", "Run the command once for each.")
    for flag, value in {"--analyst": analyst, "--model": model}.items():
        if value is not None and chosen != ["human-summary"]:
            raise InvalidParams(
                f"{flag} is for --human-summary.", f"Add that, or leave out {flag}."
            )
    with options.connect() as connection:
        shared = connection.call(
            "share.load", {"source": source, "allowFile": True, "noCache": no_cache}
        )
        warn(_damage(shared))
        share_id = shared["shareId"]
        match chosen:
            case ["human-summary"]:
                request: dicts.SummarizeParams = {"shareId": share_id, "model": model}
                if analyst:  # A daemon of the first release knows no such field.
                    request["analyst"] = analyst
                with showing_progress(connection):
                    summary = connection.call("share.summarize", request)
                emit(summary, lambda: _summary(summary))
                if missing := summary["missing"]:
                    reason = f"Only the counts are given, with no summary. {missing['message']}"
                    tell(filter(None, [reason, missing["hint"]]))
            case ["import"]:
                with showing_progress(connection):
                    result = connection.call("share.import", {"shareId": share_id})
                emit(result, lambda: _imported(result))
            case ["entries"]:
                _stream(connection, shared, "entries" if wants_json() else "entryLines")
            case ["header"]:
                _member(connection, shared, "header")
            case ["system"]:
                _warn_if_missing(shared["systemPrompt"], "system prompt")
                _member(connection, shared, "systemPrompt")
            case ["tools"]:
                _warn_if_missing(shared["tools"], "tools")
                _member(connection, shared, "tools")
            case _:
                _stream(connection, shared, "document")


def _pages(connection: Connection, shared: dicts.Shared, part: dicts.PartName) -> Iterator[str]:
    offset: int | None = 0
    while offset is not None:
        page = connection.call(
            "share.read", {"shareId": shared["shareId"], "part": part, "offset": offset}
        )
        yield page["text"]
        offset = page["nextOffset"]


def _stream(connection: Connection, shared: dicts.Shared, part: dicts.PartName) -> None:
    try:
        for text in _pages(connection, shared, part):
            click.echo(_harmless(text), nl=False)
        if part != "entryLines":
            click.echo()
    except BrokenPipeError:
        # `head` has what it wanted, which is no failure. Python flushes stdout again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _harmless(text: str) -> bytes:
    """Returns the same JSON in UTF-8, escaping each character that a terminal would obey."""
    for character in set(text.encode().translate(None, _PLAIN).decode()):
        if printable(character) != character:
            text = text.replace(character, json.dumps(character)[1:-1].replace("\x7f", "\\u007f"))
    return text.encode()


def _warn_if_missing(provenance: dicts.Provenance, what: str) -> None:
    if provenance == "missing":
        warn([f"The export records no {what}, and has no system message to replay."])


def _member(connection: Connection, shared: dicts.Shared, part: dicts.PartName) -> None:
    value = json.loads("".join(_pages(connection, shared, part)))
    if part == "systemPrompt":
        emit(value, lambda: [value.replace("\r\n", "\n")] if value else [])
    else:
        text = json.dumps(value, indent=2, ensure_ascii=False)
        click.echo(_harmless(text.encode(errors="backslashreplace").decode()))


def _damage(shared: dicts.Shared) -> Iterator[str]:
    for problem in shared["problems"][:_PROBLEMS_SHOWN]:
        yield f"{problem['path']}:{problem['line']}: {problem['reason']}"
    if (more := shared["damaged"] - _PROBLEMS_SHOWN) > 0:
        yield f"and {plural(more, 'more damaged record')}"


def _summary(summary: dicts.HumanSummary) -> Iterator[str]:
    yield from share_text.overview(summary)
    if summary["text"]:
        yield ""
        width = min(shutil.get_terminal_size().columns, _PROSE_COLUMNS)
        for line in summary["text"].split("\n"):
            yield textwrap.fill(line, width) if sys.stdout.isatty() else line
        yield from ("", share_text.authorship(summary))


def _imported(result: dicts.Imported) -> Iterator[str]:
    yield share_text.imported(result)
    project = result["project"]
    usable = project.isprintable() and project[:1] not in ("", "-")
    selection = f"--project {shlex.quote(project)}" if usable else "--all-projects"
    yield f"To mine it: miner mine {selection}"
