"""`miner search`."""

import difflib
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Unpack

import click

from minerd_client.cli import options
from minerd_client.cli.output import Marked, MinerCommand, emit, tell
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import search_text
from minerd_protocol._wording.formats import Heading, harness_name, no_match, plural

_INDENT = "  "
_WIDEST = 120


class _TakesAnyWords(MinerCommand):
    """People search for `--no-verify`. Only what is nearly one of its own options is a mistake."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        takes_value = {name: not each.is_flag for each in known for name in each.opts}
        flags: list[str] = []
        words: list[str] = []
        rest = iter(args)
        for argument in rest:
            name = argument.partition("=")[0]
            if argument == "--":
                words += rest
            elif name in takes_value or (
                name.startswith("--") and difflib.get_close_matches(name, takes_value, 1, 0.8)
            ):
                flags.append(argument)
                if takes_value.get(argument):
                    if (value := next(rest, None)) is None:
                        return super().parse_args(ctx, flags)
                    flags.append(value)
            else:
                words.append(argument)
        return super().parse_args(ctx, [*flags, "--", *words] if words else flags)


@click.command(cls=_TakesAnyWords)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@options.selection
@click.option(
    "--speaker",
    type=click.Choice(["human", "assistant", "tool", "harness"]),
    help="Only this speaker. Commands, paths and errors are the tool's.",
)
@click.option(
    "--limit", type=options.POSITIVE, default=10, metavar="N", help="The most hits. [default: 10]"
)
@options.workers
@options.agent
def search(
    words: Sequence[str],
    speaker: dicts.HitSpeaker | None,
    limit: int,
    **given: Unpack[options.OptionValues],
) -> None:
    """Find what you or an agent said, ran or ran into.

    Words may stand in any order. For a phrase, keep its quotes from the shell: '"a phrase"'.
    """
    given["concurrency"] = None
    request: dicts.SearchParams = {
        "query": options.query(words),
        "selection": options.selection_params(given)["selection"],
        "speaker": speaker,
        "limit": limit,
        "workers": given["workers"],
    }
    with options.connect_with_progress(given["agent"]) as connection:
        found = connection.call("session.search", request)
    if found["built"]:
        tell([search_text.BUILT])
    emit(found, lambda: _describe(found, speaker))


def _describe(found: dicts.SearchResult, speaker: str | None) -> Iterator[str]:
    coverage = found["coverage"]
    if not coverage["sessions"]:
        yield from no_match(coverage)
        return
    for hit in found["hits"]:
        yield from _hit(hit)
    yield search_text.tally(found, speaker)
    if found["near"]:
        yield from ["", Heading("These come close:"), ""]
        for hit in found["near"]:
            yield from _hit(hit)
    if len(found["hits"]) < found["total"]:
        yield "More words narrow it down, and --limit N shows more."
    elif not found["hits"] and coverage["projects"] and found["words"]:
        yield "--all-projects searches the others too."


def _hit(hit: dicts.Hit) -> Iterator[str]:
    moment = hit["timestamp"] and datetime.fromisoformat(hit["timestamp"]).astimezone()
    facts = [
        f"{moment:%Y-%m-%d %H:%M}" if moment else "undated",
        hit["projectName"],
        search_text.speaker(hit),
        harness_name(hit["harness"]),
    ]
    yield Heading("  ".join(filter(None, facts)))
    yield from _wrapped(hit["text"], hit["marks"])
    more = f"  # {plural(hit['sessionHits'], 'hit')} there" * (hit["sessionHits"] > 1)
    yield f"{_INDENT}miner session {shlex.quote(hit['reference'])} --around {hit['line']}{more}"
    yield ""


def _wrapped(text: str, marks: list[list[int]]) -> Iterator[str]:
    """On a terminal, lines break between words. Elsewhere a hit stays on one, for `grep`."""
    width = min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT) - 1
    pattern = rf"\S.{{0,{max(width, 20) - 1}}}(?= |$)|\S+" if sys.stdout.isatty() else ".+"
    for line in re.finditer(pattern, text):
        shift, (first, last) = len(_INDENT) - line.start(), line.span()
        inside = [(max(a, first), min(b, last)) for a, b in marks if a < last and b > first]
        yield Marked(_INDENT + line[0], [(a + shift, b + shift) for a, b in inside])
