"""`miner research`."""

import math
import re
import sys

import click

from minerd_client._connection import Connection
from minerd_client.cli.output import MinerCommand, emit, on_terminal, tell, warn
from minerd_client.cli.progress import showing_progress
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import describe_usage, plural
from minerd_protocol.errors import InvalidParams, ResearchCancelled

# No option has a space in its name.
_DASHED_SENTENCE = re.compile(r"-[^\s=]*\s")


class _TakesSentences(MinerCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [f" {word}" if _DASHED_SENTENCE.match(word) else word for word in args]
        return super().parse_args(ctx, words)


@click.command(cls=_TakesSentences)
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Give up after this long. [default: never]",
)
@click.option("--model", metavar="P/ID", help="Who researches. [default: Pi's own default]")
@click.option("--cancel", metavar="ID", help="End a research that `miner status` shows.")
def research(
    words: tuple[str, ...], timeout: float | None, model: str | None, cancel: str | None
) -> None:
    """Have a separate Pi answer a question about a repository, library or topic.

    It works in this folder and can run any command: this is no sandbox. A QUERY of `-` is read
    from stdin.
    """
    if cancel is not None:
        if words:
            raise InvalidParams("--cancel takes no QUERY.", "Give one or the other.")
        _cancel(cancel)
        return
    if not math.isfinite(timeout or 0):
        raise InvalidParams("--timeout is not a number of seconds.", "Leave it out for no limit.")
    params: dicts.AskParams = {"query": _query(words), "timeoutSeconds": timeout, "model": model}
    try:
        with Connection() as connection, showing_progress(connection):
            found = connection.call("research.ask", params)
    except KeyboardInterrupt:
        raise ResearchCancelled("The research was cancelled.") from None
    emit(found, lambda: found["answer"].replace("\r\n", "\n").split("\n"))
    warn(found["warnings"])
    effort = f"{found['seconds']:.0f} s with {plural(found['toolCalls'], 'tool call')}"
    tell([f"{found['model']} answered in {effort}. Used: {describe_usage(found['usage'])}."])


def _query(words: tuple[str, ...]) -> str:
    if words == ("-",):
        try:
            return sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InvalidParams("The query on stdin is not UTF-8.", "Save it as UTF-8.") from None
    if words:
        return " ".join(words)
    if on_terminal():
        return str(click.prompt("What do you want to know?", prompt_suffix=" ", err=True))
    raise InvalidParams("QUERY is missing.", "Give it as an argument, or `-` to read stdin.")


def _cancel(research_id: str) -> None:
    with Connection(start=False) as connection:
        ended = connection.call("research.cancel", {"researchId": research_id})
    if not ended["cancelled"]:
        message = f"No research {research_id} is at work."
        raise InvalidParams(message, "`miner status` shows those that are.")
    emit(ended, lambda: [f"Research {research_id} is cancelled."])
