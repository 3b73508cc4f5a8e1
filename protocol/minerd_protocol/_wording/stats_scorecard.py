"""The scorecard as a table and as text."""

from collections.abc import Callable, Iterator, Sequence

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import Heading, harness_name
from minerd_protocol._wording.stats_tables import (
    Column,
    Row,
    StatsTable,
    csv_only,
    is_estimate,
    number,
)

FEWEST_PROMPTS, FEWEST_SESSIONS = 30, 5
_FIGURES = ("interruptions", "rejectedCalls", "toolErrors", "medianCost", "medianDurationMs")
_ENDS = {"": "value", "Low": "low", "High": "high"}


def table(stats: dicts.Stats) -> StatsTable:
    assert stats["scorecard"] is not None
    parts: dict[str, Sequence[Row]] = {
        "model": stats["scorecard"]["models"],
        "harness": stats["scorecard"]["harnesses"],
    }
    fields = {figure + end: (figure, key) for figure in _FIGURES for end, key in _ENDS.items()}
    rows = [
        {**row, "kind": kind, **{n: row[of] and row[of][key] for n, (of, key) in fields.items()}}
        for kind, own in parts.items()
        for row in own
    ]
    names = ("kind", "name", "prompts", "sessions", *fields, "meanCost")
    return StatsTable([*map(csv_only, names)], rows)


def text(stats: dicts.Stats, width: int) -> Iterator[str | StatsTable]:
    assert stats["scorecard"] is not None
    models, harnesses = stats["scorecard"]["models"], stats["scorecard"]["harnesses"]
    if not models:
        yield "No prompt of yours was answered in this range."
        return
    rows: list[Row] = [{**row, "name": row["name"].rpartition("/")[2]} for row in models]
    if len({row["name"] for row in rows}) < len(rows):
        rows = [*models]
    rows += [{**row, "name": f"all in {harness_name(row['name'])}"} for row in harnesses]
    name, mark = Column("name", "Model"), "~" * is_estimate(stats)
    yield Heading("Per 100 of your prompts")
    rates = (
        _figure("interruptions", "Interrupted", _count, "too few"),
        _figure("rejectedCalls", "Rejected", _count),
        _figure("toolErrors", "Tool errors", _count),
    )
    yield StatsTable((name, number("prompts", "Prompts"), *rates), rows)
    if scored := [row for row in rows if row["interruptions"]]:
        yield from ("", Heading("One prompt"))
        costs = (
            _figure("medianCost", "Median cost", _dollars, "unknown", f"{mark}$"),
            Column("meanCost", "Mean", lambda row: _mean(row["meanCost"], mark), 1),
            _figure("medianDurationMs", "Median time", _time),
        )
        yield StatsTable((name, *costs), scored)


def _figure(
    field: str, title: str, show: Callable[[float], str], missing: str = "", unit: str = ""
) -> Column:
    def cell(row: Row) -> str:
        if not (own := row[field]):
            return missing
        return f"{unit}{show(own['value'])} ({show(own['low'])}–{show(own['high'])})"

    return Column(field, title, cell)


def _count(value: float) -> str:
    return f"{value:.1f}" if 0 < value < 0.95 else f"{value:,.0f}"


def _dollars(value: float) -> str:
    return f"{value:.3f}" if 0 < value < 0.01 else f"{value:,.2f}"


def _mean(value: float | None, mark: str) -> str:
    return "" if value is None else f"{mark}${_dollars(value)}"


def _time(milliseconds: float) -> str:
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def note(stats: dicts.Stats) -> str:
    assert stats["scorecard"] is not None
    if not (models := stats["scorecard"]["models"]):
        return ""
    said = (
        "In brackets are 95% intervals: where two overlap much, the difference may be chance. The "
        "models may have had different work, and different permissions, so this is no fair trial. "
        "A tool error may be a failing test, and the time includes waiting for you."
    )
    if not all(row["interruptions"] for row in models):
        said += f" Too few is under {FEWEST_PROMPTS} prompts or {FEWEST_SESSIONS} sessions."
    return said
