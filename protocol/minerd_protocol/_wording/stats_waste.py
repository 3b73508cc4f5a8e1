"""The kinds of waste, as a table and as text. docs/cost.md defines them."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import Heading, plural
from minerd_protocol._wording.stats_tables import (
    ESTIMATE,
    PROSE_WIDTH,
    Column,
    Row,
    StatsTable,
    cost,
    csv_only,
    tokens,
)

LONG_CONTEXT = 150_000
HUGE_RESULT = 10_000


class Waste(NamedTuple):
    title: str
    counted: str
    meaning: str
    advice: str


WASTES = {
    "lostCaches": Waste(
        "Caches lost in a pause",
        "pause",
        "The extra cost of sending a context again after its cache had expired.",
        "Compact or finish before a break, and start new work in a new session.",
    ),
    "longContexts": Waste(
        "Very long contexts",
        "call",
        f"The part of each call's context beyond {LONG_CONTEXT:,} tokens.",
        "Start a new session for each task, or compact sooner.",
    ),
    "compactions": Waste(
        "Compactions",
        "time",
        "Sending the new context, and writing the summary where that call is recorded.",
        "When the task changes, a new session is cheaper than a compaction.",
    ),
    "repeatedReads": Waste(
        "Files read again unchanged",
        "read",
        "Text that was already in the context, in each call that carried the copy.",
        "Drop any instruction to read files again, such as before each edit.",
    ),
    "hugeResults": Waste(
        "Huge tool results",
        "time",
        f"What a step's results add beyond {HUGE_RESULT:,} tokens, in each call that has them.",
        "Have the agent filter output and read ranges, or leave it to a subagent.",
    ),
    "failedCalls": Waste(
        "Failed calls",
        "call",
        "Answers that broke off, or whose every tool call failed. Failing commands do not count.",
        "`miner mine` finds the failures that recur, and what fixed them.",
    ),
}


def table(stats: dicts.Stats) -> StatsTable:
    rows = [{**row, "share": _share(row, stats)} for row in stats["waste"] or []]
    names = map(csv_only, ("kind", "count", "tokens"))
    return StatsTable((*names, *ESTIMATE, csv_only("share"), csv_only("topTool")), rows)


def _share(row: dicts.WasteRow, stats: dicts.Stats) -> float | None:
    part, whole = row["estimatedCost"], stats["estimatedCost"]
    return part / whole if whole and part is not None else None


def text(stats: dicts.Stats, width: int) -> Iterator[str | StatsTable]:
    rows = [{**row, "title": WASTES[row["kind"]].title} for row in table(stats).rows]
    columns = (
        Column("title", "Spent on"),
        Column("count", "How often", lambda r: plural(r["count"], WASTES[r["kind"]].counted), 2),
        tokens("tokens", "Tokens"),
        Column("estimatedCost", "Cost", cost),
        Column("share", f"Of {cost(stats)}", _percent, 1),
    )
    yield StatsTable(columns, rows, "estimatedCost")
    for row in rows:
        if row["tokens"]:
            waste = WASTES[row["kind"]]
            tool = f" The most came from {row['topTool']}." if row["topTool"] else ""
            yield from ("", Heading(waste.title))
            for line in (waste.meaning + tool, f"Try: {waste.advice}"):
                yield from textwrap.wrap(
                    line, min(width, PROSE_WIDTH), initial_indent="  ", subsequent_indent="  "
                )


def _percent(row: Row) -> str:
    return "" if row["share"] is None else f"{row['share']:.1%}"


def note(stats: dicts.Stats) -> str:
    return (
        "Do not add these up: huge results and repeated reads overlap, and both make contexts "
        "long. Each is what was spent, not what you would save: a shorter context has to be filled "
        "again, and some of it was needed."
    )
