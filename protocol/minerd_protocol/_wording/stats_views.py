"""Every view of the statistics.

The text, the CSV and the choices of `miner stats` follow from this table. So do, through
`make docs`, the models in `minerd_protocol.stats` and the menu of Pi's `/analytics`. A new view
needs an entry here and a query in the daemon's `stats/views.py`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import stats_scorecard as scorecard
from minerd_protocol._wording import stats_shapes as shapes
from minerd_protocol._wording import stats_spending as spending
from minerd_protocol._wording import stats_waste as waste
from minerd_protocol._wording.stats_tables import Column, Row, StatsTable, number, with_spend


class RowModel(NamedTuple):
    """A model that is generated, with a field for each column."""

    name: str
    columns: Sequence[Column]
    spends: bool  # The row also has the fields of `Spend`.


class StatsView(NamedTuple):
    title: str
    # The result has a field named after the view. It holds a list of these rows, or has this type,
    # which names a model in `_stats_rows.py`.
    part: RowModel | str | None
    table: Callable[[dicts.Stats], StatsTable]
    # This gives lines and tables for a width, if a person is shown other than `table` alone.
    text: Callable[[dicts.Stats, int], Iterable[str | StatsTable]] | None = None
    note: Callable[[dicts.Stats], str] | None = None
    by: "tuple[dicts.Dimension, ...]" = ()  # What it splits the spending by.


def _listing(
    title: str, model: str, *columns: Column, bar: str = "", by: "dicts.Dimension | None" = None
) -> StatsView:
    """Makes a view that lists its rows and charts the field `bar`. Without one, the rows also have
    calls, tokens and cost, and their cost is charted."""

    def table(stats: Row) -> StatsTable:
        rows = stats[stats["view"]]
        return StatsTable(columns, rows, bar) if bar else with_spend(rows, *columns)

    text = spending.with_total(table, in_order=by in spending.PERIODS) if by else None
    part = RowModel(model, columns, spends=not bar)
    return StatsView(title, part, table, text, by=(by,) if by else ())


VIEWS = {
    "overview": StatsView("Usage", None, shapes.totals, shapes.totals_text),
    "skills": _listing(
        "Skills",
        "SkillRow",
        Column("skill", "Skill"),
        number("activations", "Activations"),
        number("byUser", "By you"),
        number("byModel", "By the model"),
        bar="activations",
    ),
    "tools": StatsView("Tools", "list[ToolRow]", shapes.tools, shapes.tools_text),
    "providers": StatsView(
        "Observed provider errors",
        "list[ProviderRow]",
        shapes.providers,
        shapes.providers_text,
        shapes.providers_note,
    ),
    "cycles": StatsView("Turns", "Cycles", shapes.cycles, shapes.cycles_text),
    "models": StatsView(
        "Models", "list[ModelRow]", shapes.models, spending.with_total(shapes.models), by=("model",)
    ),
    "projects": _listing(
        "Projects",
        "ProjectRow",
        Column("project", "Project", description="Its name. No other project has the same."),
        shapes.CYCLES,
        by="project",
    ),
    "daily": _listing("Daily usage", "DayRow", Column("date", "Date"), by="day"),
    "weekly": _listing(
        "Weekly usage",
        "WeekRow",
        Column("week", "Week of", description="The date of its Monday."),
        by="week",
    ),
    "monthly": _listing("Monthly usage", "MonthRow", Column("month", "Month"), by="month"),
    "breakdown": StatsView(
        "Usage", "list[BreakdownRow]", spending.breakdown, spending.breakdown_text
    ),
    "sessions": StatsView(
        "Dearest sessions",
        "DearestSessions",
        spending.sessions,
        spending.sessions_text,
        spending.sessions_note,
    ),
    "scorecard": StatsView(
        "Scorecard", "Scorecard", scorecard.table, scorecard.text, scorecard.note
    ),
    "waste": StatsView("Waste", "list[WasteRow]", waste.table, waste.text, waste.note),
}
