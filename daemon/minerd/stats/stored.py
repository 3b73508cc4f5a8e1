"""What the store holds, field by field. Only a migration may change it.

The working classes are free to gain fields, after those that are stored. A field with a default is
missing from the facts that format 1 stored.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import orjson

from minerd.stats.cycle import CycleFacts, Origin, Request, Statement, ToolUse

# The JSON in the table `facts`. Each of these is an array of its fields, in this order.


class StoredOrigin(NamedTuple):
    time: int
    folder: int
    harness: str
    session: int
    parent: int = 0


class StoredEnding(NamedTuple):
    last_time: int
    last_position: int
    outcome: str


class StoredRequest(NamedTuple):
    """In the array, the request's key comes before these."""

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
    cause: str
    status: int
    hidden_statuses: str
    cache_write_1h: int = 0
    service: str = ""
    step: int = 0
    told_more: bool = False


class StoredToolUse(NamedTuple):
    """In the array, the call's key comes before these."""

    time: int
    outcome: int
    model: str
    name: str
    skill: str
    duration: int
    step: int = 0
    failure: int = 0
    size: int = 0
    read_before: int = 0


class StoredStatement(NamedTuple):
    time: int
    since: int
    session: int
    totals: Sequence[tuple[str, int, int]]


class StoredFacts(NamedTuple):
    start: int
    prompted: bool
    origin: tuple[Any, ...]
    ending: tuple[Any, ...]
    followed: bool
    awaits_file: bool
    # The lists are sorted, so that equal facts are equal bytes.
    requests: list[tuple[Any, ...]]
    tools: list[tuple[Any, ...]]
    skills: list[str]
    led: int = 0
    stopped: bool = False
    compactions: Sequence[tuple[int, int]] = ()
    statements: Sequence[tuple[Any, ...]] = ()


_origin_values = attrgetter(*StoredOrigin._fields)
_ending_values = attrgetter(*StoredEnding._fields)
_request_values = attrgetter(*StoredRequest._fields)
_tool_values = attrgetter(*StoredToolUse._fields)
_statement_values = attrgetter(*StoredStatement._fields)


def encode_facts(cycle: CycleFacts) -> bytes:
    stored = StoredFacts(
        start=cycle.start,
        prompted=cycle.prompted,
        origin=_origin_values(cycle.origin),
        ending=_ending_values(cycle),
        followed=cycle.followed,
        awaits_file=cycle.awaits_file,
        requests=sorted([(key, *_request_values(each)) for key, each in cycle.requests.items()]),
        tools=sorted([(key, *_tool_values(each)) for key, each in cycle.tools.items()]),
        skills=sorted(cycle.skills),
        led=cycle.led,
        stopped=cycle.stopped,
        compactions=sorted(cycle.compactions.items()),
        statements=sorted(map(_statement_values, cycle.statements)),
    )
    return bytes(memoryview(orjson.dumps(tuple(stored))))  # orjson's own would keep 8 kB.


@lru_cache(64)  # The cycles of a session share one.
def _origin(*values: Any) -> Origin:
    return Origin(**StoredOrigin(*values)._asdict())


def decode_facts(data: bytes) -> CycleFacts:
    stored = StoredFacts(*orjson.loads(data))
    return CycleFacts(
        start=stored.start,
        prompted=stored.prompted,
        origin=_origin(*stored.origin),
        **StoredEnding(*stored.ending)._asdict(),
        followed=stored.followed,
        awaits_file=stored.awaits_file,
        requests={key: Request(*rest) for key, *rest in stored.requests},
        tools={key: ToolUse(*rest) for key, *rest in stored.tools},
        skills=set(stored.skills),
        led=stored.led,
        stopped=stored.stopped,
        compactions=dict(stored.compactions),
        statements={
            Statement._make((*rest, tuple(map(tuple, totals))))
            for *rest, totals in stored.statements
        },
    )


# The rows of the other tables, without the cycle's id. schema.sql and migrations.py explain them.


class StoredCycle(NamedTuple):
    start: int
    last: int
    prompted: bool
    outcome: str | None
    folder: int
    harness: str
    session: int
    family: int
    led: int
    lacks_cost: bool


@dataclass(slots=True)
class StoredSpend:
    model: str
    thinking_level: str
    quarter: int
    # The columns are REAL, since a sum of implausible counts could overflow an integer.
    calls: float = 0.0
    input: float = 0.0
    output: float = 0.0
    cache_read: float = 0.0
    cache_write: float = 0.0
    cost: float = 0.0
    unpriced: float = 0.0
    priced: float = 0.0
    timed: float = 0.0
    duration: float = 0.0
    estimated: float = 0.0
    listed: float = 0.0
    unlisted: float = 0.0
    at_standard: float = 0.0


@dataclass(slots=True)
class StoredTool:
    model: str
    name: str
    calls: int = 0
    errors: int = 0
    timed: int = 0
    duration: int = 0
    longest: int = 0


@dataclass(slots=True)
class StoredError:
    model: str
    category: str
    status: int
    recovered: bool
    count: int


@dataclass(slots=True)
class StoredSkill:
    model: str
    name: str
    by_user: bool


@dataclass(slots=True)
class StoredAccount:
    account: int
    holder: int


@dataclass(slots=True)
class StoredPrompt:
    model: str
    stopped: bool
    rejected: int
    errors: int
    cost: float | None
    duration: int


@dataclass(slots=True)
class StoredWaste:
    model: str
    kind: str
    tool: str
    count: int = 0
    tokens: float = 0.0
    cost: float = 0.0
    unlisted: float = 0.0


# The tables that hold sums of the facts, each with its columns.
SUM_COLUMNS = {
    "spend": [field.name for field in fields(StoredSpend)],
    "tools": [field.name for field in fields(StoredTool)],
    "errors": [field.name for field in fields(StoredError)],
    "skills": [field.name for field in fields(StoredSkill)],
    "accounts": [field.name for field in fields(StoredAccount)],
}
# These take a whole session to work out, which `derived.py` does when a query needs them.
ASSESSED_COLUMNS = {
    "prompts": [field.name for field in fields(StoredPrompt)],
    "waste": [field.name for field in fields(StoredWaste)],
}
