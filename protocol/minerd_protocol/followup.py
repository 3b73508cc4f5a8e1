"""What follows a completed run: its report, marks, repeats and comparisons."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import Method, Tool, ToolParams
from minerd_protocol.base import Count, Model, Text
from minerd_protocol.findings import Evidence, Finding, FindingReference, GoneSessions, Mark
from minerd_protocol.run import AnalystChoice, Choice, Keyed, Place, RunInfo, RunParams

Verdict = Literal["improved", "worse", "no-clear-change", "too-little-data"]
Untested = Literal[
    "no-work-after", "no-work-before", "other-projects", "few-sessions", "rare", "may-be-renamed"
]
Moment = Annotated[Text, Field(min_length=1, max_length=300)]


class ReportFile(Model):
    run_id: str
    path: str
    bytes: int


class ContextParams(RunParams):
    finding: FindingReference
    """The id or the number of a published finding, or the id of one that a task reported."""
    page: Count = 1


class Span(Model):
    text: str
    quoted: bool = False


class Turn(Model):
    """An entry as the snippet has it. A long one is shortened, with a mark in place."""

    speaker: Literal["human", "assistant", "tool", "harness"]
    timestamp: datetime
    line: int
    failed: bool
    cited: bool
    skipped: int
    """How many entries of the snippet lie between the turn before and this one."""
    spans: list[Span]


class Exchange(Model):
    evidence: Evidence
    turns: list[Turn]


class FindingContext(Finding):
    merged_into: str | None = None
    """For a task's finding, the published one that it became."""
    dropped: str | None = None
    """Or why synthesis left it out."""
    exchanges: list[Exchange]
    """One page of them. Those of different sessions come first, and context last."""
    page: int
    pages: int


class MarkParams(RunParams):
    finding: FindingReference
    """An id or a number. A task's finding stands for the one that it was merged into."""
    status: Literal["applied", "dismissed", "open"]
    """`open` takes a mark back."""
    at: Moment | None = None
    """When, as a date, a time or a git revision. By default now."""


class Marked(Model):
    run_id: str
    finding: str
    title: str
    mark: Mark | None
    warnings: list[str] = []


class AgainParams(RunParams, Place, AnalystChoice, Keyed):
    """What is left out is as in the earlier run."""

    concurrency: Count | None = None
    skip_unsupported: bool = False
    ask_confirmation: bool = False
    """Stop in `intake`, for `run.select` without a selection, `run.confirm` and `run.prepare`."""


class CompareParams(RunParams):
    at: Moment | None = None
    """A date, a time or a git revision. By default each finding's applied date, else the latest
    change in git to its project's instruction files."""


class Split(Model):
    at: datetime
    """Cycles that start from this moment on are after it."""
    basis: Literal["date", "revision", "applied", "instructions"]
    commit: str | None = None
    path: str | None = None
    """The repository's folder, or the instruction file."""


class Side(Model):
    sessions: int
    cycles: int


class Shift(Model):
    aspect: Literal["model", "project", "harness"]
    name: str
    before: float
    """Its percentage of the cycles."""
    after: float


class SplitFacts(Split):
    before: Side
    after: Side
    straddling: int
    """Sessions with cycles on both sides. The test takes each once, on its larger side."""
    shifts: list[Shift]
    """What else changed there by ten points or more, the largest first."""


class Interval(Model):
    """Of the ratio of the rate after to the rate before."""

    low: float
    high: float | None
    """None where there is no upper limit."""
    confidence: float
    """The higher the more are tested, so that all the intervals hold together at 0.95 or more."""


class ComparedFinding(Model):
    id: str
    """`RUN:ID` for a finding of an earlier run that this one does not have."""
    title: str
    kind: str
    split: int
    """Its index in `splits`."""
    before: float | None
    """Occurrences per 100 cycles of its `projects`. None where there are no cycles."""
    after: float | None
    occurrences_before: int
    occurrences_after: int
    interval: Interval | None = None
    """None for a finding that was not tested."""
    verdict: Verdict = "too-little-data"
    lower_bound: bool
    """A model found it and may have missed occurrences, so both rates are lower bounds."""
    number: int | None = None
    """Its place in the run's ranking."""
    applied: bool = False
    background: bool = False
    """It is a slip that the agent mended by itself."""
    projects: list[str] = []
    """Those in which it occurred and that were worked on both before and after. If there is no
    such project, all in which it occurred."""
    work_before: Side | None = None
    """All the work in those projects, whether or not it shows the finding."""
    work_after: Side | None = None
    elsewhere: int = 0
    """Occurrences that are left out, since their projects were worked on only before or after."""
    from_earlier_run: int = 0
    """Those among the counted occurrences whose sessions are gone."""
    untested: Untested | None = None
    """Why it has no interval."""


class Comparison(Model):
    run_id: str
    findings: list[ComparedFinding]
    """In rank order. Those that only an earlier run has come last."""
    splits: list[SplitFacts]
    """Their figures are of all projects."""
    tested: int
    dismissed: int
    """Left out because the user dismissed them."""
    unsplit: int
    """Left out because they have neither an applied date nor a change in git."""
    notes: list[str]
    """What a reader must know before relying on a verdict."""
    warnings: list[str] = []
    gone: GoneSessions | None = None
    project_names: dict[str, str] = {}
    """By path."""


class MarkTool(MarkParams, ToolParams):
    descriptions = {
        "status": "What the user said they did. `open` takes a mark back.",
        "at": "A date or a git revision, if not now.",
    }


class AgainTool(Choice, RunParams):
    skip_unsupported: bool = False

    descriptions = {"analyst": "By default the earlier run's."}


class CompareTool(CompareParams, ToolParams):
    descriptions = {
        "at": "A date or a git revision. "
        "By default when each finding was applied, or AGENTS.md changed."
    }


RUN_REPORT = Method("run.report", RunParams, ReportFile, "Where a completed run's report.html is.")
RUN_CONTEXT = Method(
    "run.context", ContextParams, FindingContext, "A finding, with the exchange around its quotes."
)
RUN_MARK = Method("run.mark", MarkParams, Marked, "Record what the user did about a finding.")
RUN_AGAIN = Method(
    "run.again",
    AgainParams,
    RunInfo,
    "Repeat a run, its timeframe extended to now.",
    grants_lease=True,
)
RUN_COMPARE = Method(
    "run.compare", CompareParams, Comparison, "Each finding's rate before and after a change."
)

MINER_MARK_FINDING = Tool(
    "miner_mark_finding", MarkTool, "Record that the user applied or dismissed a finding."
)
MINER_RUN_AGAIN = Tool("miner_run_again", AgainTool, "Repeat a run up to now, to see what changed.")
MINER_COMPARE_RUN = Tool(
    "miner_compare_run", CompareTool, "Compare each finding's rate before and after a change."
)
