"""Narrows a selection to the cycles that match a query, and their neighbours. It blocks."""

from array import array
from collections import defaultdict
from dataclasses import replace

from minerd.catalog import selection as selecting
from minerd.catalog.listing import Listing
from minerd.catalog.pins import stretches
from minerd.catalog.selection import SelectedSessions
from minerd.search.finding import matching
from minerd.search.matches import Match, Scope
from minerd.search.query import parse
from minerd_protocol.selection import Coverage, Matching

# The cycle before shows what led to the match, and the one after what the human made of it.
_NEIGHBOURS = (-1, 0, 1)


def narrow(
    chosen: SelectedSessions, coverage: Coverage, scope: Scope, query: str, *, built: bool
) -> tuple[SelectedSessions, Coverage]:
    matches = matching(scope, terms)[1] if (terms := parse(query)) else []
    # The index may know of a cycle that began after the catalog was asked.
    latest = {n: max(scope.sessions[n].starts, default=0) for n in {m.session for m in matches}}
    matches = [match for match in matches if match.cycle_start <= latest[match.session]]
    originals = scope.originals(matches)
    # A copy's cycle is kept too. Which of the two is shown is settled when they are pinned.
    found: dict[str, list[Match]] = {
        scope.sessions[match.session].source: [] for match in originals
    }
    for match in matches:
        found.get(scope.sessions[match.session].source, []).append(match)
    sessions: defaultdict[bool, list[Listing]] = defaultdict(list)
    for item in chosen.sessions:
        sessions[item.source in found].append(item)
    dated = [_with_starts_of(item, found[item.source]) for item in sessions[True]]
    time_zone, window = coverage.timeframe.time_zone, chosen.window
    narrowed = replace(
        chosen,
        sessions=sessions[True],
        not_matching=sessions[False],
        cycles={
            source: stretches(sorted({max(m.cycle + n, 0) for m in own for n in _NEIGHBOURS}))
            for source, own in found.items()
        },
    )
    return narrowed, coverage.model_copy(
        update={
            **dict(selecting.totals(dated, time_zone, window)),
            "harnesses": selecting.by_harness(dated, time_zone, window),
            "damaged": narrowed.damaged,
            "matching": Matching(
                query=query,
                cycles=len({match.exchange for match in originals}),
                left_out=selecting.totals(sessions[False], time_zone, window),
                built=built,
            ),
        }
    )


def _with_starts_of(session: Listing, matches: list[Match]) -> Listing:
    """The coverage's dates are those of the cycles that are kept."""
    wanted, starts = {match.cycle_start for match in matches}, session.starts
    near = {at + n for at, start in enumerate(starts) if start in wanted for n in _NEIGHBOURS}
    kept = array("q", [start for at, start in enumerate(starts) if at in near])
    return replace(session, cycle_starts=kept.tobytes())
