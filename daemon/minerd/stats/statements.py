"""Hands the running cost that a harness has stated to the calls that it pays for.

A total goes on through resumes and forks, so only what it adds to an earlier one is new. That pays
for as many calls as its tokens cover. What is left went on calls that no file shows, such as a
title or a compaction. A call that no statement covers stays without a recorded cost.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from minerd.base.prices import PriceList
from minerd.stats.cycle import BY_MACHINE, NO_CALL, UNKNOWN, CycleFacts, Request, Statement


class _Call(NamedTuple):
    # When its cycle had it under way: a subagent can outlast the last entry of its parent.
    due: int
    key: int
    cycle: CycleFacts

    @property
    def request(self) -> Request:
        return self.cycle.requests[self.key]


@dataclass
class _Increase:
    """What a statement adds for one model."""

    model: str
    tokens: float  # Those for which no call has been found yet.
    cost: int
    calls: list[_Call] = field(default_factory=list)


def is_remainder(key: int) -> bool:
    """Of the keys of a cycle's requests, those of costs that belong to no call."""
    return key < 0


def apportion(cycles: Sequence[CycleFacts], prices: PriceList, cleared: int) -> None:
    """Changes the costs of the cycles' requests. They must be all of the sessions concerned."""
    held = {statement: cycle for cycle in cycles for statement in cycle.statements}
    if not held:
        return
    unpaid = sorted(
        (
            _Call(cycle.start if _is_delegated(cycle) else request.time, key, cycle)
            for cycle in cycles
            for key, request in cycle.requests.items()
            if request.tokens
        ),
        key=lambda call: (call.due, call.request.time, call.key),
    )
    accounts: dict[int, list[Statement]] = defaultdict(list)
    for statement in sorted(held, key=lambda each: (each.time, _cost_of(each), each)):
        earlier = accounts[statement.account]
        end = bisect_right(unpaid, statement.time, key=lambda call: call.due)
        own = [call for call in unpaid[:end] if call.cycle.origin.session == statement.session]
        copied = [call for call in unpaid[:end] if call.cycle.origin.session != statement.session]
        base = _base(statement, earlier, own[0].due if own else statement.time)
        earlier.append(statement)
        increases = _increases(statement, base)
        # The latest come first, since those of a process that was killed are in no total.
        paid = _match(increases, [*reversed(own), *copied])
        unpaid[:end] = [call for call in unpaid[:end] if id(call) not in paid]
        for increase in increases:
            left = _pay(increase, prices)
            # Without the statement before it, a total also holds what the user has cleared.
            if left and (base or statement.since > cleared or not cleared):
                requests = held[statement].requests
                remainder = Request(
                    statement.time, NO_CALL, increase.model, "", 0, 0, 0, 0, left, UNKNOWN
                )
                requests[-1 - len(requests)] = remainder


def _is_delegated(cycle: CycleFacts) -> bool:
    return cycle.led == BY_MACHINE and not cycle.statements


def _cost_of(statement: Statement) -> int:
    return sum(cost for _, _, cost in statement.totals)


def _base(statement: Statement, earlier: list[Statement], began: int) -> Statement | None:
    """The one that it goes on from: its session's last or, in a fork, the last before `began`."""
    cost = _cost_of(statement)
    lower = [each for each in earlier if _cost_of(each) <= cost]
    own = [each for each in lower if each.session == statement.session]
    found = own or [each for each in lower if each.time <= began] or lower[:1]
    return found[-1] if found else None


def _increases(statement: Statement, base: Statement | None) -> list[_Increase]:
    before = {model: (tokens, cost) for model, tokens, cost in base.totals} if base else {}
    found = []
    for model, tokens, cost in statement.totals:
        old_tokens, old_cost = before.get(model, (0, 0))
        if cost > old_cost:
            added = tokens - old_tokens if tokens else float("inf")
            found.append(_Increase(model, added, cost - old_cost))
    return found


def _match(increases: list[_Increase], calls: Iterable[_Call]) -> set[int]:
    """Gives each increase its calls, and returns their identities."""
    paid: set[int] = set()
    # A statement names the model that was asked for, and a gateway may answer under another name.
    for by_name in (True, False):
        for call in calls:
            request = call.request
            for each in increases if id(call) not in paid else ():
                # The two counts of a call can differ a little.
                if each.tokens > request.tokens / 2 and (
                    each.model == request.model or not by_name
                ):
                    each.tokens -= request.tokens
                    each.calls.append(call)
                    paid.add(id(call))
                    break
    return paid


def _pay(increase: _Increase, prices: PriceList) -> int:
    """Each call gets its list price, or less where the total is less. Returns what is left."""
    requests = [call.request for call in increase.calls]
    rates = [each.rates_in(prices) for each in requests]
    weights = [each.cost_at(own) for each, own in zip(requests, rates, strict=True) if own]
    left = max(0, increase.cost - sum(weights))
    if len(weights) < len(requests) or (requests and not any(weights)):
        weights, left = [each.tokens for each in requests], 0
    due, whole = increase.cost - left, sum(weights)
    for call, weight in zip(increase.calls, weights, strict=True):
        share = due * weight // whole if whole else 0
        due, whole = due - share, whole - weight
        # A zero would pass for no record.
        call.cycle.requests[call.key] = call.request._replace(cost=max(1, share))
    return left
