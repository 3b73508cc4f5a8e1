"""The models of statistics that hold more than their view's columns show. `stats` exports them."""

from typing import Annotated

from pydantic import Field

from minerd_protocol.base import Model


class Tokens(Model):
    input: int
    output: int
    cache_read: int
    cache_write: int


class Spend(Model):
    llm_calls: int
    tokens: Tokens
    cost: float | None
    """US dollars, as recorded. None if something was used and no cost was recorded."""
    unpriced_tokens: int
    """The tokens that `cost` leaves out."""


class HarnessRow(Spend):
    harness: str
    response_cycles: int


class ModelRow(Spend):
    model: str
    thinking_levels: dict[str, int]
    """Calls by thinking level, where it is known."""
    mean_duration_ms: float | None


class ToolRow(Model):
    tool: str
    model: str
    calls: int
    errors: int
    timed_calls: int
    """Those whose duration is known."""
    mean_duration_ms: float | None
    max_duration_ms: int | None


class ErrorCounts(Model):
    errors: int
    recovered: int
    terminal: int
    status_429: int
    status_5xx: Annotated[int, Field(alias="status5xx")]


class CategoryRow(ErrorCounts):
    category: str


class ProviderRow(ErrorCounts):
    provider: str
    llm_calls: int
    categories: list[CategoryRow]


class CallsPerResponse(Model):
    """Of the cycles that made a call."""

    mean: float | None
    median: float | None
    p95: int | None
    buckets: dict[str, int]


class Cycles(Model):
    outcomes: dict[str, int]
    calls_per_response: CallsPerResponse
