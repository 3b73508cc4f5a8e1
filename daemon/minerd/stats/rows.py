"""Adds a cycle up into the rows that queries read. The definitions in the docs are applied here."""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from minerd.harnesses.provider_errors import ProviderError, classify
from minerd.stats import cycle as facts
from minerd.stats.cycle import UNKNOWN, Cycle, Request

# Every time zone's midnight falls on a quarter of an hour.
QUARTER = 15 * 60 * 1000

Row = tuple[Any, ...]


class Own(NamedTuple):
    start: int
    last: int
    prompted: bool
    outcome: str | None
    folder: int
    harness: str
    session: int


class Rows(NamedTuple):
    """Each but `facts` is named after its table, and lacks the cycle's id."""

    facts: bytes
    cycles: Own
    spend: list[Row]
    tools: list[Row]
    errors: list[Row]
    skills: list[Row]


def rows_of(cycle: Cycle) -> Rows:
    last, _, settled = cycle.ending
    outcome = settled or ("interrupted" if cycle.followed else None)
    _, folder, harness, session = cycle.origin
    prompted = cycle.prompted and not cycle.dormant
    own = Own(cycle.start, last, prompted, outcome, folder, harness, session)
    if cycle.dormant:
        return Rows(cycle.encode(), own, [], [], [], [])
    spend, errors = spent(cycle)
    return Rows(cycle.encode(), own, spend, _tools(cycle), errors, _skills(cycle))


def spent(cycle: Cycle, window: range | None = None) -> tuple[list[Row], list[Row]]:
    """The rows of `spend` and of `errors`; with a window, of the requests in it."""
    spend: dict[Row, list[int]] = {}
    errors: dict[Row, int] = defaultdict(int)
    for request, is_call, failures in _calls(cycle):
        time, outcome, model, level, input, output, read, write, cost, duration = request[:10]
        if window is not None and time not in window:
            continue
        # In the order of the table's columns.
        sums = spend.setdefault((model, level, time // QUARTER), [0] * 10)
        sums[0] += is_call
        sums[1] += input
        sums[2] += output
        sums[3] += read
        sums[4] += write
        if cost == UNKNOWN:
            sums[6] += input + output + read + write
        else:
            sums[5] += cost
            sums[7] += 1
        if outcome == facts.ANSWERED and duration != UNKNOWN:
            sums[8] += 1
            sums[9] += duration
        for failed_model, error in failures:
            errors[failed_model, error.category, error.status or 0, outcome == facts.ANSWERED] += 1
    return (
        [(*key, *map(float, sums)) for key, sums in spend.items()],
        [(*key, count) for key, count in errors.items()],
    )


def _calls(cycle: Cycle) -> Iterator[tuple[Request, bool, list[tuple[str, ProviderError]]]]:
    """Each request, whether it ends a logical call, and if so the attempts that failed in it."""
    by_key = (cycle.requests[key] for key in sorted(cycle.requests))
    ordered = sorted(by_key, key=itemgetter(0))
    last = next((each for each in reversed(ordered) if each.outcome != facts.NO_CALL), None)
    failures: list[tuple[str, ProviderError]] = []
    for request in ordered:
        if request.hidden:
            failures += ((request.model, classify(status)) for status in request.hidden.split())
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


def _tools(cycle: Cycle) -> list[Row]:
    tools: dict[Row, list[int]] = {}
    for _, outcome, model, name, _, duration in cycle.tools.values():
        sums = tools.setdefault((model, name), [0] * 5)
        sums[0] += 1
        sums[1] += outcome == facts.ERRED
        if duration != UNKNOWN:
            sums[2] += 1
            sums[3] += duration
            sums[4] = max(sums[4], duration)
    return [(*key, *sums) for key, sums in tools.items()]


def _skills(cycle: Cycle) -> list[Row]:
    loads = [use for use in cycle.tools.values() if use.skill and use.outcome == facts.SUCCEEDED]
    skills = {use.skill: (use.model, False) for use in sorted(loads, reverse=True)}
    if cycle.skills:
        model = min(cycle.requests.values()).model if cycle.requests else ""
        skills |= dict.fromkeys(cycle.skills, (model, True))
    return [(model, name, by_user) for name, (model, by_user) in skills.items()]
