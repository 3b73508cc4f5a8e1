"""The statistics as lines for a person, alike in the terminal and in Pi."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from minerd_protocol._wording import stats_tables as tables
from minerd_protocol._wording.display import (
    describe_timeframe,
    format_size,
    no_history,
    plural,
    printable,
)
from minerd_protocol._wording.stats_tables import Json, Table, cost, short

CLEAR_WARNING = (
    "This deletes all usage statistics. Those of session files that are gone, and what Pi "
    "reported live, cannot be rebuilt."
)
_BAR = 12
_SHORTEST_NAME = 12
_EIGHTHS = " ▏▎▍▌▋▊▉"
_RANGES = {"today": "today", "7d": "the last 7 days", "30d": "the last 30 days"}
_TITLES = {
    "overview": "Usage",
    "skills": "Skills",
    "tools": "Tools",
    "providers": "Observed provider errors",
    "cycles": "Response cycles",
    "models": "Models",
    "projects": "Projects",
    "daily": "Daily usage",
}


class Title(str):
    """A line that a host may show in bold."""


def joined(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def view(stats: Json, width: int) -> Iterator[str]:
    frame = stats["timeframe"]
    period = _RANGES.get(frame["since"]) if frame["until"] == "today" else None
    yield Title(f"{_TITLES[stats['view']]}, {period or describe_timeframe(frame)}")
    yield ""
    empty = not (stats["harnesses"] or stats["daily"])
    if empty:
        yield from _nothing(stats)
    else:
        yield from _body(stats, width)
    for note in _notes(stats):
        yield from ["", *textwrap.wrap(note, width)]


def _nothing(stats: Json) -> Iterable[str]:
    if stats["storedCycles"] > stats["activeCycles"]:
        stored = plural(stats["storedCycles"], "response cycle")
        return ["Nothing falls in this range and these filters.", f"The store has {stored} in all."]
    if stats["storedCycles"] or stats["clearedAt"] or not stats["collecting"]:
        return ["There is nothing to show yet."]
    return no_history(stats["sources"])


def _notes(stats: Json) -> Iterator[str]:
    if stats["unmatched"]:
        yield f"No stored project or model fits: {', '.join(stats['unmatched'])}."
    if stats["unpricedTokens"] and stats["view"] in ("overview", "models", "projects", "daily"):
        yield f"The cost leaves out {short(stats['unpricedTokens'])} tokens with none recorded."
    if stats["view"] == "providers" and stats["providerErrors"]:
        yield "Many errors state no status code, so 429 and 5xx are lower bounds."
    if unread := stats["unreadFiles"]:
        yield f"{plural(unread, 'file')} could not be read. `miner sources` says why."
    if stats["activeCycles"]:
        yield f"Left out as still active: {plural(stats['activeCycles'], 'cycle')}."
    if cleared := stats["clearedAt"]:
        yield (
            f"Cleared up to {cleared[:16].replace('T', ' ')}. "
            "`miner stats rebuild` brings back what the session files still show."
        )
    if not stats["collecting"]:
        yield "Collection is off (collect_stats in config.toml), so nothing new is counted."


def _body(stats: Json, width: int) -> Iterator[str]:
    parts = [tables.main_table(stats)]
    if stats["view"] == "overview":
        yield from _overview(stats, width)
        parts = [tables.harnesses(stats)] * (len(stats["harnesses"]) > 1)
        yield from [""] * len(parts)
    elif stats["view"] == "tools":
        parts = [tables.tools(stats)]
    elif stats["view"] == "providers":
        parts = [tables.providers(stats), tables.categories(stats)]
    elif stats["view"] == "cycles":
        calls = stats["cycles"]["callsPerResponse"]
        parts = [
            tables.shares("Outcome", stats["cycles"]["outcomes"]),
            tables.shares("Calls", calls["buckets"]),
        ]
        if calls["mean"]:
            figures = f"mean {calls['mean']:.1f}, median {calls['median']:g}, P95 {calls['p95']}"
            yield from (f"Calls per response: {figures}", "")
    if parts and not parts[0].rows:
        yield f"None in {plural(stats['responseCycles'], 'response cycle')}."
    for position, table in enumerate(part for part in parts if part.rows):
        yield from [""] * (position > 0)
        yield from laid_out(table, width)


def _overview(stats: Json, width: int) -> Iterator[str]:
    def share(part: str, whole: str) -> str:
        return f"{stats[part] / stats[whole]:.1%} of tool calls" if stats[whole] else ""

    tokens, recovered = stats["tokens"], stats["recoveredErrors"]
    kinds = {"input": "input", "output": "output", "cacheRead": "cache read"}
    kinds["cacheWrite"] = "cache write"
    rows = [
        ("Response cycles", f"{stats['responseCycles']:,}", ""),
        ("LLM calls", f"{stats['llmCalls']:,}", ""),
        ("Tool calls", f"{stats['toolCalls']:,}", ""),
        ("Tool errors", f"{stats['toolErrors']:,}", share("toolErrors", "toolCalls")),
        ("Skill activations", f"{stats['skillActivations']:,}", ""),
        (
            "Provider errors",
            f"{stats['providerErrors']:,}",
            f"{recovered:,} recovered" * bool(stats["providerErrors"]),
        ),
        ("Tokens", short(sum(tokens.values())), ""),
        *(
            (f"  {title}", short(tokens[kind]), _bar(tokens[kind], max(tokens.values()), _BAR))
            for kind, title in kinds.items()
        ),
        ("Cost", cost(stats), "as recorded" * (stats["cost"] is not None)),
    ]
    figures = max(len(figure) for _, figure, _ in rows)
    for title, figure, remark in rows:
        line = f"{title:<19}{figure:>{figures}}"
        yield f"{line}  {remark}".rstrip() if len(line) + len(remark) + 2 <= width else line


def laid_out(table: Table, width: int) -> Iterator[str]:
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
    widths = {column: max(map(_columns, cells[column])) for column in columns}

    def room() -> int:
        return width - sum(widths[column] + 2 for column in columns)

    while room() < _BAR // 2 and (spare := max(column.spare for column in columns)):
        columns = [column for column in columns if column.spare != spare]
    names = [column for column in columns if not column.show]
    while room() < -2 and widths[widest := max(names, key=widths.__getitem__)] > _SHORTEST_NAME:
        widths[widest] -= 1
    values = [row[table.bar] for row in table.rows]
    bars = ["", *(_bar(value, max(values), min(_BAR, room())) for value in values)]
    for number, bar in enumerate(bars):
        padded = (_fitted(cells[c][number], widths[c], right=bool(c.show)) for c in columns)
        line = "  ".join((*padded, bar)).rstrip()
        yield line if number else Title(line)


def _name(value: str) -> str:
    return printable(" ".join(value.split()))


def _columns(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide


def _fitted(text: str, width: int, *, right: bool) -> str:
    while _columns(text) > width:  # The end of a model's name says the most.
        text = f"…{text[2:]}"
    padding = " " * (width - _columns(text))
    return padding + text if right else text + padding


def _bar(value: float, most: float, width: int) -> str:
    if not value or width < 1:
        return ""
    whole, part = divmod(max(1, round(8 * width * value / most)), 8)
    return "█" * whole + _EIGHTHS[part].strip()


def privacy(store: Json, width: int) -> Iterator[str]:
    yield Title("Privacy")
    yield ""
    yield f"Store: {store['path']} ({format_size(store['bytes'])})"
    for title, items in (("It holds", store["stored"]), ("It never holds", store["neverStored"])):
        yield from ("", Title(title), *(f"  - {item}" for item in items))
    switch = (
        "`collect_stats = false` in config.toml turns collection off."
        if store["collecting"]
        else "Collection is off (collect_stats in config.toml)."
    )
    yield ""
    yield from textwrap.wrap(
        "Nothing is sent anywhere. Records outlive deleted session files, until "
        f"`miner stats clear`. {switch}",
        width,
    )


def cleared(cycles: int, left_behind: Sequence[str]) -> Iterator[str]:
    yield f"Cleared the statistics of {plural(cycles, 'response cycle')}."
    for path in left_behind:
        yield f"Could not remove {path}, which may hold old records. Delete it yourself."
    yield "This is no secure erasure: the disk and backups may keep the old bytes."
