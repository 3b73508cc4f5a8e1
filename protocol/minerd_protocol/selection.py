"""What a run covers: the request, and the totals that the user confirms."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from minerd_protocol._declare import Method, Tool, ToolParams
from minerd_protocol._known import HARNESS_TITLES
from minerd_protocol.base import Count, Model, Params, Text
from minerd_protocol.source import Source

MAX_QUERY = 10_000  # Characters.


def _harnesses(quote: str = "") -> str:
    *others, last = (f"{quote}{name}{quote}" for name in HARNESS_TITLES)
    return f"{', '.join(others)} or {last}"


class _Filters(Params):
    projects: list[Text] = []
    """Folders, each with its subfolders and worktrees, or the names of projects. With none, the
    caller's folder."""
    all_projects: bool = False
    exclude_projects: list[Text] = []
    since: str | None = None
    """As a person types it: `7d`, `yesterday`, `2026-11`, `2026-11-03`, ISO 8601."""
    until: str | None = None
    """A date includes that day."""
    harnesses: list[str] = Field(default=[], description=f"{_harnesses('`')}. With none, all.")
    include_ongoing: bool = False
    """Also the sessions of other connected agents. The caller's own is always left out."""
    skip_unsupported: bool = False
    matching: Annotated[str, Field(max_length=MAX_QUERY)] | None = None
    """Only the cycles in which `session.search` finds this query, each with the one before and the
    one after it."""


class Selection(_Filters):
    exclude_sessions: list[Text] = []
    """Session ids."""


class PreviewParams(Params):
    selection: Selection = Selection()
    workers: Count | None = None
    concurrency: Count | None = None


class Totals(Model):
    sessions: int
    bytes: int
    first_date: str | None
    """The day on which the first selected cycle starts, in the caller's time zone."""
    last_date: str | None


class HarnessTotals(Totals):
    harness: str = Field(description=f"{_harnesses('`')}.")


class Damaged(Model):
    files: int
    records: int


class Timeframe(Model):
    since: str | None
    until: str | None
    start: datetime | None
    end: datetime | None
    """The first moment that is left out."""
    time_zone: str
    """The caller's `TZ`; empty for the system's zone."""


class Doubted(Model):
    """Sessions that may belong to a project that was named, but are not known to."""

    path: str
    """The project that they count as."""
    sessions: int


class Matching(Model):
    """How a search narrowed a selection."""

    query: str
    cycles: int
    """Those that match. Their neighbours are selected too."""
    left_out: Totals
    """The sessions that have no match. In the others, the ledger names the entries left out."""
    built: bool = False
    """This request built the search index. A run's folder does not keep it."""


class Coverage(Totals):
    projects: list[str]
    """Empty for all projects."""
    harnesses: list[HarnessTotals] = []
    """The totals again, for each harness that has a selected session."""
    only_harnesses: list[str] = []
    """Those that the selection named. Empty for all."""
    timeframe: Timeframe
    workers: int
    concurrency: int
    unsupported: Totals
    damaged: Damaged
    excluded: int
    """Sessions that would match but are excluded."""
    unmatched: list[str] = []
    """Exclusions that fit no session in any source, and so may be mistyped."""
    may_belong: list[Doubted] = []
    """Not selected. To add them, select their project too, or join it to the other. A run's
    folder keeps neither this nor the next."""
    excluded_in_doubt: list[Doubted] = []
    """Those among the excluded that only may belong to an excluded project."""
    matching: Matching | None = None
    not_read: dict[str, int] = {}
    """In all sources, the files of each harness that minerd knows but does not read."""
    catalogued: int
    """Sessions in all sources, whether selected or not."""
    sources: list[Source]


class Select(_Filters, ToolParams):
    workers: Count | None = None
    concurrency: Count | None = None
    exclude: list[Text] = []
    """Ids of sessions that the user wants left out, such as ongoing ones."""

    descriptions = {
        "projects": "Project folders. With none, the current one.",
        "since": "Such as 7d, 2 weeks, 2026-11 or 2026-11-03. With none, all time.",
        "harnesses": f"{_harnesses()}. With none, all.",
        "matching": "Search words. Only the cycles that have them all, and their neighbours.",
        "include_ongoing": "Also read the sessions that other agents are still writing.",
    }


RUN_PREVIEW = Method("run.preview", PreviewParams, Coverage, "A selection's totals, with no run.")

MINER_SELECT = Tool("miner_select", Select, "Choose the history for the run, and get its coverage.")
