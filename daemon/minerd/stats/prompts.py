"""What came of each of the human's prompts. The scorecard is made of these rows."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping

from minerd.base.prices import PriceList
from minerd.stats import cycle as facts
from minerd.stats.cycle import CycleFacts
from minerd.stats.statements import is_remainder
from minerd.stats.stored import StoredPrompt


def prompts_of(
    cycles: Mapping[int, CycleFacts], prices: PriceList
) -> dict[int, list[StoredPrompt]]:
    """The cycles must be whole sessions. Each has one row, or none."""
    led: dict[int, list[int]] = defaultdict(list)  # By session, in order.
    for id, cycle in sorted(cycles.items(), key=lambda each: (each[1].start, each[1].last_time)):
        if cycle.led == facts.BY_HUMAN:
            led[cycle.origin.family].append(id)
    # A subagent's work is part of the cost of the prompt during which it began.
    delegated: dict[int, list[CycleFacts]] = defaultdict(list)
    for cycle in cycles.values():
        if cycle.led == facts.BY_MACHINE:
            own = led[cycle.origin.family]
            found = bisect_right(own, cycle.start, key=lambda id: cycles[id].start)
            if found and cycle.start <= cycles[own[found - 1]].last_time:
                delegated[own[found - 1]].append(cycle)
    return {id: _row(cycle, delegated[id], prices) for id, cycle in cycles.items()}


def _row(cycle: CycleFacts, delegated: list[CycleFacts], prices: PriceList) -> list[StoredPrompt]:
    made = (r for r in cycle.requests.values() if r.outcome in (facts.ANSWERED, facts.ABORTED))
    calls = Counter(request.model for request in sorted(made))
    # A prompt that was taken back before any answer says nothing of a model.
    if cycle.led != facts.BY_HUMAN or not calls:
        return []
    failures = Counter(use.failure for use in cycle.tools.values() if use.outcome == facts.ERRED)
    row = StoredPrompt(
        model=calls.most_common(1)[0][0],
        stopped=cycle.stopped,
        rejected=failures[facts.REJECTED],
        errors=failures.total() - failures[facts.REJECTED] - failures[facts.CUT_SHORT],
        cost=_cost([cycle, *delegated], prices),
        duration=cycle.last_time - cycle.start,
    )
    return [row]


def _cost(cycles: list[CycleFacts], prices: PriceList) -> float | None:
    """None unless all of it is known."""
    costs = []
    for cycle in cycles:
        for key, call in cycle.requests.items():
            if is_remainder(key) or not call.tokens:
                continue
            rates = call.lacks_cost and call.rates_in(prices)
            costs.append(call.cost_at(rates) if rates else call.cost)
    return float(sum(costs)) if costs and facts.UNKNOWN not in costs else None
