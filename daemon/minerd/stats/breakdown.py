"""Spending by any of project, model, harness, day, week and month. It blocks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import cache
from typing import Any

from minerd.base.timeframe import day, zone
from minerd.stats import sums
from minerd.stats.names import NAMELESS
from minerd.stats.rows import QUARTER
from minerd.stats.scope import Scope
from minerd_protocol._wording.stats_spending import PERIODS
from minerd_protocol.stats import Dimension

_COLUMNS = {"project": "folder", "model": "model", "harness": "harness"}


def is_by_time(by: Sequence[Dimension]) -> bool:
    return any(each in PERIODS for each in by)


def grouped(scope: Scope, by: Sequence[Dimension]) -> dict[tuple[str, ...], list[float]]:
    """The sums under their names, sorted. With a period, each request counts at its own time."""
    keys = [_COLUMNS.get(each, "quarter") for each in by]
    columns = ", ".join(keys)
    rows = (
        sums.at_own_times(scope, keys)
        if is_by_time(by)
        else scope.select(f"{columns}, {sums.SPEND}", "spend", f"GROUP BY {columns}")
    )
    namers = [cache(_namer(scope, each)) for each in by]
    groups = defaultdict(list)
    for row in rows:
        if any(values := row[len(by) :]):
            groups[tuple(name(key) for name, key in zip(namers, row, strict=False))].append(values)
    return {names: sums.added(parts) for names, parts in sorted(groups.items())}


def _namer(scope: Scope, dimension: Dimension) -> Callable[[Any], str]:
    if dimension == "project":
        return scope.projects.names.__getitem__
    if dimension not in PERIODS:
        return lambda name: name or NAMELESS
    where = zone(scope.time_zone)

    def period(quarter: int) -> str:
        name = day(quarter * QUARTER, where)
        if dimension == "week":
            within = date.fromisoformat(name)
            return (within - timedelta(within.weekday())).isoformat()
        return name[:7] if dimension == "month" else name

    return period
