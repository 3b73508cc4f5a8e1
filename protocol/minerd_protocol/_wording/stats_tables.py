"""A table of statistics, the kinds of column that it may have, and how it is laid out as text."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from minerd_protocol._wording.formats import Heading, format_cost, printable

BAR_WIDTH = 12
PROSE_WIDTH = 100
_SHORTEST_NAME = 12
_EIGHTHS = " ▏▎▍▌▋▊▉"

Row = Mapping[str, Any]


class Column(NamedTuple):
    field: str
    title: str  # A column without a title is only in the CSV.
    show: Callable[[Row], str] | None = None  # This is None for a name, which is aligned left.
    spare: int = 0  # Where the columns do not fit, the highest goes first. 0 always stays.
    # These two describe the field, where the row's model is generated from its columns.
    annotation: str = "str"
    description: str = ""
    whole: bool = False  # A name that is of no use once shortened.


class StatsTable(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Row]
    bar: str = ""  # This field is charted, but not in rows that have the field `isSum`.


def number(field: str, title: str, spare: int = 0) -> Column:
    return Column(field, title, lambda row: f"{row[field]:,}", spare, "int")


def tokens(field: str, title: str, spare: int = 0) -> Column:
    return Column(field, title, lambda row: abbreviated(row[field]), spare, "int")


def duration(field: str, title: str, spare: int = 0) -> Column:
    def show(row: Row) -> str:
        if (time := row[field]) is None:
            return "-"
        if time < 999.5:
            return f"{time:.0f} ms"
        return f"{time / 1000:.1f} s" if time < 100_000 else f"{time / 60_000:,.1f} min"

    return Column(field, title, show, spare, "float | None")


def csv_only(field: str) -> Column:
    return Column(field, "")


def abbreviated(count: int) -> str:
    for unit, scale in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if count >= 0.99995 * scale and count >= 10_000:
            return f"{count / scale:,.1f}{unit}"
    return f"{count:,}"


def cost(row: Row) -> str:
    """`~` marks an estimate, and `+` a sum that leaves something out."""
    if (dollars := row["estimatedCost"]) is None:
        return "unknown"
    mark = "~" if is_estimate(row) else ""
    return mark + format_cost(dollars) + ("+" if row["unestimatedTokens"] else "")


def is_estimate(row: Row) -> bool:
    return bool(row["estimatedCost"]) and row["estimatedCost"] != row.get("cost")


COST = Column("cost", "Cost", cost)
_SPEND = (
    number("llmCalls", "Calls"),
    tokens("input", "Input", 1),
    tokens("output", "Output", 1),
    tokens("cacheRead", "Cache read", 2),
    tokens("cacheWrite", "Cache write", 3),
    tokens("totalTokens", "Tokens"),
    COST,
    csv_only("unpricedTokens"),
)
ESTIMATE = (csv_only("estimatedCost"), csv_only("unestimatedTokens"))


def with_spend(rows: Sequence[Row], *columns: Column, after: Sequence[Column] = ()) -> StatsTable:
    """Adds calls, tokens and cost after `columns`. Each row must have the fields of `Spend`."""
    flat = [{**row, **row["tokens"], "totalTokens": sum(row["tokens"].values())} for row in rows]
    has_costs = any(row["estimatedCost"] for row in rows)
    charted = "estimatedCost" if has_costs else "totalTokens"
    return StatsTable((*columns, *_SPEND, *after, *ESTIMATE), flat, charted)


def laid_out(table: StatsTable, width: int) -> Iterator[str]:
    """Where room is short, spare columns go and then names are shortened. Figures stay whole."""
    columns = [
        column
        for column in table.columns
        if column.title
        and not (column.spare and all(row[column.field] in (None, "") for row in table.rows))
    ]
    cells = {
        column: [
            column.title,
            *(column.show(row) if column.show else _name(row[column.field]) for row in table.rows),
        ]
        for column in columns
    }
    widths = {column: max(map(_width, cells[column])) for column in columns}

    def room() -> int:
        return width - sum(widths[column] + 2 for column in columns)

    while room() < BAR_WIDTH // 2 and (spare := max(column.spare for column in columns)):
        columns = [column for column in columns if column.spare != spare]
    names = [column for column in columns if not (column.show or column.whole)]
    while (
        names
        and room() < -2
        and widths[widest := max(names, key=widths.__getitem__)] > _SHORTEST_NAME
    ):
        widths[widest] -= 1
    values = [0 if "isSum" in row else row.get(table.bar) or 0 for row in table.rows]
    most = max(values)
    bars = ["", *(bar(value, most, min(BAR_WIDTH, room())) for value in values)]
    for position, chart in enumerate(bars):
        padded = (_fitted(cells[c][position], widths[c], right=bool(c.show)) for c in columns)
        line = "  ".join((*padded, chart)).rstrip()
        yield line if position else Heading(line)


def _name(value: str) -> str:
    return printable(" ".join(value.split()))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide


def _fitted(text: str, width: int, *, right: bool) -> str:
    while _width(text) > width:  # The end of a model's name says the most.
        text = f"…{text[2:]}"
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


def bar(value: float, most: float, width: int) -> str:
    if not value or width < 1:
        return ""
    whole, part = divmod(max(1, round(8 * width * value / most)), 8)
    return "█" * whole + _EIGHTHS[part].strip()
