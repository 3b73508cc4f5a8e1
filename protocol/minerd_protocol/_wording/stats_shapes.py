"""The tables and lines of those statistics views that do more than list their rows."""

from collections.abc import Iterator, Mapping

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import format_cost
from minerd_protocol._wording.stats_spending import by_cost
from minerd_protocol._wording.stats_tables import (
    BAR_WIDTH,
    Column,
    Row,
    StatsTable,
    abbreviated,
    bar,
    cost,
    csv_only,
    duration,
    is_estimate,
    number,
    with_spend,
)

CYCLES = number("responseCycles", "Turns", 1)
_ERRORS = (
    number("errors", "Errors"),
    number("status429", "429", 1),
    number("status5xx", "5xx", 1),
    number("recovered", "Recovered"),
    number("terminal", "Terminal"),
)
_TOTALS = ("toolCalls", "toolErrors", "skillActivations", "providerErrors", "recoveredErrors")
# An interruption is elsewhere the user's, so `interrupted` is not shown under that name.
_OUTCOMES = {"aborted": "stopped by you", "interrupted": "never finished"}
_TOOL_COLUMNS = (
    Column("tool", "Tool"),
    Column("model", "Model"),
    number("calls", "Calls"),
    number("errors", "Errors"),
    Column("errorRate", "Rate", lambda row: f"{row['errorRate']:.0%}", 2),
    csv_only("timedCalls"),
    duration("meanDurationMs", "Mean", 1),
    duration("maxDurationMs", "Longest", 3),
)


def totals(stats: dicts.Stats) -> StatsTable:
    calls: Row = stats["callsPerResponse"] or {}
    spread = {f"{name}CallsPerResponse": calls.get(name) for name in ("mean", "median", "p95")}
    table = with_spend([{**stats, **spread}], CYCLES, *map(csv_only, _TOTALS))
    return table._replace(columns=(*table.columns, *map(csv_only, spread)))


def totals_text(stats: dicts.Stats, width: int) -> Iterator[str | StatsTable]:
    tokens, recovered = stats["tokens"], stats["recoveredErrors"]
    kinds = {
        "input": tokens["input"],
        "output": tokens["output"],
        "cache read": tokens["cacheRead"],
        "cache write": tokens["cacheWrite"],
    }
    calls, errors = stats["toolCalls"], stats["toolErrors"]
    per_response = stats["callsPerResponse"]
    rows = [
        ("Turns", f"{stats['responseCycles']:,}", ""),
        ("LLM calls", f"{stats['llmCalls']:,}", ""),
        *(
            [("Calls per response", f"{per_response['mean']:.1f}", _spread(per_response))]
            if per_response and per_response["mean"]
            else []
        ),
        ("Tool calls", f"{calls:,}", ""),
        ("Tool errors", f"{errors:,}", f"{errors / calls:.1%} of tool calls" if calls else ""),
        ("Skill activations", f"{stats['skillActivations']:,}", ""),
        ("Provider errors", f"{stats['providerErrors']:,}", ""),
        ("Recovered errors", f"{recovered:,}", "a retry got the answer" * bool(recovered)),
        ("Tokens", abbreviated(sum(kinds.values())), ""),
        *(
            (f"  {title}", abbreviated(count), bar(count, max(kinds.values()), BAR_WIDTH))
            for title, count in kinds.items()
        ),
        ("Cost", cost(stats), _source_of_cost(stats)),
    ]
    figures = max(len(figure) for _, figure, _ in rows)
    for title, figure, remark in rows:
        line = f"{title:<20}{figure:>{figures}}"
        yield f"{line}  {remark}".rstrip() if len(line) + len(remark) + 2 <= width else line
    if len(harnesses := stats["harnesses"] or []) > 1:
        yield ""
        yield by_cost(with_spend(harnesses, Column("harness", "Harness"), CYCLES))


def _spread(calls: dicts.CallsPerResponse) -> str:
    return f"median {calls['median']:g}, P95 {calls['p95']}"


def _source_of_cost(stats: dicts.Stats) -> str:
    if not is_estimate(stats):
        return "as recorded" * (stats["cost"] is not None)
    return f"{format_cost(stats['cost'])} of it recorded" if stats["cost"] else "at list prices"


def tools(stats: dicts.Stats) -> StatsTable:
    return StatsTable(_TOOL_COLUMNS, list(map(_with_error_rate, stats["tools"] or [])), "calls")


