"""The tables of spending: by one dimension or several, and by session."""

import math
import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import plural
from minerd_protocol._wording.stats_tables import (
    Column,
    Row,
    StatsTable,
    csv_only,
    number,
    with_spend,
)

PERIODS = ("day", "week", "month")
DIMENSIONS = ("project", "model", "harness", *PERIODS)
_COUNTS = (
    "responseCycles",
    "llmCalls",
    "input",
    "output",
    "cacheRead",
    "cacheWrite",
    "totalTokens",
    "unestimatedTokens",
)


def by_cost(table: StatsTable) -> StatsTable:
    return table._replace(rows=sorted(table.rows, key=_dearest_first))


def _dearest_first(row: Row) -> tuple[float, int]:
    return -(row["estimatedCost"] or 0), -row["totalTokens"]


def _sum(table: StatsTable, rows: Sequence[Row], **names: str) -> Row:
    whole: dict[str, Any] = {column.field: None if column.show else "" for column in table.columns}
    whole |= {field: sum(row[field] for row in rows) for field in _COUNTS if field in rows[0]}
    for field in ("cost", "estimatedCost"):
        known = [row[field] for row in rows if row[field] is not None]
        whole[field] = math.fsum(known) if known else None
    return {**whole, **names, "isSum": True}


def _total(table: StatsTable) -> list[Row]:
    label = {table.columns[0].field: "Total"}
    return [_sum(table, table.rows, **label)] if len(table.rows) > 1 else []


def with_total(
    make: Callable[[dicts.Stats], StatsTable], *, in_order: bool = False
) -> Callable[[dicts.Stats, int], list[StatsTable]]:
    """The text of a table of spending. Unless `in_order`, the dearest row comes first."""

    def text(stats: dicts.Stats, width: int) -> list[StatsTable]:
        table = make(stats) if in_order else by_cost(make(stats))
        return [table._replace(rows=[*table.rows, *_total(table)])]

    return text


def breakdown(stats: dicts.Stats) -> StatsTable:
    columns = (Column(name, "Week of" if name == "week" else name.title()) for name in stats["by"])
    return with_spend(stats["breakdown"] or [], *columns)


def breakdown_text(stats: dicts.Stats, width: int) -> Iterator[StatsTable]:
    table = breakdown(stats)
    yield table._replace(rows=[*_nested(table, table.rows, stats["by"]), *_total(table)])


def _nested(table: StatsTable, rows: Sequence[Row], by: Sequence[str]) -> list[Row]:
    """Each name of the first dimension stands once: beside its sum, if it has several rows."""
    if not by:
        return list(rows)
    first, groups = by[0], dict[str, list[Row]]()
    for row in rows:
        groups.setdefault(row[first], []).append(row)
    rest = dict.fromkeys(by[1:2], "(all)")
    sums = {name: _sum(table, own, **{first: name}, **rest) for name, own in groups.items()}
    order = (
        sorted(groups) if first in PERIODS else sorted(sums, key=lambda n: _dearest_first(sums[n]))
    )
    nested = []
    for name in order:
        parts = _nested(table, groups[name], by[1:])
        nested += [sums[name], *({**part, first: ""} for part in parts)] if parts[1:] else parts
    return nested


def sessions(stats: dicts.Stats) -> StatsTable:
    assert stats["sessions"] is not None
    names = ("reference", "sessionId", "start", "project", "harness", "model", "responseCycles")
    return with_spend(stats["sessions"]["dearest"], *map(csv_only, names))


def sessions_text(stats: dicts.Stats, width: int) -> Iterator[StatsTable]:
    table = sessions(stats)
    rows = [
        {
            **row,
            "reference": row["reference"] or "(gone)",
            "start": row["start"][:10],
            "model": row["model"].rpartition("/")[2],
        }
        for row in table.rows
    ]
    columns = (
        Column("reference", "Session", whole=True),
        Column("start", "Started", whole=True),
        Column("project", "Project"),
        Column("harness", "Harness", spare=3),
        Column("model", "Model"),
        number("responseCycles", "Turns", 2),
        number("llmCalls", "Calls", 1),
        *(column for column in table.columns if column.field in ("totalTokens", "cost")),
    )
    yield StatsTable(columns, rows, table.bar)


def sessions_note(stats: dicts.Stats) -> str:
    assert stats["sessions"] is not None
    count, rows = stats["sessions"]["count"], stats["sessions"]["dearest"]
    said = []
    if count > len(rows):
        part, whole = math.fsum(row["estimatedCost"] or 0 for row in rows), stats["estimatedCost"]
        share = f", with {part / whole:.0%} of the cost" if whole else ""
        said += [f"These are {len(rows):,} of {plural(count, 'session')}{share}."]
    if id := next((row["reference"] for row in rows if row["reference"]), None):
        said += [f"To read one: miner session {shlex.quote(id)}"]
    if not all(row["reference"] for row in rows):
        said += ["A session is (gone) once no source has its file."]
    return "\n".join(said)
