"""All that is known of one response cycle, free of content.

Each time a cycle is seen (in an append, a fork's copy or a live report) gives one `CycleFacts`, and
`absorb` gives the same result in any order and however often. That is why nothing counts twice.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from minerd.harnesses.keys import key_of

# The store holds these numbers, so they never change.
UNKNOWN = -1  # A known duration or cost is larger than this, and so wins.
NANO = 10**9  # Costs are whole billionths of a dollar, so that sums do not depend on order.
# What came of a request. Where two accounts differ, the later one in this list holds.
NO_CALL, ANSWERED, ABORTED, FAILED = range(4)
# What came of a tool call.
PENDING, SUCCEEDED, ERRED = range(3)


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


class ToolUse(NamedTuple):
    """A tool call together with its result."""

    time: int
    outcome: int
    model: str
    name: str
    skill: str
    duration: int


class Origin(NamedTuple):
    """Of several sessions that hold a cycle, the earliest is where it ran."""

    time: int
    folder: int
    harness: str
    session: int


E = TypeVar("E", Request, ToolUse)


def merge_event(events: dict[int, E], key: int, event: E) -> None:
    """Of two accounts of an event, the earlier time holds, and otherwise the larger value."""
    known = events.setdefault(key, event)
    if known is not event and known != event:
        pairs: Iterable[Any] = zip(known, event, strict=True)
        events[key] = type(event)._make(map(max, pairs))._replace(time=min(known.time, event.time))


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
        for key, request in other.requests.items():
            merge_event(self.requests, key, request)
        for key, tool in other.tools.items():
            merge_event(self.tools, key, tool)
