"""The `stats.*` methods. `View` and the row models follow from `_wording/stats_views.py`."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol import _stats_parts, _stats_rows
from minerd_protocol._declare import Method
from minerd_protocol._stats_parts import *  # noqa: F403
from minerd_protocol.base import Count, Model, Params, Text
from minerd_protocol.selection import Timeframe
from minerd_protocol.source import Source

Dimension = Literal["project", "model", "harness", "day", "week", "month"]
Width = Annotated[
    Annotated[int, Field(ge=20, le=1000)] | None,
    Field(description="Also return `text`: the result laid out for this many columns."),
]


class QueryParams(Params):
    view: _stats_parts.View = "overview"
    by: list[Dimension] = []
    """With these, the result is the view `breakdown`. A view such as `daily` adds its own."""
    range: str | None = None
    """A span such as `90d`, `yesterday`, `2026-11` or `all`. Without it, `since` and `until`, it is
    `all` for weeks, months and the scorecard, and otherwise `7d`."""
    since: str | None = None
    until: str | None = None
    projects: list[Text] = []
    """Folders, each with its subfolders and worktrees, or the names that `projects` shows."""
    harnesses: list[str] = []
    models: list[str] = []
    """Each as `provider/id` or as the id alone."""
    limit: Annotated[int, Field(ge=0)] = 20
    """The most rows of `sessions`. 0 is for all."""
    workers: Count | None = None
    width: Width = None


class _Totals(_stats_rows.Spend):
    view: _stats_parts.View
    timeframe: Timeframe
    response_cycles: int
    active_cycles: int
    """Left out of every other figure."""
    tool_calls: int
    tool_errors: int
    skill_activations: int
    provider_errors: int
    recovered_errors: int
    harnesses: list[_stats_rows.HarnessRow] | None = None
    calls_per_response: _stats_rows.CallsPerResponse | None = None
    """Only the overview has it."""
    by: list[Dimension] = []
    """Those of `breakdown`."""
    unpriced_models: dict[str, int] = {}
    """The tokens of each model that has neither a recorded cost nor a price."""
    standard_priced_calls: dict[str, int] = {}
    """By model, the calls of a service such as fast, of which the price is not known."""
    calls_of_earlier_cycles: int = 0
    """Made in the range by cycles that began before it. Only sums by period have them."""
    calls_after_range: int = 0
    """Made after the range by cycles that began in it. Only those sums leave them out."""
    older_cycles: int = 0
    """An earlier minerd stored them with less detail, and their files have not been read since."""


class Stats(_stats_parts._ViewParts, _Totals):
    """The totals, and the one part that the view asks for."""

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
    """Those of a `response`. A `result` has its own call here if a script made it."""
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


STATS_QUERY = Method(
    "stats.query", QueryParams, Stats, "Usage statistics, current with the history."
)
STATS_PRIVACY = Method(
    "stats.privacy", PrivacyParams, Privacy, "What the statistics store holds, and where."
)
STATS_CLEAR = Method(
    "stats.clear", ClearParams, Cleared, "Delete the statistics, for good unless rebuilt."
)
STATS_REBUILD = Method(
    "stats.rebuild", RebuildParams, Rebuilt, "Read all history again, cleared history too."
)
STATS_INGEST = Method(
    "stats.ingest",
    IngestParams,
    Ingested,
    "Take a live report of what a Pi session's file cannot show.",
)
