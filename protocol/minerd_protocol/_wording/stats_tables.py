"""Each view of the statistics as one table, from which both its text and its CSV are made."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from minerd_protocol._wording.display import format_cost

Json = Mapping[str, Any]


class Column(NamedTuple):
    field: str
    title: str
    show: Callable[[Json], str] | None = None  # None for a name, which is aligned left.
    # Where the columns do not fit, the highest goes first. 0 always stays.
    spare: int = 0


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Json]
    bar: str = ""  # The field that is charted.


def number(field: str, title: str, spare: int = 0) -> Column:
    return Column(field, title, lambda row: f"{row[field]:,}", spare)


def short(count: int) -> str:
    for unit, scale in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if count >= 0.99995 * scale and count >= 10_000:
            return f"{count / scale:,.1f}{unit}"
    return f"{count:,}"


def cost(row: Json) -> str:
    if row["cost"] is None:
        return "unknown"
    return format_cost(row["cost"]) + ("+" if row["unpricedTokens"] else "")


def _tokens(field: str, title: str, spare: int = 0) -> Column:
    return Column(field, title, lambda row: short(row[field]), spare)


def _duration(field: str, title: str, spare: int) -> Column:
    def show(row: Json) -> str:
        if (time := row[field]) is None:
            return "-"
        if time < 999.5:
            return f"{time:.0f} ms"
        return f"{time / 1000:.1f} s" if time < 100_000 else f"{time / 60_000:,.1f} min"

    return Column(field, title, show, spare)


def _for_csv(field: str) -> Column:
    return Column(field, "")


_SPEND = (
    number("llmCalls", "Calls"),
    _tokens("input", "Input", 1),
    _tokens("output", "Output", 1),
    _tokens("cacheRead", "Cache read", 2),
    _tokens("cacheWrite", "Cache write", 3),
    _tokens("totalTokens", "Tokens"),
    Column("cost", "Cost", cost),
    _for_csv("unpricedTokens"),
)
_ERRORS = (
    number("errors", "Errors"),
    number("status429", "429", 1),
    number("status5xx", "5xx", 1),
    number("recovered", "Recovered"),
    number("terminal", "Terminal"),
)
_CYCLES = number("responseCycles", "Cycles", 1)
_TOTALS = ("toolCalls", "toolErrors", "skillActivations", "providerErrors", "recoveredErrors")


def _spending(rows: Sequence[Json], *columns: Column) -> Table:
    flat = [{**row, **row["tokens"], "totalTokens": sum(row["tokens"].values())} for row in rows]
    return Table((*columns, *_SPEND), flat, "totalTokens")


def harnesses(stats: Json) -> Table:
    return _spending(stats["harnesses"], Column("harness", "Harness"), _CYCLES)


def providers(stats: Json) -> Table:
    columns = Column("provider", "Provider"), number("llmCalls", "Calls"), *_ERRORS
    return Table(columns, stats["providers"], "errors")


def categories(stats: Json) -> Table:
    rows = [
        {**provider, **row} for provider in stats["providers"] for row in provider["categories"]
    ]
    columns = Column("provider", "Provider"), Column("category", "Category"), *_ERRORS
    return Table(columns, rows, "errors")


def tools(stats: Json) -> Table:
    """Each tool's total, and below it each model's part."""
    by_tool: dict[str, list[Json]] = {}
    for row in (flat := main_table(stats)).rows:
        by_tool.setdefault(row["tool"], []).append(row)
    rows: list[Json] = []
    for tool, parts in by_tool.items():
        if len(parts) == 1:
            rows += parts
            continue
        calls, errors, timed = (sum(p[f] for p in parts) for f in ("calls", "errors", "timedCalls"))
        time = sum((part["meanDurationMs"] or 0) * part["timedCalls"] for part in parts)
        total = {"tool": tool, "model": "(all)", "calls": calls, "errors": errors}
        times = {
            "meanDurationMs": time / timed if timed else None,
            "maxDurationMs": max(part["maxDurationMs"] or 0 for part in parts) if timed else None,
        }
        rows += [total | times | {"errorRate": errors / calls}, *({**p, "tool": ""} for p in parts)]
    return flat._replace(rows=rows)


def shares(title: str, counts: Mapping[str, int]) -> Table:
    whole = sum(counts.values()) or 1
    share = Column("share", "Share", lambda row: f"{row['cycles'] / whole:.0%}")
    rows = [{"name": name, "cycles": count} for name, count in counts.items()]
    return Table((Column("name", title), number("cycles", "Cycles"), share), rows, "cycles")


def main_table(stats: Json) -> Table:
    match stats["view"]:
        case "skills":
            return Table(
                (
                    Column("skill", "Skill"),
                    number("activations", "Activations"),
                    number("byUser", "By you"),
                    number("byModel", "By the model"),
                ),
                stats["skills"],
                "activations",
            )
        case "tools":
            return Table(
                (
                    Column("tool", "Tool"),
                    Column("model", "Model"),
                    number("calls", "Calls"),
                    number("errors", "Errors"),
                    Column("errorRate", "Rate", lambda row: f"{row['errorRate']:.0%}", 2),
                    _for_csv("timedCalls"),
                    _duration("meanDurationMs", "Mean", 1),
                    _duration("maxDurationMs", "Longest", 3),
                ),
                [{**row, "errorRate": row["errors"] / row["calls"]} for row in stats["tools"]],
                "calls",
            )
        case "providers":
            whole = [{**row, "category": "(all)"} for row in stats["providers"]]
            parts = [{**row, "llmCalls": None} for row in categories(stats).rows]
            names = map(_for_csv, ("provider", "category", "llmCalls"))
            return Table((*names, *_ERRORS), sorted(whole + parts, key=lambda row: row["provider"]))
        case "cycles":
            calls = stats["cycles"]["callsPerResponse"]
            metrics = {
                **stats["cycles"]["outcomes"],
                **{f"calls {name}": calls[name] for name in ("mean", "median", "p95")},
                **{f"calls {name}": count for name, count in calls["buckets"].items()},
            }
            rows = [{"metric": name, "value": value} for name, value in metrics.items()]
            return Table((_for_csv("metric"), _for_csv("value")), rows)
        case "models":
            rows = [{**row, "thinking": " ".join(row["thinkingLevels"])} for row in stats["models"]]
            table = _spending(
                rows, Column("model", "Model"), Column("thinking", "Thinking", spare=5)
            )
            return table._replace(columns=(*table.columns, _duration("meanDurationMs", "Mean", 4)))
        case "projects":
            return _spending(stats["projects"], Column("project", "Project"), _CYCLES)
        case "daily":
            return _spending(stats["daily"], Column("date", "Date"))
    return _spending([stats], _CYCLES, *map(_for_csv, _TOTALS))


def privacy(store: Json) -> Table:
    rows = [
        {"item": item, "stored": stored}
        for stored, items in (("yes", store["stored"]), ("no", store["neverStored"]))
        for item in items
    ]
    return Table((_for_csv("item"), _for_csv("stored")), rows)
