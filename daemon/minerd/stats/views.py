"""The totals, and a query for each view in the protocol's `stats_views.py`. All of it blocks."""

import statistics
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from minerd.harnesses.table import HARNESSES
from minerd.stats import breakdown, dearest, derived, scorecard, tables
from minerd.stats.cycle import NANO, UNTOLD
from minerd.stats.names import NAMELESS
from minerd.stats.rows import spent
from minerd.stats.scope import Scope
from minerd.stats.stored import decode_facts
from minerd.stats.sums import (
    SPEND,
    Fields,
    added,
    at_own_times,
    has_price_gaps,
    price_gaps,
    ranked,
    spend,
)
from minerd_protocol import stats
from minerd_protocol._wording.stats_views import VIEWS
from minerd_protocol._wording.stats_waste import WASTES

Query = Callable[[Scope], object]

# Each gives the field of `Stats` that is named after its view.
QUERIES: dict[stats.View, Query] = {}

_ASSESSING = ("scorecard", "waste")
_OUTCOMES = ("completed", "aborted", "failed", "interrupted")
_BUCKETS = {"1": range(1, 2), "2–3": range(2, 4), "4–6": range(4, 7), "7+": range(7, 1 << 62)}


def figures(scope: Scope, view: stats.View) -> Fields:
    derived.bring_up_to_date(scope.db, scope.prices, assess=view in _ASSESSING)
    names = [harness.name for harness in HARNESSES]
    # A pass for each harness is quicker than sorting the rows into groups.
    counts = ", ".join(f"sum(prompted) FILTER (WHERE harness = '{name}')" for name in names)
    harnesses = {
        name: (cycles, scope.select(SPEND, "spend", f"AND harness = '{name}'")[0])
        for name, cycles in zip(names, scope.select(counts, "cycles")[0], strict=True)
        if cycles is not None
    }
    ((tool_calls, tool_errors),) = scope.select("total(calls), total(errors)", "tools")
    ((errors, recovered),) = scope.select("total(count), total(count * recovered)", "errors")
    whole = added(sums for _, sums in harnesses.values())
    totals = {
        **spend(whole),
        **_gaps(scope, scope.by or VIEWS[view].by, whole),
        **_across_the_ends(scope),
        "by": scope.by,
        "older_cycles": scope.select("total(prompted)", "cycles", f"AND led = {UNTOLD}")[0][0],
        "calls_per_response": _calls_per_response(scope) if view == "overview" else None,
        "response_cycles": sum(cycles for cycles, _ in harnesses.values()),
        "active_cycles": scope.select("total(prompted)", "cycles", active=True)[0][0],
        "tool_calls": tool_calls,
        "tool_errors": tool_errors,
        "skill_activations": scope.select("count(*)", "skills")[0][0],
        "provider_errors": errors,
        "recovered_errors": recovered,
        "harnesses": ranked(
            stats.HarnessRow(harness=name, response_cycles=cycles, **spend(sums))
            for name, (cycles, sums) in sorted(harnesses.items())
            if cycles or any(sums)
        ),
    }
    return totals | {view: QUERIES[view](scope)} if view in QUERIES else totals


def _query(view: stats.View) -> Callable[[Query], Query]:
    return lambda query: QUERIES.setdefault(view, query)


def _gaps(scope: Scope, by: Sequence[stats.Dimension], sums: Sequence[float]) -> Fields:
    if breakdown.is_by_time(by):
        models = defaultdict(list)
        for model, *own in at_own_times(scope, ["model"]):
            models[model or NAMELESS].append(own)
        return price_gaps((model, added(parts)) for model, parts in sorted(models.items()))
    groups = breakdown.grouped(scope, ["model"]) if has_price_gaps(sums) else {}
    return price_gaps((model, own) for (model,), own in groups.items())


def _across_the_ends(scope: Scope) -> Fields:
    """The calls that make a sum by each call's time differ from one by each cycle's start."""

    def calls(edge: int, window: range, *, by_start: bool) -> int:
        across = f"AND start < {edge} AND last >= {edge}"
        return sum(
            int(row.calls)
            for (id,) in scope.select("cycle", "cycles", across, by_start=by_start)
            for row in spent(decode_facts(tables.facts(scope.db, id)), window)[0]
            if scope.models is None or row.model in scope.models
        )

    start, stop = scope.window.start, scope.window.stop
    return {
        "calls_of_earlier_cycles": calls(start, scope.window, by_start=False),
        "calls_after_range": calls(stop, range(stop, 1 << 62), by_start=True),
    }


