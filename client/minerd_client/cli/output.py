"""What every command shares: `--json`, errors as exit codes, and the one way to the terminal."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from minerd_protocol._remedies import Remedy, for_terminal, from_parts
from minerd_protocol._wording.formats import Heading, printable
from minerd_protocol.errors import DaemonUnavailable, InvalidParams, MinerError, SystemFailure

FAILED, USAGE, NO_DAEMON = 1, 2, 3


class MinerCommand(click.Command):
    """A command that takes `--json`, and turns a MinerError into a message and an exit code."""

    def __init__(self, *args: Any, **keywords: Any) -> None:
        super().__init__(*args, **keywords)
        self.params.append(
            click.Option(
                ["--json"],
                is_flag=True,
                is_eager=True,
                expose_value=False,
                callback=_note_json,
                help="Print one JSON document.",
            )
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        wanted = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if wanted:
                _print_error(
                    InvalidParams(error.format_message(), f"See {ctx.command_path} --help.")
                )
            raise

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with system_failures():
                return super().invoke(ctx)
        except MinerError as error:
            if (run := ctx.params.get("reference")) and isinstance(error.hint, Remedy):
                hint = for_terminal(error.remedy, run, ctx.params.get("agent"))
                error.hint = from_parts(error.remedy, hint)
            if wants_json():
                _print_error(error)
            complain(error.message, error.hint)
            codes = {DaemonUnavailable: NO_DAEMON, InvalidParams: USAGE}
            ctx.exit(codes.get(type(error), FAILED))


@contextmanager
def system_failures() -> Iterator[None]:
    """Turns an OSError, such as that of output to a full disk, into a SystemFailure."""
    try:
        yield
        _flush()
    except BrokenPipeError:  # A reader such as `head` has gone, and click ends quietly.
        raise
    except OSError as error:
        try:
            _flush()
        except OSError:
            # Python would flush again on its way out, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            error.filename = "the output"
        message = ": ".join(map(str, filter(None, [error.strerror or error, error.filename])))
        raise SystemFailure(message, "Check the free space and the permissions there.") from None


def _flush() -> None:
    if sys.stdout is not None:
        sys.stdout.flush()


class MinerGroup(MinerCommand, click.Group):
    command_class = MinerCommand


def _note_json(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    ctx.meta["json"] = wanted or ctx.meta.get("json", False)


def wants_json() -> bool:
    return bool(click.get_current_context().meta["json"])


def on_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def emit(document: object, describe: Callable[[], Iterable[str]]) -> None:
    """Print the command's result, as JSON or as lines for a person."""
    if wants_json():
        _print_json(document)
    else:
        for line in describe():
            click.echo(_safe(line))


def tell(lines: Iterable[str]) -> None:
    """Say something that is not the result."""
    for line in lines:
        click.echo(_safe(line), err=True)


def warn(messages: Iterable[str]) -> None:
    tell(f"Warning: {message}" for message in messages)


def complain(message: str, hint: str) -> None:
    tell([f"miner: {message}", hint] if hint else [f"miner: {message}"])


class Marked(str):
    """A line with stretches that stand out: in colour on a terminal, elsewhere «like this»."""

    stretches: Sequence[tuple[int, int]]

    def __new__(cls, text: str, stretches: Sequence[tuple[int, int]]) -> "Marked":
        line = super().__new__(cls, text)
        line.stretches = stretches
        return line

    def styled(self) -> str:
        in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        pieces, position = [], 0
        for start, end in self.stretches:
            word = printable(self[start:end])
            word = click.style(word, fg="red", bold=True) if in_colour else f"«{word}»"
            pieces += [printable(self[position:start]), word]
            position = end
        return "".join([*pieces, printable(self[position:])])


def _safe(line: str) -> str:
    if isinstance(line, Marked):
        return line.styled()
    text = printable(line)
    return click.style(text, bold=True) if isinstance(line, Heading) else text


def _print_error(error: MinerError) -> None:
    _print_json({"error": {**error.to_wire(), "kind": error.kind, "hint": error.hint}})


def _print_json(document: object) -> None:
    # The text is ASCII, so that no control character is written raw.
    click.echo(json.dumps(document, indent=2).replace("\x7f", "\\u007f"))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """A column whose title starts with `>` is aligned right. The last one is never padded."""
    cells = [[title.lstrip(">") for title in header]]
    cells += ([" ".join(str(cell).split()) for cell in row] for row in rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(width) if title.startswith(">") else cell.ljust(width)
            for cell, width, title in zip(row, widths, header, strict=True)
        ).rstrip()
        for row in cells
    ]
    return [Heading(lines[0]), *lines[1:]]
