"""Adds a cycle up into the rows that queries read. The definitions in the docs are applied here."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from minerd.harnesses.provider_errors import ProviderError, classify
from minerd.stats import cycle as facts
from minerd.stats.cycle import UNKNOWN, CycleFacts, Request
from minerd.stats.stored import (
    SUM_COLUMNS,
    StoredCycle,
    StoredError,
    StoredSkill,
    StoredSpend,
    StoredTool,
    encode_facts,
)

if TYPE_CHECKING:
    from minerd.base.prices import PriceList

# Every time zone's midnight falls on a quarter of an hour.
QUARTER = 15 * 60 * 1000

# Rows leave the worker as plain tuples, which are several times as quick to pickle.
Row = tuple[Any, ...]
_VALUES = {table: attrgetter(*columns) for table, columns in SUM_COLUMNS.items()}


class Rows(NamedTuple):
    """All that is stored of one cycle. Each field is named after its table."""

    facts: bytes
    cycles: StoredCycle
    spend: list[Row]
    tools: list[Row]
    errors: list[Row]
    skills: list[Row]
    accounts: list[Row]


def rows_of(cycle: CycleFacts) -> Rows:
    own = StoredCycle(
        start=cycle.start,
        last=cycle.last_time,
        prompted=cycle.prompted and not cycle.awaits_file,
        outcome=cycle.outcome or ("interrupted" if cycle.followed else None),
        folder=cycle.origin.folder,
        harness=cycle.origin.harness,
        session=cycle.origin.session,
        family=cycle.origin.family,
        led=cycle.led,
        lacks_cost=bool(cycle.statements) or any(r.lacks_cost for r in cycle.requests.values()),
    )
    if cycle.awaits_file:
        return Rows(encode_facts(cycle), own, [], [], [], [], [])
    spend, errors = spent(cycle)
    return Rows(
        encode_facts(cycle),
        own,
        [*map(_VALUES["spend"], spend)],
        [*map(_VALUES["tools"], _tools(cycle))],
        [*map(_VALUES["errors"], errors)],
        [*map(_VALUES["skills"], _skills(cycle))],
        sorted({(each.account, each.session) for each in cycle.statements}),
    )


def spent(
    cycle: CycleFacts, window: range | None = None, prices: "PriceList | None" = None
) -> tuple[list[StoredSpend], list[StoredError]]:
    """With a window, only the requests in it count. Without prices, nothing is estimated."""
    spend: dict[tuple[str, str, int], StoredSpend] = {}
    errors: list[tuple[str, str, int, bool]] = []
    for request, is_call, failures in _calls(cycle):
        if window is not None and request.time not in window:
            continue
        key = request.model, request.thinking_level, request.time // QUARTER
        row = spend.get(key) or spend.setdefault(key, StoredSpend(*key))
        row.calls += is_call
        row.input += request.input
        row.output += request.output
        row.cache_read += request.cache_read
        row.cache_write += request.cache_write
        if request.cost == UNKNOWN:
            row.unpriced += request.tokens
        else:
            row.cost += request.cost
            row.priced += 1
        if prices and request.lacks_cost:
            _estimate(row, request, prices)
        answered = request.outcome == facts.ANSWERED
        if answered and request.duration != UNKNOWN:
            row.timed += 1
            row.duration += request.duration
        for model, error in failures:
            errors.append((model, error.category, error.status or 0, answered))
    counted = Counter(errors).items() if errors else ()
    return [*spend.values()], [StoredError(*kind, count) for kind, count in counted]


def _estimate(row: StoredSpend, call: Request, prices: "PriceList") -> None:
    if rates := call.rates_in(prices):
        row.estimated += call.cost_at(rates)
        row.listed += 1
        row.at_standard += rates.lacks_service
    elif call.cost == UNKNOWN:  # Otherwise the recorded zero stands, as for a local model.
        row.unlisted += call.tokens


def _calls(cycle: CycleFacts) -> Iterator[tuple[Request, bool, list[tuple[str, ProviderError]]]]:
    """Each request, whether it ends a logical call, and if so the attempts that failed in it."""
    by_key = (cycle.requests[key] for key in sorted(cycle.requests))
    ordered = sorted(by_key, key=attrgetter("time"))
    last = next((each for each in reversed(ordered) if each.outcome != facts.NO_CALL), None)
    failures: list[tuple[str, ProviderError]] = []
    for request in ordered:
        if hidden := request.hidden_statuses:
            failures += ((request.model, classify(status)) for status in hidden.split())
        if request.outcome == facts.FAILED:
            failures.append((request.model, _error(request)))
        if request is last or request.outcome in (facts.ANSWERED, facts.ABORTED):
            yield request, True, failures
            failures = []
        else:
            yield request, False, []


def _error(request: Request) -> ProviderError:
    if request.cause == "other" and request.status:  # Only a live report knew the status.
        return classify(str(request.status))
    return ProviderError(request.cause, request.status)  # type: ignore[arg-type]


def _tools(cycle: CycleFacts) -> list[StoredTool]:
    tools: dict[tuple[str, str], StoredTool] = {}
    for use in cycle.tools.values():
        key = use.model, use.name
        row = tools.get(key) or tools.setdefault(key, StoredTool(*key))
        row.calls += 1
        row.errors += use.outcome == facts.ERRED
        if use.duration != UNKNOWN:
            row.timed += 1
            row.duration += use.duration
            row.longest = max(row.longest, use.duration)
    return [*tools.values()]


def _skills(cycle: CycleFacts) -> list[StoredSkill]:
    loads = [use for use in cycle.tools.values() if use.skill and use.outcome == facts.SUCCEEDED]
    skills = {use.skill: (use.model, False) for use in sorted(loads, reverse=True)}
    if cycle.skills:
        model = min(cycle.requests.values()).model if cycle.requests else ""
        skills |= dict.fromkeys(cycle.skills, (model, True))
    return [StoredSkill(model, name, by_user) for name, (model, by_user) in skills.items()]
