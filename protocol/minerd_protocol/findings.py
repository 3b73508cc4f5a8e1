"""A run's findings, as `findings.json` holds them and `run.findings` returns them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from minerd_protocol._declare import Method
from minerd_protocol.base import Count, Model
from minerd_protocol.run import RunParams

# A finding's id, or its number in the run's ranking.
FindingReference = Annotated[str, BeforeValidator(lambda it: str(it) if type(it) is int else it)]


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
    kind: str | None = None
    """What this quote is by itself, such as `correction`, `request` or `standing-order`."""
    lead: bool = False
    """The last round chose it as the one that shows the finding best."""


class Skill(Model):
    """What a chore proposes. The finding's proposal says when to use it."""

    name: str
    steps: list[str]


class Rule(Model):
    """The line of an instruction file that says the proposal already, or is to be removed."""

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
    """With no status, the finding has not occurred since this line was written."""
    sessions: int
    occurrences: int
    first_date: str
    last_date: str
    mark: Mark | None = None
    trend: Trend | None = None
    """In a run made by `run.again`, how the finding stands to the earlier run. One that follows
    an earlier finding has none if its projects have no new session."""
    earlier_ids: list[str] = []
    """The findings of that run that this one follows."""
    kinds: dict[str, int] = {}
    """Its occurrences, by the kind of their quotes."""
    projects: list[str] = []
    files: list[str] = []
    """The instruction files that its rule belongs in: the user's own if it crosses projects."""
    skill: Skill | None = None
    other_proposals: list[str] = []
    """Proposals of the findings that it merges, which were neither taken nor replaced."""
    featured: bool = False
    """It occurred once, and yet is listed with those that recur, as a standing order is."""
    part_of: str | None = None
    """It only repeats one correction of that finding, which is not of kind `correction`."""
    number: int | None = None
    """Its place in the run's ranking, from 1. A finding that was merged or dropped has none."""


class Finding(FindingFacts):
    evidence: list[Evidence]


LapseReason = Literal["not-seen-since", "no-new-sessions", "unreported", "other-analysis"]


class LapsedFinding(Model):
    """A finding of the earlier run that none of this run follows."""

    id: str
    title: str
    kind: str
    occurrences: int
    last_date: str
    mark: Mark | None
    reason: LapseReason | None = None
    """With the first two, the sessions that showed it are gone. `unreported`: the history still
    shows it. `other-analysis`: other rules or another analyst found it. An older run has none."""


class GoneSessions(Model):
    """Those that an earlier run read, and that are no longer in the history or the selection."""

    sources: list[str]
    first_date: str | None
    """None where the earlier run left no record of their cycles."""
    last_date: str | None


class EarlierRun(Model):
    run_id: str
    last_date: str | None
    """The last day that it covered."""
    lapsed: list[LapsedFinding]
    nothing_new: bool = False
    """No history was added since. A finding that follows an earlier one then has no trend."""
    gone: GoneSessions | None = None
    other_analysis: bool = False
    """It had another analyst or model, or an older version's rules."""
    missing_folders: list[str] = []
    """The projects that the run names, which have no new session and are not on disk."""


class RuleGroup(Model):
    """The proposed rules that belong in the same files. An older run names none."""

    files: list[str]
    is_users_own: bool
    """The files hold for every project."""
    rules: list[str]


class FindingsParams(RunParams):
    finding: FindingReference | None = None
    """The id or the number of one finding. With none, a page of all, in rank order."""
    recurring: bool = False
    """Leave out the background, and the one-offs that are not featured."""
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
    counted_answer: str = ""
    """The answer for a person to read: a finding's number and counts stand in for its id."""
    rules: list[RuleGroup] = []
    """The foremost that the whole run proposes, as in its summary."""
    more_rules: int = 0
    background: dict[str, int] = {}
    """The occurrences of the findings of kind `self-corrected`, by title."""


RUN_FINDINGS = Method("run.findings", FindingsParams, FindingPage, "A completed run's findings.")