@_query("projects")
def _projects(scope: Scope) -> list[stats.ProjectRow]:
    projects = scope.projects.names
    cycles: Counter[str] = Counter()
    parts = defaultdict(list)
    for folder, count in scope.select("folder, sum(prompted)", "cycles", "GROUP BY 1"):
        cycles[projects[folder]] += count
    for folder, *sums in scope.select(f"folder, {SPEND}", "spend", "GROUP BY 1"):
        parts[projects[folder]].append(sums)
    return ranked(
        stats.ProjectRow(project=each, response_cycles=count, **spend(added(parts[each])))
        for each, count in sorted(cycles.items())
        if count or parts[each]
    )


@_query("models")
def _models(scope: Scope) -> list[stats.ModelRow]:
    levels: dict[str, dict[str, int]] = defaultdict(dict)
    known = "AND calls AND thinking_level != '' GROUP BY 1, 2 ORDER BY 3 DESC, 2"
    for model, level, calls in scope.select("model, thinking_level, total(calls)", "spend", known):
        levels[model][level] = int(calls)
    columns = f"model, total(duration) / total(timed), {SPEND}"
    return ranked(
        stats.ModelRow(
            model=model or NAMELESS,
            thinking_levels=levels[model],
            mean_duration_ms=duration,
            **spend(sums),
        )
        for model, duration, *sums in scope.select(columns, "spend", "GROUP BY 1")
        if any(sums)
    )


@_query("daily")
def _daily(scope: Scope) -> list[stats.DayRow]:
    days = breakdown.grouped(scope, ["day"])
    return [stats.DayRow(date=date, **spend(sums)) for (date,), sums in days.items()]


@_query("weekly")
def _weekly(scope: Scope) -> list[stats.WeekRow]:
    weeks = breakdown.grouped(scope, ["week"])
    return [stats.WeekRow(week=week, **spend(sums)) for (week,), sums in weeks.items()]


@_query("monthly")
def _monthly(scope: Scope) -> list[stats.MonthRow]:
    months = breakdown.grouped(scope, ["month"])
    return [stats.MonthRow(month=month, **spend(sums)) for (month,), sums in months.items()]


@_query("breakdown")
def _breakdown(scope: Scope) -> list[stats.BreakdownRow]:
    return [
        stats.BreakdownRow(**spend(sums)).model_copy(update=dict(zip(scope.by, names, strict=True)))
        for names, sums in breakdown.grouped(scope, scope.by).items()
    ]


@_query("sessions")
def _sessions(scope: Scope) -> stats.DearestSessions:
    return dearest.dearest(scope)


@_query("scorecard")
def _scorecard(scope: Scope) -> stats.Scorecard:
    return scorecard.scorecard(scope)


@_query("waste")
def _waste(scope: Scope) -> list[stats.WasteRow]:
    columns = "kind, tool, sum(count), total(tokens), total(cost), total(unlisted)"
    parts = defaultdict(list)
    for kind, *rest in scope.select(columns, "waste", "GROUP BY 1, 2 ORDER BY 5 DESC, 4 DESC, 2"):
        parts[kind].append(rest)
    rows = []
    for kind in WASTES:
        count, tokens, cost, unlisted = (sum(p[n] for p in parts[kind]) for n in range(1, 5))
        rows.append(
            stats.WasteRow(
                kind=kind,
                count=count,
                tokens=tokens,
                estimated_cost=None if unlisted and unlisted == tokens else cost / NANO,
                unestimated_tokens=unlisted,
                top_tool=parts[kind][0][0] or None if parts[kind] else None,
            )
        )
    return sorted(rows, key=lambda row: (-(row.estimated_cost or 0), -row.tokens))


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
    return stats.Cycles(
        outcomes=dict.fromkeys(_OUTCOMES, 0) | dict(outcomes),
        calls_per_response=_calls_per_response(scope),
    )


def _calls_per_response(scope: Scope) -> stats.CallsPerResponse:
    per_cycle = scope.select("total(calls)", "spend", "AND prompted GROUP BY cycle")
    calls = sorted(int(count) for (count,) in per_cycle if count)
    return stats.CallsPerResponse(
        mean=statistics.fmean(calls) if calls else None,
        median=statistics.median(calls) if calls else None,
        p95=calls[-(-95 * len(calls) // 100) - 1] if calls else None,
        buckets={
            name: bisect_left(calls, span.stop) - bisect_left(calls, span.start)
            for name, span in _BUCKETS.items()
        },
    )
