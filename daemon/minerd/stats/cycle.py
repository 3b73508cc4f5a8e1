"""All that is known of one response cycle, free of content.

Each time a cycle is seen (in an append, a fork's copy or a live report) gives one `CycleFacts`, and
`absorb` gives the same result in any order and however often. That is why nothing counts twice.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from minerd.harnesses.keys import key_of

if TYPE_CHECKING:
    from minerd.base.prices import PriceList, Rates

# The store holds these numbers, so they never change.
UNKNOWN = -1  # A known duration or cost is larger than this, and so wins.
NANO = 10**9  # Costs are whole billionths of a dollar, so that sums do not depend on order.
# What came of a request. Where two accounts differ, the later one in this list holds.
NO_CALL, ANSWERED, ABORTED, FAILED = range(4)
# What came of a tool call.
PENDING, SUCCEEDED, ERRED = range(3)
# Why one erred: the tool could not do it, its command ran and failed, it was cut short, or the
# human did not allow it. Format 1 told neither this nor who wrote a cycle's prompt.
UNTOLD, FAULTY, COMMAND_FAILED, CUT_SHORT, REJECTED = range(5)
BY_MACHINE, BY_HUMAN = 1, 2


def stored_key(*parts: object) -> int:
    """A key that reveals nothing, and that fits SQLite's signed integers."""
    return key_of(*parts) >> 1


class Request(NamedTuple):
    """One attempt at a generation, or tokens that were spent on something else."""

    time: int
    outcome: int
    model: str
    thinking_level: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: int
    duration: int
    cause: str = ""
    status: int = 0
    hidden_statuses: str = ""  # Retries before it failed with these, unseen in the file.
    cache_write_1h: int = 0
    service: str = ""
    step: int = 0  # Its number among the cycle's calls. The times of a copy may not give the order.
    told_more: bool = False  # Since the call before, the model got more than tools' results.

    @property
    def context(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @property
    def lacks_cost(self) -> bool:
        """Pi records zero where it knows no price."""
        return self.cost <= 0 and self.tokens > 0

    def rates_in(self, prices: "PriceList") -> "Rates | None":
        return prices.rates(self.model, self.time, self.context, self.service)

    def cost_at(self, rates: "Rates") -> int:
        writes = self.cache_write, self.cache_write_1h
        return round(rates.of(self.input, self.output, self.cache_read, *writes) * NANO)


class ToolUse(NamedTuple):
    """A tool call together with its result."""

    time: int
    outcome: int
    model: str
    name: str
    skill: str
    duration: int
    step: int = 0  # That of the call that made it.
    failure: int = UNTOLD
    size: int = 0  # The characters of its result.
    read_before: int = 0  # When the session last read the very same text from a file.


class Statement(NamedTuple):
    """A `RunningCost`."""

    time: int
    since: int
    session: int  # The one that holds it. Its cycle may be a copy of another session's.
    totals: tuple[tuple[str, int, int], ...]  # Each model's tokens and cost.

    @property
    def account(self) -> int:
        """All that go on from one another have the same."""
        return self.since or self.session


class Origin(NamedTuple):
    """Of several sessions that hold a cycle, the earliest is where it ran."""

    time: int
    folder: int
    harness: str
    session: int
    parent: int = 0  # The session that started it, for a subagent that has an id of its own.

    @property
    def family(self) -> int:
        """The session that its spending counts towards."""
        return self.parent or self.session


E = TypeVar("E", Request, ToolUse)


def merge_event(events: dict[int, E], key: int, event: E) -> None:
    """Of two accounts of an event, the earlier time holds, and otherwise the larger value."""
    known = events.setdefault(key, event)
    if known is not event and known != event:
        pairs: Iterable[Any] = zip(known, event, strict=True)
        merged = [old if old > new else new for old, new in pairs]
        merged[0] = min(known.time, event.time)
        events[key] = type(event)._make(merged)


@dataclass(slots=True)
class CycleFacts:
    start: int
    prompted: bool  # What comes before a session's first prompt is spent, but is no cycle.
    origin: Origin
    last_time: int
    last_position: int = 0  # It orders the entries that share a time.
    outcome: str = ""  # It is empty if the harness had not settled at the last entry.
    followed: bool = False  # A later cycle has started.
    # Only a live report has shown it. Counted alone, those would be just the troubled cycles.
    awaits_file: bool = False
    requests: dict[int, Request] = field(default_factory=dict)
    tools: dict[int, ToolUse] = field(default_factory=dict)
    skills: set[str] = field(default_factory=set)  # The user invoked these.
    led: int = UNTOLD  # Who wrote its prompt.
    stopped: bool = False  # The human interrupted it, other than by rejecting a call.
    # The step before each. A request with the same key wrote the summary.
    compactions: dict[int, int] = field(default_factory=dict)
    statements: set[Statement] = field(default_factory=set)

    def absorb(self, other: "CycleFacts") -> None:
        self.start = min(self.start, other.start)
        self.prompted |= other.prompted
        self.origin = min(self.origin, other.origin)
        self.last_time, self.last_position, self.outcome = max(
            (each.last_time, each.last_position, each.outcome) for each in (self, other)
        )
        self.followed |= other.followed
        self.awaits_file &= other.awaits_file
        self.skills |= other.skills
        self.led = max(self.led, other.led)
        self.stopped |= other.stopped
        self.statements |= other.statements
        for key, step in other.compactions.items():
            self.compactions[key] = max(step, self.compactions.get(key, 0))
        for key, request in other.requests.items():
            merge_event(self.requests, key, request)
        for key, tool in other.tools.items():
            merge_event(self.tools, key, tool)
