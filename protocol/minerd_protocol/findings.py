"""A run's findings, as `findings.json` holds them and `run.findings` returns them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import Method
from minerd_protocol.base import Count, Model
from minerd_protocol.run import RunParams


class Evidence(Model):
    quote: str
    context: bool
    """Shown for understanding; it does not count."""
    speaker: Literal["human", "assistant", "tool", "harness"]
    timestamp: datetime
    session_id: str
    source: str
    line: int
    cycle: int
    project: str
    task: str
    label: str
    before: str | None
    """What the agent did or said last before it."""
    pasted: bool = False
    """The human pasted the words, and may not have written them."""


class Rule(Model):
    """The line of an instruction file that was ignored or is to be removed."""

    path: str
    line: int
    text: str
    since: str
    occurrences_since: int


class Mark(Model):
    """What the user did about a finding."""

    status: Literal["applied", "dismissed"]
    at: datetime


Trend = Literal["new", "continuing", "not-seen-since"]


class FindingFacts(Model):
    id: str
    title: str
    kind: str
    key: str | None
    prose: str
    proposal: str | None
    status: Literal["new", "ignored", "remove"] | None = None
    """How the proposal stands to the instruction files, as the last round judged it."""
    rule: Rule | None = None
    sessions: int
    occurrences: int
    first_date: str
    last_date: str
    mark: Mark | None = None
    trend: Trend | None = None
    """In a run made by `run.again`, how the finding stands to the earlier run."""
    earlier_ids: list[str] = []
    """The findings of that run that this one follows."""


class Finding(FindingFacts):
    evidence: list[Evidence]


class LapsedFinding(Model):
    """A finding of the earlier run that none of this run follows. It is not seen since."""

    id: str
    title: str
    kind: str
    occurrences: int
    last_date: str
    mark: Mark | None


class EarlierRun(Model):
    run_id: str
    last_date: str | None
    """The last day that it covered."""
    lapsed: list[LapsedFinding]


class FindingsParams(RunParams):
    finding: str | None = None
    """The id of one finding. With none, a page of all, in rank order."""
    recurring: bool = False
    """Leave out the one-offs."""
    dismissed: bool = False
    """Also list those that the user dismissed."""
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Count = 20
    quotes: Count | None = None
    """At most this many for each finding, from different sessions where there are any."""


class FindingPage(Model):
    answer: str
    findings: list[Finding]
    total: int
    hidden: int = 0
    """Dismissed findings that would otherwise be in `total`."""
    trends: dict[Trend, int] = {}
    """How many of `total` have each."""
    earlier: EarlierRun | None = None


RUN_FINDINGS = Method("run.findings", FindingsParams, FindingPage, "A completed run's findings.")
