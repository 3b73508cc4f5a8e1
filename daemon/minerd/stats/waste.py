"""Measures avoidable spending by following each conversation from call to call.

docs/cost.md has the definitions. Every count of tokens is the provider's own, and where there is
doubt the lower figure holds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from minerd.base.prices import PriceList
from minerd.stats import cycle as facts
from minerd.stats.cycle import NANO, CycleFacts, Origin, Request, ToolUse
from minerd.stats.stored import StoredWaste
from minerd_protocol._wording.stats_waste import HUGE_RESULT, LONG_CONTEXT

_MINUTE = 60_000
_PER_TOKEN = NANO / 1e6  # It turns a rate into billionths of a dollar for one token.
_LEAST_CHARACTERS_IN_TOKEN = 2


class _Step(NamedTuple):
    cycle: int
    call: Request
    tools: list[ToolUse]  # Those that it called.


class _Compaction(NamedTuple):
    cycle: int
    call: Request | None  # The one that wrote the summary, if it is recorded.


class _Bill(NamedTuple):
    """What one token of each kind cost in a call, in billionths of a dollar."""

    cached: float
    fresh: float  # The mean of its input and its writes to the cache.
    output: float
    scale: float  # The recorded cost over the list price.


def waste_of(cycles: Mapping[int, CycleFacts], prices: PriceList) -> dict[int, list[StoredWaste]]:
    """The cycles must be whole sessions."""
    # A subagent may bear its parent's id, but has an origin and a context of its own.
    conversations: dict[Origin, _Conversation] = defaultdict(lambda: _Conversation(prices))
    for id, cycle in sorted(cycles.items(), key=lambda each: (each[1].start, each[1].last_time)):
        conversation = conversations[cycle.origin]
        for event in _events(id, cycle):
            if isinstance(event, _Step):
                conversation.call(event)
            else:
                conversation.compact(event)
    found: dict[int, list[StoredWaste]] = {id: [] for id in cycles}
    for conversation in conversations.values():
        for (id, *_), row in conversation.rows.items():
            row.cost = round(row.cost)
            found[id].append(row)
    return found


def _events(id: int, cycle: CycleFacts) -> Iterator[_Step | _Compaction]:
    tools = defaultdict(list)
    for use in cycle.tools.values():
        tools[use.step].append(use)
    tools.pop(0, None)  # Format 1 did not tell which call made them.
    due = sorted(((step, key) for key, step in cycle.compactions.items()), reverse=True)
    calls = (each for each in cycle.requests.values() if each.outcome != facts.NO_CALL)
    for call in sorted(calls, key=lambda each: (each.step, each)):
        while due and due[-1][0] < call.step:
            yield _Compaction(id, cycle.requests.get(due.pop()[1]))
        if call.context:
            yield _Step(id, call, tools[call.step])
    for _, key in reversed(due):
        yield _Compaction(id, cycle.requests.get(key))


class _Conversation:
    def __init__(self, prices: PriceList) -> None:
        self.rows: dict[tuple[int, str, str, str], StoredWaste] = {}
        self._prices = prices
        self._last: _Step | None = None
        self._model = ""
        self._compacted = False
        self._cache_lifetime = 5 * _MINUTE
        self._whole_since = 0  # Nothing has left the context after this time.
        self._carried: dict[tuple[str, str], float] = {}  # Tokens in it, by their kind and tool.

    def compact(self, event: _Compaction) -> None:
        call = event.call
        model = call.model if call else self._model
        cost: float | None = 0
        if call and call.tokens:
            rates = call.rates_in(self._prices)
            cost = call.cost if call.cost > 0 or not rates else call.cost_at(rates)
        cost = None if cost == facts.UNKNOWN else cost
        self._add(event.cycle, model, "compactions", 1, call.tokens if call else 0, cost)
        self._last, self._compacted, self._carried = None, True, {}

    def call(self, step: _Step) -> None:
        call, last, bill = step.call, self._last, self._bill(step.call)

        def add(kind: str, count: int, tokens: float, cost: float, tool: str = "") -> None:
            self._add(step.cycle, call.model, kind, count, tokens, cost if bill else None, tool)

        cached, fresh, output, scale = bill or (0, 0, 0, 0)
        if call.outcome == facts.FAILED or _all_faulty(step.tools):
            cost = call.cache_read * cached + call.output * output
            add("failedCalls", 1, call.cache_read + call.output, cost)
        if call.outcome == facts.FAILED:
            return
        if call.context > LONG_CONTEXT:
            add("longContexts", 1, call.context - LONG_CONTEXT, self._saving(call) * scale)
        if self._compacted:
            add("compactions", 0, uncached := call.input + call.cache_write, uncached * fresh)
        if not last or call.context < last.call.context:
            self._shrink(call.time, last.call.context - call.context if last else 0)
        if last and (lost := self._lost_cache(last.call, call)):
            add("lostCaches", 1, lost, lost * max(0, fresh - cached))
        for (kind, tool), tokens in self._carried.items():
            from_cache = min(tokens, call.cache_read)
            add(kind, 0, tokens, from_cache * cached + (tokens - from_cache) * fresh, tool)
        for kind, tool, tokens in self._arrivals(last, step) if last else ():
            sent = min(tokens, call.input + call.cache_write)
            add(kind, 1, tokens, sent * fresh + (tokens - sent) * cached, tool)
            self._carried[kind, tool] = self._carried.get((kind, tool), 0) + tokens
        if call.cache_write:
            self._cache_lifetime = (60 if call.cache_write_1h else 5) * _MINUTE
        self._last, self._model, self._compacted = step, call.model, False

    def _shrink(self, time: int, tokens: int) -> None:
        """Nothing says what has left the context, so it is taken to be what was carried."""
        self._whole_since = time
        whole = sum(self._carried.values())
        share = 1 - tokens / whole if whole > tokens else 0
        self._carried = {key: each * share for key, each in self._carried.items() if share}

    def _lost_cache(self, last: Request, call: Request) -> int:
        was_cached = last.model == call.model and (last.cache_read or last.cache_write)
        if not was_cached or call.time - last.time <= self._cache_lifetime:
            return 0
        kept = min(last.context, call.context)
        # A smaller loss has other causes too, such as thinking that is dropped at a new prompt.
        return lost if (lost := kept - call.cache_read) > kept / 2 else 0

    def _arrivals(self, last: _Step, step: _Step) -> Iterator[tuple[str, str, int]]:
        """The kind, tool and tokens of what the results of the last call needlessly added."""
        before, call = last.call, step.call
        follows = last.cycle == step.cycle and before.model == call.model and not call.told_more
        added = call.context - before.context - before.output
        if not (follows and last.tools and added > 0):
            return
        if added > HUGE_RESULT:
            largest = max(last.tools, key=lambda use: (use.size, use.name))
            yield "hugeResults", largest.name, added - HUGE_RESULT
        for use in last.tools:
            if use.read_before and use.read_before >= self._whole_since:
                share = added * use.size // sum(each.size for each in last.tools)
                yield "repeatedReads", use.name, min(share, use.size // _LEAST_CHARACTERS_IN_TOKEN)

    def _saving(self, call: Request) -> int:
        """At list prices, had the context been no longer than the limit, and so in its tier."""
        over = call.context - LONG_CONTEXT
        read = max(0, call.cache_read - over)
        share = min(1, (LONG_CONTEXT - read) / max(1, call.input + call.cache_write))
        short = call._replace(
            input=int(call.input * share),
            cache_read=read,
            cache_write=int(call.cache_write * share),
            cache_write_1h=int(call.cache_write_1h * share),
        )
        rates, lower = call.rates_in(self._prices), short.rates_in(self._prices)
        return call.cost_at(rates) - short.cost_at(lower) if rates and lower else 0

    def _bill(self, call: Request) -> _Bill | None:
        """A recorded cost does not say what its parts were, so the list prices split it."""
        if not (rates := call.rates_in(self._prices)):
            return None
        listed = call.cost_at(rates)
        scale = call.cost / listed if call.cost > 0 and listed else 1
        sent = rates.of(call.input, 0, 0, call.cache_write, call.cache_write_1h) * NANO
        fresh = sent / max(1, call.input + call.cache_write)
        cached, output = rates.cache_read * _PER_TOKEN, rates.output * _PER_TOKEN
        return _Bill(cached * scale, fresh * scale, output * scale, scale)

    def _add(
        self,
        cycle: int,
        model: str,
        kind: str,
        count: int,
        tokens: float,
        cost: float | None,
        tool: str = "",
    ) -> None:
        key = cycle, model, kind, tool
        row = self.rows.get(key) or self.rows.setdefault(key, StoredWaste(model, kind, tool))
        row.count += count
        row.tokens += int(tokens)
        if cost is None:
            row.unlisted += int(tokens)
        else:
            row.cost += cost


def _all_faulty(tools: list[ToolUse]) -> bool:
    return bool(tools) and all(use.failure == facts.FAULTY for use in tools)
