"""The statistics as lines for a person, alike in the terminal and in Pi."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import (
    Heading,
    describe_timeframe,
    format_size,
    no_history,
    plural,
    printable,
)
from minerd_protocol._wording.stats_tables import COST, StatsTable, abbreviated, laid_out
from minerd_protocol._wording.stats_views import VIEWS

CLEAR_WARNING = (
    "This deletes all usage statistics. Those of session files that are gone, and what Pi "
    "reported live, cannot be rebuilt."
)
_RANGES = {"today": "today", "7d": "the last 7 days", "30d": "the last 30 days"}


def joined(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def view(stats: dicts.Stats, width: int) -> Iterator[str]:
    frame = stats["timeframe"]
    period = _RANGES.get(frame["since"] or "") if frame["until"] == "today" else None
    yield Heading(f"{VIEWS[stats['view']].title}, {period or describe_timeframe(frame)}")
    yield ""
    empty = not (stats["harnesses"] or stats["daily"])
    if empty:
        yield from _nothing(stats)
    else:
        yield from _body(stats, width)
    for note in _notes(stats):
        yield from ["", *textwrap.wrap(note, width)]


def _nothing(stats: dicts.Stats) -> Iterable[str]:
    if stats["storedCycles"] > stats["activeCycles"]:
        stored = plural(stats["storedCycles"], "response cycle")
        return ["Nothing falls in this range and these filters.", f"The store has {stored} in all."]
    if stats["storedCycles"] or stats["clearedAt"] or not stats["collecting"]:
        return ["There is nothing to show yet."]
    return no_history(stats["sources"])


def _notes(stats: dicts.Stats) -> Iterator[str]:
    shown = VIEWS[stats["view"]]
    if stats["unmatched"]:
        yield f"No stored project or model fits: {', '.join(stats['unmatched'])}."
    if (unpriced := stats["unpricedTokens"]) and COST in shown.table(stats).columns:
        yield f"The cost leaves out {abbreviated(unpriced)} tokens with none recorded."
    if shown.note and (note := shown.note(stats)):
        yield note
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


def _body(stats: dicts.Stats, width: int) -> Iterator[str]:
    shown = VIEWS[stats["view"]]
    pieces = list(shown.text(stats, width)) if shown.text else [shown.table(stats)]
    tables = [piece for piece in pieces if isinstance(piece, StatsTable)]
    for piece in pieces:
        if isinstance(piece, str):
            yield piece
        elif piece.rows:
            yield from [] if piece is tables[0] else [""]
            yield from laid_out(piece, width)
        elif piece is tables[0]:
            yield f"None in {plural(stats['responseCycles'], 'response cycle')}."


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
    yield f"Cleared the statistics of {plural(cycles, 'response cycle')}."
    for path in left_behind:
        yield f"Could not remove {path}, which may hold old records. Delete it yourself."
    yield "This is no secure erasure: the disk and backups may keep the old bytes."
