"""Adds up the table `spend`, for every view that shows calls, tokens and cost. It blocks."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from minerd.stats import derived
from minerd.stats.cycle import NANO
from minerd.stats.rows import QUARTER, spent
from minerd.stats.scope import Scope
from minerd_protocol import stats

Fields = dict[str, Any]

_COLUMNS = (
    "calls",
    "input",
    "output",
    "cache_read",
    "cache_write",
    "cost",
    "unpriced",
    "priced",
    "estimated",
    "listed",
    "unlisted",
    "at_standard",
)
SPEND = ", ".join(f"total({column})" for column in _COLUMNS)


def added(rows: Iterable[Sequence[float]]) -> list[float]:
    return [math.fsum(column) for column in zip([0.0] * len(_COLUMNS), *rows, strict=True)]


def spend(sums: Sequence[float]) -> Fields:
    """The fields of `Spend`, from the sums that SPEND selects."""
    calls, input, output, read, write, cost, unpriced, priced, *rest = map(int, sums)
    estimated, listed, unlisted, _ = rest
    unknown = (calls or unpriced) and not priced
    return {
        "llm_calls": calls,
        "tokens": stats.Tokens(input=input, output=output, cache_read=read, cache_write=write),
        "cost": None if unknown else cost / NANO,
        "unpriced_tokens": unpriced,
        "estimated_cost": None if unknown and not listed else (cost + estimated) / NANO,
        "unestimated_tokens": unlisted,
    }


def price_gaps(by_model: Iterable[tuple[str, Sequence[float]]]) -> Fields:
    """The fields of `Stats` that name the models whose price is lacking."""
    rows = [(model, int(sums[-2]), int(sums[-1])) for model, sums in by_model]
    return {
        "unpriced_models": {model: tokens for model, tokens, _ in rows if tokens},
        "standard_priced_calls": {model: calls for model, _, calls in rows if calls},
    }


def has_price_gaps(sums: Sequence[float]) -> bool:
    return any(sums[-2:])


def ranked(rows: Iterable[stats.Spend]) -> list[Any]:
    return sorted(rows, key=lambda row: -sum(dict(row.tokens).values()))


def at_own_times(scope: Scope, keys: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Rows of these columns and the sums, of the requests that were made within the window."""
    window = scope.window
    first, last = -(-window.start // QUARTER), window.stop // QUARTER
    names = ", ".join(keys)
    whole = f"AND quarter >= {first} AND quarter < {last} GROUP BY {names}"
    yield from scope.select(f"{names}, {SPEND}", "spend", whole, by_start=False)
    # Where the window cuts a quarter, each request is looked at.
    cut = {end // QUARTER for end in (window.start, window.stop) if end % QUARTER}
    edges = f"AND quarter IN ({', '.join(map(str, cut))}) GROUP BY cycle"
    found = dict(scope.select("cycle, family", "spend", edges, by_start=False)) if cut else {}
    for _, cycles in derived.costed(scope.db, set(found.values()), scope.prices):
        for id in cycles.keys() & found.keys():
            origin = cycles[id].origin
            for row in spent(cycles[id], window, scope.prices)[0]:
                if row.quarter in cut and (scope.models is None or row.model in scope.models):
                    own = (getattr(row if hasattr(row, key) else origin, key) for key in keys)
                    yield *own, *(getattr(row, column) for column in _COLUMNS)
