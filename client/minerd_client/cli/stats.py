"""`miner stats`."""

import csv
import json
import shutil
import sys
from contextlib import suppress
from typing import Any, cast

import click

from minerd_client.cli import options
from minerd_client.cli.output import MinerCommand, emit, on_terminal, wants_json, warn
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import stats_shapes, stats_text
from minerd_protocol._wording.formats import plural, printable
from minerd_protocol._wording.stats_spending import DIMENSIONS
from minerd_protocol._wording.stats_tables import StatsTable
from minerd_protocol._wording.stats_views import VIEWS
from minerd_protocol.errors import ConfirmationNeeded, InvalidParams, LimitExceeded

_FILTERS = {
    "by": "--by",
    "limit": "--limit",
    "range": "--range",
    "since": "--since",
    "until": "--until",
    "projects": "--project",
    "harnesses": "--harness",
    "models": "--model",
}
_PIPED_WIDTH = 200
_HELP = f"""Show what your agents cost, where it went, and how models and tools behave.

VIEW is {", ".join(VIEWS)} or privacy.

`miner stats clear` deletes the statistics. `miner stats rebuild` reads all history again,
cleared history too. `miner stats ingest` is for the Pi extension: it takes the params of
`stats.ingest` on stdin, one JSON object a line.
"""


def _dimensions(context: click.Context, option: click.Parameter, typed: list[str]) -> list[str]:
    names = " ".join(typed).replace(",", " ").split()
    choice = click.Choice(DIMENSIONS, case_sensitive=False)
    return [choice.convert(name, option, context) for name in names]


@click.command(cls=MinerCommand, help=_HELP)
@click.argument(
    "view",
    metavar="[VIEW]",
    type=click.Choice([*VIEWS, "privacy", "clear", "rebuild", "ingest"]),
    default="overview",
)
@click.option(
    "--by",
    metavar="A,B",
    multiple=True,
    callback=_dimensions,
    help=f"Split calls, tokens and cost by any of {', '.join(DIMENSIONS)}.",
)
@click.option(
    "--range",
    metavar="SPAN",
    help="Such as today, 90d, this month, 2026-11 or all. "
    "[default: all for weeks, months and the scorecard, else 7d]",
)
@click.option("--since", metavar="T", help="Such as 2 weeks, yesterday or 2026-11.")
@click.option("--until", metavar="T", help="A date includes that day.")
@click.option(
    "--project",
    "projects",
    metavar="DIR",
    multiple=True,
    help="A project's folder, or its name. Repeatable. [default: all]",
)
@click.option("--harness", "harnesses", metavar="NAME", multiple=True, help="Repeatable.")
@click.option(
    "--model", "models", metavar="P/ID", multiple=True, help="Or the id alone. Repeatable."
)
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help="For sessions: 0 lists all. [default: 20]"
)
@click.option("--csv", "as_csv", is_flag=True, help="Print the view's table as CSV.")
@options.workers
@click.option("--yes", "-y", is_flag=True, help="For clear: do not ask.")
def stats(view: str, as_csv: bool, workers: int | None, yes: bool, **filters: Any) -> None:
    if as_csv and wants_json():
        raise InvalidParams("--csv and --json were both given.", "Give one of the two.")
    width = shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns
    if view in VIEWS:
        asked = {name: value for name, value in filters.items() if value not in (None, [])}
        query = cast(dicts.QueryParams, {"view": view, "workers": workers, **asked})
        with options.connect_with_progress() as connection:
            result = connection.call("stats.query", query)
        if as_csv:
            warn(f"No stored project or model fits {typed}." for typed in result["unmatched"])
            warn(f"No price is known for {model}." for model in result["unpricedModels"])
            _write_csv(VIEWS[result["view"]].table(result))
        else:
            emit(result, lambda: stats_text.view(result, width))
        return
    # `clear --range today` must not be taken for a wish to clear today alone.
    if given := [flag for name, flag in _FILTERS.items() if filters[name]]:
        message = f"`miner stats {view}` is for the whole store, and takes no {given[0]}."
        raise InvalidParams(message, "Leave it out.")
    if view == "privacy":
        with options.connect() as connection:
            store = connection.call("stats.privacy")
        if as_csv:
            _write_csv(stats_shapes.privacy(store))
        else:
            emit(store, lambda: stats_text.privacy(store, min(width, 100)))
    elif view == "clear":
        confirmed = yes or _confirmed()
        with options.connect() as connection:
            cleared = connection.call("stats.clear", {"confirmed": confirmed})
        emit(cleared, cleared["text"].splitlines)
    elif view == "ingest":
        count = _relay_reports()
        emit({"reports": count}, lambda: [f"Passed on {plural(count, 'report')}."])
    else:
        with options.connect_with_progress() as connection:
            rebuilt = connection.call("stats.rebuild", {"workers": workers})
        stored = plural(rebuilt["storedCycles"], "turn")
        emit(rebuilt, lambda: [f"Read all history again. The store has {stored}."])


def _relay_reports() -> int:
    try:
        reports = [] if on_terminal() else [json.loads(line) for line in sys.stdin.buffer]
    except ValueError as error:
        raise InvalidParams(f"stdin is not JSON lines: {error}.") from None
    if not reports:
        raise InvalidParams("There is no report on stdin.", "For the figures, run `miner stats`.")
    with options.connect() as connection:
        connection.call("stats.ingest", reports[-1])
        for report in reports[:-1]:
            with suppress(InvalidParams, LimitExceeded):  # It would be sent again for ever.
                connection.call("stats.ingest", report)
    return len(reports)


def _confirmed() -> bool:
    if on_terminal() and not click.confirm(f"{stats_text.CLEAR_WARNING}\nClear them?", err=True):
        raise ConfirmationNeeded("Nothing was cleared.")
    return on_terminal()


def _write_csv(table: StatsTable) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(column.field for column in table.columns)
    writer.writerows([_cell(row[c.field]) for c in table.columns] for row in table.rows)


def _cell(value: object) -> object:
    """A spreadsheet takes a cell that starts with an apostrophe for text."""
    if not isinstance(value, str):
        return f"{value:.9f}".rstrip("0").rstrip(".") if isinstance(value, float) else value
    # Some spreadsheets split at semicolons, whatever the quotes say.
    parts = printable(" ".join(value.split())).split(";")
    return ";".join(
        f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@＝＋－＠")) else p for p in parts
    )