def tools_text(stats: dicts.Stats, width: int) -> Iterator[StatsTable]:
    """Shows each tool's total, and below it each model's part."""
    by_tool: dict[str, list[dicts.ToolRow]] = {}
    for row in stats["tools"] or []:
        by_tool.setdefault(row["tool"], []).append(row)
    rows: list[dicts.ToolRow] = []
    for tool, parts in by_tool.items():
        if len(parts) == 1:
            rows += parts
            continue
        timed = sum(part["timedCalls"] for part in parts)
        time = sum((part["meanDurationMs"] or 0) * part["timedCalls"] for part in parts)
        longest = max(part["maxDurationMs"] or 0 for part in parts)
        total: dicts.ToolRow = {
            "tool": tool,
            "model": "(all)",
            "calls": sum(part["calls"] for part in parts),
            "errors": sum(part["errors"] for part in parts),
            "timedCalls": timed,
            "meanDurationMs": time / timed if timed else None,
            "maxDurationMs": longest if timed else None,
        }
        rows += [total, *(part | {"tool": ""} for part in parts)]
    yield tools({**stats, "tools": rows})


def _with_error_rate(row: dicts.ToolRow) -> Row:
    return {**row, "errorRate": row["errors"] / row["calls"]}


def providers(stats: dicts.Stats) -> StatsTable:
    whole: list[Row] = [{**row, "category": "(all)"} for row in stats["providers"] or []]
    parts: list[Row] = [{**row, "llmCalls": None} for row in _categories(stats)]
    names = map(csv_only, ("provider", "category", "llmCalls"))
    return StatsTable((*names, *_ERRORS), sorted(whole + parts, key=lambda row: row["provider"]))


def providers_text(stats: dicts.Stats, width: int) -> Iterator[StatsTable]:
    provider, calls = Column("provider", "Provider"), number("llmCalls", "Calls")
    category = Column("category", "Category")
    yield StatsTable((provider, calls, *_ERRORS), stats["providers"] or [], "errors")
    yield StatsTable((provider, category, *_ERRORS), _categories(stats), "errors")


def providers_note(stats: dicts.Stats) -> str:
    note = "Many errors state no status code, so 429 and 5xx are lower bounds."
    return note if stats["providerErrors"] else ""


def _categories(stats: dicts.Stats) -> list[Row]:
    return [{**each, **row} for each in stats["providers"] or [] for row in each["categories"]]


def cycles(stats: dicts.Stats) -> StatsTable:
    assert stats["cycles"] is not None
    calls = stats["cycles"]["callsPerResponse"]
    averages = {"mean": calls["mean"], "median": calls["median"], "p95": calls["p95"]}
    metrics = {
        **stats["cycles"]["outcomes"],
        **{f"calls {name}": value for name, value in (averages | calls["buckets"]).items()},
    }
    rows = [{"metric": name, "value": value} for name, value in metrics.items()]
    return StatsTable((csv_only("metric"), csv_only("value")), rows)


def cycles_text(stats: dicts.Stats, width: int) -> Iterator[str | StatsTable]:
    assert stats["cycles"] is not None
    calls = stats["cycles"]["callsPerResponse"]
    if calls["mean"]:
        figures = f"mean {calls['mean']:.1f}, {_spread(calls)}"
        yield from (f"Calls per response: {figures}", "")
    outcomes = stats["cycles"]["outcomes"].items()
    yield _shares_of_cycles("Outcome", {_OUTCOMES.get(name, name): n for name, n in outcomes})
    yield _shares_of_cycles("Calls", calls["buckets"])


def _shares_of_cycles(title: str, counts: Mapping[str, int]) -> StatsTable:
    whole = sum(counts.values()) or 1
    share = Column("share", "Share", lambda row: f"{row['cycles'] / whole:.0%}")
    rows = [{"name": name, "cycles": count} for name, count in counts.items()]
    return StatsTable((Column("name", title), number("cycles", "Turns"), share), rows, "cycles")


def models(stats: dicts.Stats) -> StatsTable:
    rows = [{**row, "thinking": " ".join(row["thinkingLevels"])} for row in stats["models"] or []]
    names = Column("model", "Model"), Column("thinking", "Thinking", spare=5)
    return with_spend(rows, *names, after=[duration("meanDurationMs", "Mean", 4)])


def privacy(store: dicts.Privacy) -> StatsTable:
    rows = [
        {"item": item, "stored": stored}
        for stored, items in (("yes", store["stored"]), ("no", store["neverStored"]))
        for item in items
    ]
    return StatsTable((csv_only("item"), csv_only("stored")), rows)
