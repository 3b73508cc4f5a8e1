"""What is told of a run. `run` exports these."""

from datetime import datetime
from typing import Any

from minerd_protocol._run_plan import Estimate, Options
from minerd_protocol.base import Analyst, Model, State
from minerd_protocol.lease import Assertion, Lease, OpenAttempt, PreviousRuntime
from minerd_protocol.selection import Coverage


class Failure(Model):
    kind: str
    message: str
    hint: str
    remedy: list[dict[str, Any]] = []
    """The hint in parts, as in an error. It may be empty where the hint is plain text."""


class TaskCounts(Model):
    total: int = 0
    done: int = 0


class CutTotals(Model):
    entries: int
    shown: int
    omitted: dict[str, int]
    """The other entries, by reason. With `shown` they add up to `entries`."""
    cycles: int
    tasks: int
    tokens: int
    redactions: int
    secrets: int
    """Distinct secrets among the redactions."""
    standard_tokens: int | None = None
    """At detail `prompts`, the tokens of the cut that it was narrowed from."""


class CutSource(Model):
    run_id: str
    path: str
    """Where that run lay, relative to this run's folder."""


class Usage(Model):
    """Of every call so far, refused and failed ones too. A command reports no tokens."""

    calls: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float
    list_cost: float = 0
    """The part of `cost` that is at list prices, which a subscription does not pay."""
    unpriced: int = 0
    """Calls of `claude` or `codex` whose cost is unknown, and so is not in `cost`."""


class RunInfo(Model):
    run_id: str
    path: str | None
    """None during intake, before there is a folder."""
    name: str
    goal: str | None
    state: State
    analyst: Analyst
    created_at: datetime
    tasks: TaskCounts
    """The analysis tasks."""
    lease: Lease
    coverage: Coverage | None = None
    cut: CutTotals | None = None
    failure: Failure | None = None
    """Why the run is blocked or interrupted."""
    options: Options
    previous_runtime: PreviousRuntime | None = None
    """The latest verdict on a runtime that had the run before."""
    assertions: list[Assertion] = []
    open_attempts: list[OpenAttempt] = []
    """While there are any, a cancellation's clean-up waits for `workersFinished`."""
    cut_from: CutSource | None = None
    again_of: str | None = None
    """The id of the run that this one repeats."""
    estimate: Estimate | None = None
    awaits_approval: bool = False
    usage: Usage | None = None
    warnings: list[str] = []


class BrokenFolder(Failure):
    path: str


class RunList(Model):
    runs: list[RunInfo]
    """Newest first."""
    total: int
    broken: list[BrokenFolder]


class Verification(Model):
    run_id: str | None
    path: str
    ok: bool
    problems: list[str]
    files: int
    quotes: int
