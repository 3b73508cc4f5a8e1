"""The `stats.*` methods."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol.base import Count, Model, Params, Text
from minerd_protocol.selection import Timeframe
from minerd_protocol.source import Source

View = Literal["overview", "skills", "tools", "providers", "cycles", "models", "projects", "daily"]
Width = Annotated[
    Annotated[int, Field(ge=20, le=1000)] | None,
    Field(description="Also return `text`: the result laid out for this many columns."),
]


class QueryParams(Params):
    view: View = "overview"
    range: Literal["today", "7d", "30d", "all"] | None = None
    """By default `7d`, unless `since` or `until` is given."""
    since: str | None = None
    until: str | None = None
    projects: list[Text] = []
    """Folders, each with its subfolders and worktrees, or the names that `projects` shows."""
    harnesses: list[str] = []
    models: list[str] = []
    """Each as `provider/id` or as the id alone."""
    workers: Count | None = None
    width: Width = None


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


class ProjectRow(Spend):
    project: str
    """The folder's name. Two projects may share one."""
    response_cycles: int


class ModelRow(Spend):
    model: str
    thinking_levels: dict[str, int]
    """Calls by thinking level, where it is known."""
    mean_duration_ms: float | None


class DayRow(Spend):
    date: str


class SkillRow(Model):
    skill: str
    activations: int
    by_user: int
    by_model: int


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


class Stats(Spend):
    """The totals, and the one part that the view asks for."""

    view: View
    timeframe: Timeframe
    response_cycles: int
    active_cycles: int
    """Left out of every other figure."""
    tool_calls: int
    tool_errors: int
    skill_activations: int
    provider_errors: int
    recovered_errors: int
    harnesses: list[HarnessRow] | None = None
    skills: list[SkillRow] | None = None
    tools: list[ToolRow] | None = None
    providers: list[ProviderRow] | None = None
    cycles: Cycles | None = None
    models: list[ModelRow] | None = None
    projects: list[ProjectRow] | None = None
    daily: list[DayRow] | None = None
    stored_cycles: int
    """In the whole store, whatever the range and the filters."""
    unmatched: list[str]
    """Projects and models that fit nothing in the store, and so may be mistyped."""
    cleared_at: datetime | None
    collecting: bool = True
    sources: list[Source] = []
    unread_files: int = 0
    """Files in the sources that are unreadable or of an unsupported format."""
    text: str | None = None


class PrivacyParams(Params):
    width: Width = None


class Privacy(Model):
    path: str
    bytes: int
    collecting: bool
    stored: list[str]
    never_stored: list[str]
    text: str | None = None


class ClearParams(Params):
    confirmed: bool = False
    """The user has agreed."""


class Cleared(Model):
    response_cycles: int
    cleared_at: datetime
    left_behind: list[str]
    """Files that may hold old records and could not be removed."""
    text: str


class RebuildParams(Params):
    workers: Count | None = None


class Rebuilt(Model):
    stored_cycles: int


Time = Annotated[int, Field(ge=0, lt=32_503_680_000_000)]
Status = Annotated[int, Field(ge=100, le=599)]


class LiveUsage(Params):
    input: float = 0
    output: float = 0
    cache_read: float = 0
    cache_write: float = 0
    cost: float | None = None


class LiveCall(Params):
    id: str
    name: str
    skill: str = ""
    """The skill that the call loads, if it succeeds."""


class LiveStep(Params):
    """An entry of the session, without its content."""

    kind: Literal["prompt", "response", "result", "retry", "usage"]
    """`retry` is the harness setting a failed response aside, to try again."""
    time: Time
    """The entry's own, in milliseconds since the epoch."""
    sent: Time = 0
    """When a prompt was typed."""
    skill: str = ""
    outcome: Literal["ok", "error", "aborted"] = "ok"
    model: str | None = None
    thinking_level: str = ""
    usage: LiveUsage | None = None
    duration_ms: float | None = None
    statuses: list[Status] = []
    """Of every HTTP response behind a `response`, in order."""
    error: str = ""
    """Classified and thrown away."""
    calls: list[LiveCall] = []
    call_id: str = ""
    tool: str = ""


class IngestParams(Params):
    """Repeating a report, or reporting what a file also shows, counts nothing twice."""

    session_id: str
    session_file: Text | None = None
    """With one, the report only adds to what is read from that file."""
    cwd: Text
    steps: Annotated[list[LiveStep], Field(min_length=1)]
    """From a prompt on."""
    outcome: Literal["completed", "aborted", "failed"] | None = None
    """None if the harness has not settled."""


class Ingested(Model):
    collecting: bool
