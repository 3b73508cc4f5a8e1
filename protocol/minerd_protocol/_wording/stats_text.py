"""The statistics as lines for a person, alike in the terminal and in Pi."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import (
    Heading,
    describe_timeframe,
    format_size,
    no_history,
    plural,
    printable,
)
from minerd_protocol._wording.stats_spending import PERIODS
from minerd_protocol._wording.stats_tables import (
    COST,
    PROSE_WIDTH,
    Row,
    StatsTable,
    abbreviated,
    is_estimate,
    laid_out,
)
from minerd_protocol._wording.stats_views import VIEWS

CLEAR_WARNING = (
    "This deletes all usage statistics. Those of session files that are gone, and what Pi "
    "reported live, cannot be rebuilt."
)
_MODELS_NAMED = 5


def joined(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def view(stats: dicts.Stats, width: int) -> Iterator[str]:
    by = f" by {' and '.join(stats['by'])}" if stats["by"] else ""
    yield Heading(f"{VIEWS[stats['view']].title}{by}, {_period(stats['timeframe'])}")
    yield ""
    if not (stats["harnesses"] or (_is_by_time(stats) and VIEWS[stats["view"]].table(stats).rows)):
        yield from _nothing(stats)
    else:
        yield from _body(stats, width)
    for note in _notes(stats):
        yield ""
        for line in note.split("\n"):
            yield from textwrap.wrap(line, min(width, PROSE_WIDTH), break_on_hyphens=False)


def _period(frame: dicts.Timeframe) -> str:
    since, until = frame["since"], frame["until"]
    if since and since == until:
        return since
    if until == "today" and (days := re.fullmatch(r"(\d+)d", since or "")):
        return f"the last {plural(int(days[1]), 'day')}"
    return describe_timeframe(frame | {"until": None} if since and until == "today" else frame)


def _is_by_time(stats: dicts.Stats) -> bool:
    return any(each in PERIODS for each in (*stats["by"], *VIEWS[stats["view"]].by))


def _nothing(stats: dicts.Stats) -> Iterable[str]:
    if stats["storedCycles"] > stats["activeCycles"]:
        stored = plural(stats["storedCycles"], "turn")
        return ["Nothing falls in this range and these filters.", f"The store has {stored} in all."]
    if stats["storedCycles"] or stats["clearedAt"] or not stats["collecting"]:
        return ["There is nothing to show yet."]
    return no_history(stats["sources"])


def _notes(stats: dicts.Stats) -> Iterator[str]:
    shown = VIEWS[stats["view"]]
    if stats["unmatched"]:
        yield f"No stored project or model fits: {', '.join(stats['unmatched'])}."
    if stats["harnesses"] and shown.note and (note := shown.note(stats)):
        yield note
    table = shown.table(stats)
    if COST in table.columns or stats["view"] in ("scorecard", "waste"):
        yield from _price_notes(stats, table.rows if COST in table.columns else [stats])
    if not _is_by_time(stats) and (COST in table.columns):
        yield from _edge_notes(stats)
    if unread := stats["unreadFiles"]:
        yield f"{plural(unread, 'file')} could not be read. `miner sources` says why."
    if stats["activeCycles"]:
        yield f"Left out as still active: {plural(stats['activeCycles'], 'turn')}."
    if cleared := stats["clearedAt"]:
        yield (
            f"Cleared up to {cleared[:16].replace('T', ' ')}. "
            "`miner stats rebuild` brings back what the session files still show."
        )
    if not stats["collecting"]:
        yield "Collection is off (collect_stats in config.toml), so nothing new is counted."


def _price_notes(stats: dicts.Stats, rows: Sequence[Row]) -> Iterator[str]:
    if any(map(is_estimate, rows)):
        yield "~ is an estimate at list prices, which a subscription does not pay."
    if unpriced := stats["unpricedModels"]:
        names = _named(unpriced, lambda tokens: f"{abbreviated(tokens)} tokens")
        example = json.dumps(max(unpriced, key=unpriced.__getitem__), ensure_ascii=False)
        yield (
            f"Costs leave out what has no known price: {names}. To give one, set `input` and "
            f"`output` under [prices.{example}] in config.toml."
        )
    if standard := stats["standardPricedCalls"]:
        yield (
            "No price is known for the fast or other special service of "
            f"{_named(standard, lambda calls: plural(calls, 'call'))}, so the standard one is "
            "used. `fast` under [prices] in config.toml sets a factor."
        )
    if older := stats["olderCycles"]:
        effect = {"scorecard": "They are left out", "waste": "They show only some kinds of waste"}
        if stats["view"] in effect or is_estimate(stats):
            yield (
                f"An earlier minerd stored {plural(older, 'turn')} with less detail, from files "
                f"that are gone. {effect.get(stats['view'], 'Their estimate may be too low')}."
            )


def _named(models: Mapping[str, int], amount: Callable[[int], str]) -> str:
    most = sorted(models, key=lambda model: -models[model])[:_MODELS_NAMED]
    rest = f" and {len(models) - len(most):,} more" * (len(models) > len(most))
    return ", ".join(f"{model} ({amount(models[model])})" for model in most) + rest


def _edge_notes(stats: dicts.Stats) -> Iterator[str]:
    if earlier := stats["callsOfEarlierCycles"]:
        yield (
            f"Not counted here: {plural(earlier, 'call')} in this range, for a prompt from before "
            "it. `daily` goes by each call's own time, and counts them."
        )
    if later := stats["callsAfterRange"]:
        yield (
            f"Counted here: {plural(later, 'call')} after this range, for a prompt within it. "
            "`daily` goes by each call's own time, and leaves them out."
        )


def _body(stats: dicts.Stats, width: int) -> Iterator[str]:
    shown = VIEWS[stats["view"]]
    pieces = list(shown.text(stats, width)) if shown.text else [shown.table(stats)]
    tables = [piece for piece in pieces if isinstance(piece, StatsTable)]
    for before, piece in pairwise(["", *pieces]):
        if isinstance(piece, str):
            yield piece
        elif piece.rows:
            yield from [""] if isinstance(before, StatsTable) else []
            yield from laid_out(piece, width)
        elif piece is tables[0]:
            yield f"None in {plural(stats['responseCycles'], 'turn')}."


def privacy(store: dicts.Privacy, width: int) -> Iterator[str]:
    yield Heading("Privacy")
    yield ""
    yield f"Store: {store['path']} ({format_size(store['bytes'])})"
    for title, items in (("It holds", store["stored"]), ("It never holds", store["neverStored"])):
        yield from ("", Heading(title), *(f"  - {item}" for item in items))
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
    yield f"Cleared the statistics of {plural(cycles, 'turn')}."
    for path in left_behind:
        yield f"Could not remove {path}, which may hold old records. Delete it yourself."
    yield "This is no secure erasure: the disk and backups may keep the old bytes."
