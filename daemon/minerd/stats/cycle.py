"""All that is known of one response cycle, free of content.

Every sighting of a cycle (an append, a copy in a fork, a live report) is a `Cycle`, and `absorb`
gives the same result in any order and however often. That is why nothing is counted twice.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import orjson
from xxhash import xxh3_64_intdigest

UNKNOWN = -1  # For a duration or a cost. Any known one is larger, and so wins.
NANO = 10**9  # Costs are whole billionths of a dollar, so that sums do not depend on order.

# What came of a request. Where two sightings differ, the later one in this list holds.
NO_CALL, ANSWERED, ABORTED, FAILED = range(4)
# What came of a tool call.
PENDING, SUCCEEDED, ERRED = range(3)


def opaque(*parts: object) -> int:
    """A key that SQLite can hold."""
    return xxh3_64_intdigest("\0".join(map(str, parts)).encode(errors="replace")) >> 1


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
    hidden: str = ""  # The statuses of the retries before it that the file does not show.


class ToolUse(NamedTuple):
    time: int
    outcome: int
    model: str
    name: str
    skill: str
    duration: int


class Origin(NamedTuple):
    """Of several files that hold a cycle, the earliest is where it ran."""

    time: int
    folder: int
    harness: str
    session: int


# The last entry's time and position, and the outcome; that is empty if the harness had not settled.
Ending = tuple[int, int, str]

E = TypeVar("E", Request, ToolUse)


def note(events: dict[int, E], key: int, event: E) -> None:
    """Of two sightings of an event, the earlier time holds, and otherwise the larger value."""
    known = events.setdefault(key, event)
    if known is not event and known != event:
        pairs: Iterable[Any] = zip(known, event, strict=True)
        larger = list(map(max, pairs))
        events[key] = type(event)(min(known.time, event.time), *larger[1:])


@dataclass(slots=True)
class Cycle:
    start: int
    prompted: bool  # What comes before a session's first prompt is spent, but is no cycle.
    origin: Origin
    ending: Ending
    followed: bool = False  # A later cycle has started.
    # Only a report on a file that was not read. Alone, those would be the troubled cycles.
    dormant: bool = False
    requests: dict[int, Request] = field(default_factory=dict)
    tools: dict[int, ToolUse] = field(default_factory=dict)
    skills: set[str] = field(default_factory=set)  # Those that the user invoked.

    def absorb(self, other: "Cycle") -> None:
        self.start = min(self.start, other.start)
        self.prompted |= other.prompted
        self.origin = min(self.origin, other.origin)
        self.ending = max(self.ending, other.ending)
        self.followed |= other.followed
        self.dormant &= other.dormant
        self.skills |= other.skills
        for key, request in other.requests.items():
            note(self.requests, key, request)
        for key, tool in other.tools.items():
            note(self.tools, key, tool)

    def encode(self) -> bytes:
        return orjson.dumps(
            (
                self.start,
                self.prompted,
                (*self.origin,),
                self.ending,
                self.followed,
                self.dormant,
                sorted([(key, *request) for key, request in self.requests.items()]),
                sorted([(key, *tool) for key, tool in self.tools.items()]),
                sorted(self.skills),
            )
        )

    @staticmethod
    def decode(data: bytes) -> "Cycle":
        start, prompted, origin, ending, *flags, requests, tools, skills = orjson.loads(data)
        followed, dormant = flags
        return Cycle(
            start,
            prompted,
            Origin(*origin),
            tuple(ending),
            followed,
            dormant,
            {key: Request(*rest) for key, *rest in requests},
            {key: ToolUse(*rest) for key, *rest in tools},
            set(skills),
        )
