"""The dearest sessions. The store has only a hash of each one's id, so the catalog's are hashed."""

from collections import defaultdict
from collections.abc import Sequence

from minerd.base.timeframe import moment
from minerd.catalog.listing import Listing
from minerd.sessions.directory import Directory
from minerd.stats.cycle import stored_key
from minerd.stats.names import NAMELESS
from minerd.stats.scope import Scope
from minerd.stats.sums import SPEND, added, spend
from minerd_protocol import stats

_TOKENS = "total(input + output + cache_read + cache_write)"
_DEAREST_FIRST = (
    f"GROUP BY 1 HAVING total(calls) + {_TOKENS}"
    f" ORDER BY total(cost + estimated) DESC, {_TOKENS} DESC, 1"
)


def dearest(scope: Scope) -> stats.DearestSessions:
    """It blocks."""
    every = [family for (family,) in scope.select("family", "spend", _DEAREST_FIRST)]
    shown = every[: scope.limit or None]
    among = f"AND family IN (SELECT value FROM json_each('{shown}'))"
    models: dict[int, dict[str, list[float]]] = defaultdict(dict)
    columns = f"family, model, {SPEND}"
    for family, model, *sums in scope.select(columns, "spend", f"{among} GROUP BY 1, 2"):
        models[family][model or NAMELESS] = sums
    # With one `min`, SQLite takes the other columns from the row that has it.
    columns = "family, min(start), folder, harness, sum(prompted)"
    begun = {row[0]: row[1:] for row in scope.select(columns, "cycles", f"{among} GROUP BY 1")}
    files, directory = _by_key(scope.listings), Directory(scope.listings)
    rows = []
    for family in shown:
        (start, folder, harness, cycles), file = begun[family], files.get(family)
        parts = {model: stats.Spend(**spend(sums)) for model, sums in models[family].items()}
        row = stats.SessionRow(
            reference=directory.reference(file) if file else None,
            session_id=file.session_id if file else None,
            start=moment(start, scope.time_zone),
            project=scope.projects.names[folder],
            harness=harness,
            model=max(parts, key=lambda m: (parts[m].estimated_cost or 0, parts[m].llm_calls)),
            response_cycles=cycles,
            **spend(added(models[family].values())),
        )
        rows.append(row)
    return stats.DearestSessions(count=len(every), dearest=rows)


def _by_key(listings: Sequence[Listing]) -> dict[int, Listing]:
    """Of the files that bear one id, a subagent's comes last, and a copy after the original."""

    def rank(item: Listing) -> tuple[bool, bool, int, str]:
        return bool(item.started_by), item.session_id not in item.name, item.header_time, item.path

    sessions = sorted((item for item in listings if item.status == "session"), key=rank)
    # Where a parent is gone, its first subagent stands in.
    found = {stored_key(item.started_by): item for item in reversed(sessions) if item.started_by}
    return found | {stored_key(item.session_id): item for item in reversed(sessions)}
