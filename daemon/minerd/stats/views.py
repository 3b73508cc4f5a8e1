"""The totals, and a query for each view in the protocol's `stats_views.py`. All of it blocks."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from minerd.base.timeframe import day, zone
from minerd.harnesses.table import HARNESSES
from minerd.stats.cycle import NANO
from minerd.stats.names import NAMELESS
from minerd.stats.rows import QUARTER, spent
from minerd.stats.scope import Scope
from minerd.stats.stored import decode_facts
from minerd_protocol import stats

Fields = dict[str, Any]
Query = Callable[[Scope], object]

# Each gives the field of `Stats` that is named after its view.
QUERIES: dict[stats.View, Query] = {}

_SPEND_COLUMNS = (
    "calls",
    "input",
    "output",
    "cache_read",
    "cache_write",
    "cost",
    "unpriced",
    "priced",
)
_SPEND = ", ".join(f"total({column})" for column in _SPEND_COLUMNS)
_OUTCOMES = ("completed", "aborted", "failed", "interrupted")
_BUCKETS = {"1": range(1, 2), "2–3": range(2, 4), "4–6": range(4, 7), "7+": range(7, 1 << 62)}


def figures(scope: Scope, view: stats.View) -> Fields:
    names = [harness.name for harness in HARNESSES]
    # A pass for each harness is quicker than sorting the rows into groups.
    counts = ", ".join(f"sum(prompted) FILTER (WHERE harness = '{name}')" for name in names)
    harnesses = {
        name: (cycles, scope.select(_SPEND, "spend", f"AND harness = '{name}'")[0])
        for name, cycles in zip(names, scope.select(counts, "cycles")[0], strict=True)
        if cycles is not None
    }
    ((tool_calls, tool_errors),) = scope.select("total(calls), total(errors)", "tools")
    ((errors, recovered),) = scope.select("total(count), total(count * recovered)", "errors")
    totals = {
        **_spend(_added(sums for _, sums in harnesses.values())),
        "response_cycles": sum(cycles for cycles, _ in harnesses.values()),
        "active_cycles": scope.select("total(prompted)", "cycles", active=True)[0][0],
        "tool_calls": tool_calls,
        "tool_errors": tool_errors,
        "skill_activations": scope.select("count(*)", "skills")[0][0],
        "provider_errors": errors,
        "recovered_errors": recovered,
        "harnesses": _ranked(
            stats.HarnessRow(harness=name, response_cycles=cycles, **_spend(sums))
            for name, (cycles, sums) in sorted(harnesses.items())
            if cycles or any(sums)
        ),
    }
    return totals | {view: QUERIES[view](scope)} if view in QUERIES else totals


def _query(view: stats.View) -> Callable[[Query], Query]:
    return lambda query: QUERIES.setdefault(view, query)


def _added(rows: Iterable[Sequence[float]]) -> list[float]:
    return [math.fsum(column) for column in zip([0.0] * 8, *rows, strict=False)]


def _spend(sums: Sequence[float]) -> Fields:
    calls, input, output, read, write, cost, unpriced, priced = map(int, sums)
    unknown = (calls or unpriced) and not priced
    return {
        "llm_calls": calls,
        "tokens": stats.Tokens(input=input, output=output, cache_read=read, cache_write=write),
        "cost": None if unknown else cost / NANO,
        "unpriced_tokens": unpriced,
    }


def _ranked(rows: Iterable[stats.Spend]) -> list[Any]:
    return sorted(rows, key=lambda row: -sum(dict(row.tokens).values()))


@_query("projects")
def _projects(scope: Scope) -> list[stats.ProjectRow]:
    projects = scope.projects.names
    cycles: Counter[str] = Counter()
    spend = defaultdict(list)
    for folder, count in scope.select("folder, sum(prompted)", "cycles", "GROUP BY 1"):
        cycles[projects[folder]] += count
    for folder, *sums in scope.select(f"folder, {_SPEND}", "spend", "GROUP BY 1"):
        spend[projects[folder]].append(sums)
    return _ranked(
        stats.ProjectRow(project=each, response_cycles=count, **_spend(_added(spend[each])))
        for each, count in sorted(cycles.items())
        if count or spend[each]
    )


@_query("models")
def _models(scope: Scope) -> list[stats.ModelRow]:
    levels: dict[str, dict[str, int]] = defaultdict(dict)
    known = "AND calls AND thinking_level != '' GROUP BY 1, 2 ORDER BY 3 DESC, 2"
    for model, level, calls in scope.select("model, thinking_level, total(calls)", "spend", known):
        levels[model][level] = int(calls)
    columns = f"model, total(duration) / total(timed), {_SPEND}"
    return _ranked(
        stats.ModelRow(
            model=model or NAMELESS,
            thinking_levels=levels[model],
            mean_duration_ms=duration,
            **_spend(sums),
        )
        for model, duration, *sums in scope.select(columns, "spend", "GROUP BY 1")
        if any(sums)
    )


@_query("daily")
def _daily(scope: Scope) -> list[stats.DayRow]:
    """Each request counts at its own time. Where the range cuts a quarter, each is looked at."""
    window, where = scope.window, zone(scope.time_zone)
    first, last = window.start // QUARTER, window.stop // QUARTER
    between = f"AND quarter > {first} AND quarter < {last} GROUP BY 1"
    quarters = scope.select(f"quarter, {_SPEND}", "spend", between, by_start=False)
    facts = "(SELECT json FROM facts WHERE facts.cycle = cycles.cycle)"
    edges = f"AND quarter IN ({first}, {last}) GROUP BY cycle"
    for (data,) in scope.select(facts, "spend", edges, by_start=False):
        quarters += [
            (row.quarter, *(getattr(row, column) for column in _SPEND_COLUMNS))
            for row in spent(decode_facts(data), window)[0]
            if row.quarter in (first, last) and (scope.models is None or row.model in scope.models)
        ]
    days = defaultdict(list)
    for quarter, *sums in quarters:
        days[day(quarter * QUARTER, where)].append(sums)
    return [stats.DayRow(date=date, **_spend(_added(rows))) for date, rows in sorted(days.items())]


@_query("skills")
def _skills(scope: Scope) -> list[stats.SkillRow]:
    rows = scope.select("name, count(*), sum(by_user)", "skills", "GROUP BY 1 ORDER BY 2 DESC, 1")
    return [
        stats.SkillRow(skill=name, activations=count, by_user=by_user, by_model=count - by_user)
        for name, count, by_user in rows
    ]


@_query("tools")
def _tools(scope: Scope) -> list[stats.ToolRow]:
    columns = "name, model, sum(calls), sum(errors), sum(timed), total(duration), max(longest)"
    rows = [
        stats.ToolRow(
            tool=name,
            model=model or NAMELESS,
            calls=calls,
            errors=errors,
            timed_calls=timed,
            mean_duration_ms=duration / timed if timed else None,
            max_duration_ms=longest if timed else None,
        )
        for name, model, calls, errors, timed, duration, longest in scope.select(
            columns, "tools", "GROUP BY 1, 2"
        )
    ]
    by_tool: Counter[str] = Counter()
    for row in rows:
        by_tool[row.tool] += row.calls
    return sorted(rows, key=lambda row: (-by_tool[row.tool], row.tool, -row.calls))


@_query("providers")
def _providers(scope: Scope) -> list[stats.ProviderRow]:
    def provider(model: str) -> str:
        return model.partition("/")[0] if "/" in model else NAMELESS

    def counts(rows: Sequence[Any]) -> Fields:
        return {
            "errors": sum(count for *_, count in rows),
            "recovered": sum(count for _, _, recovered, count in rows if recovered),
            "terminal": sum(count for _, _, recovered, count in rows if not recovered),
            "status_429": sum(count for _, status, _, count in rows if status == 429),
            "status_5xx": sum(count for _, status, _, count in rows if status >= 500),
        }

    calls: Counter[str] = Counter()
    for model, count in scope.select("model, total(calls)", "spend", "GROUP BY 1"):
        calls[provider(model)] += int(count)
    errors = defaultdict(list)
    columns = "model, category, status, recovered, sum(count)"
    for model, *row in scope.select(columns, "errors", "GROUP BY 1, 2, 3, 4"):
        errors[provider(model)].append(row)
    found = []
    for name, count in calls.most_common():
        rows = errors[name]
        categories = [
            stats.CategoryRow(category=category, **counts([r for r in rows if r[0] == category]))
            for category in sorted({row[0] for row in rows})
        ]
        categories.sort(key=lambda row: -row.errors)
        if count or rows:
            found.append(
                stats.ProviderRow(
                    provider=name, llm_calls=count, categories=categories, **counts(rows)
                )
            )
    return found


@_query("cycles")
def _cycles(scope: Scope) -> stats.Cycles:
    columns = "coalesce(outcome, 'interrupted'), count(*)"
    outcomes = scope.select(columns, "cycles", "AND prompted GROUP BY 1")
    per_cycle = scope.select("total(calls)", "spend", "AND prompted GROUP BY cycle")
    calls = sorted(int(count) for (count,) in per_cycle if count)
    return stats.Cycles(
        outcomes=dict.fromkeys(_OUTCOMES, 0) | dict(outcomes),
        calls_per_response=stats.CallsPerResponse(
            mean=statistics.fmean(calls) if calls else None,
            median=statistics.median(calls) if calls else None,
            p95=calls[-(-95 * len(calls) // 100) - 1] if calls else None,
            buckets={name: sum(n in span for n in calls) for name, span in _BUCKETS.items()},
        ),
    )
