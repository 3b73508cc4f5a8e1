"""The models of statistics that hold more than their view's columns show. `stats` exports them."""

from datetime import datetime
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
    estimated_cost: float | None = None
    """`cost`, and the rest at list prices, which a subscription does not pay. None if something was
    used and no price is known."""
    unestimated_tokens: int = 0
    """The tokens that `estimatedCost` leaves out."""


class HarnessRow(Spend):
    harness: str
    response_cycles: int


class ModelRow(Spend):
    model: str
    thinking_levels: dict[str, int]
    """Calls by thinking level, where it is known."""
    mean_duration_ms: float | None


class BreakdownRow(Spend):
    """It has the fields that `by` names."""

    project: str | None = None
    model: str | None = None
    harness: str | None = None
    day: str | None = None
    week: str | None = None
    """The date of its Monday."""
    month: str | None = None


class SessionRow(Spend):
    """What a session and its subagents spent in the range."""

    reference: str | None
    """For `session.read`. It and the id are None once the file is gone: the store has neither."""
    session_id: str | None
    start: datetime
    project: str
    harness: str
    model: str
    """The one that cost the most."""
    response_cycles: int


class DearestSessions(Model):
    count: int
    """Of all that spent something in the range."""
    dearest: list[SessionRow]


class Score(Model):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


class ScoreRow(Model):
    """A figure is None where there is too little data for it."""

    name: str
    prompts: int
    sessions: int
    interruptions: Score | None
    """Of 100 prompts, those whose work you stopped."""
    rejected_calls: Score | None
    """Per 100 prompts, as are the tool errors."""
    tool_errors: Score | None
    median_cost: Score | None
    """Of a prompt, as `estimatedCost` has it."""
    mean_cost: float | None
    median_duration_ms: Score | None


class Scorecard(Model):
    models: list[ScoreRow]
    harnesses: list[ScoreRow]


class WasteRow(Model):
    """The kinds overlap, so they do not add up."""

    kind: str
    """lostCaches, longContexts, compactions, repeatedReads, hugeResults or failedCalls."""
    count: int
    tokens: int
    estimated_cost: float | None
    unestimated_tokens: int
    top_tool: str | None
    """The tool whose results cost the most, where the kind is about results."""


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
