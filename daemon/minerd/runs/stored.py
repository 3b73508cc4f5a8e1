"""The stored type of `run.json`."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from minerd.base.run_format import DocumentKind
from minerd.publish.stored import StoredCoverage, StoredRunTotals


class StoredProcess(TypedDict):
    host: str
    bootId: str
    pid: int
    startTicks: int


class StoredOwner(TypedDict):
    id: str
    process: StoredProcess | None


class StoredLease(TypedDict):
    epoch: int
    ownerEpoch: int
    daemon: StoredProcess
    agent: StoredOwner | None
    released: bool


class StoredOptions(TypedDict):
    workers: int
    concurrency: int
    delegates: bool
    model: str | None
    command: str | None
    maxCost: float | None
    detail: str
    taskTokens: int
    redact: bool


class StoredTaskCounts(TypedDict):
    total: int
    done: int


class StoredFailure(TypedDict):
    kind: str
    message: str
    hint: str
    remedy: NotRequired[list[dict[str, Any]]]


class StoredSelection(TypedDict):
    projects: list[str]
    allProjects: bool
    excludeProjects: list[str]
    excludeSessions: list[str]
    since: str | None
    until: str | None
    harnesses: list[str]
    includeOngoing: bool
    skipUnsupported: bool
    matching: NotRequired[str | None]


class StoredCutSource(TypedDict):
    runId: str
    path: str


class StoredRuntime(TypedDict):
    verdict: str
    reasons: list[str]


class StoredAssertion(TypedDict):
    name: str
    epoch: int
    agentId: str | None
    at: str


class StoredOpenAttempt(TypedDict):
    taskId: str
    attempt: int
    delegate: str | None
    requestKey: str | None


class StoredTerms(TypedDict):
    subscription: bool
    alsoSent: list[str]


class StoredEstimate(TypedDict):
    model: str
    tasks: int
    reused: int
    inputTokens: int
    outputTokens: int
    cost: float | None
    terms: NotRequired[StoredTerms | None]


class StoredRunUsage(TypedDict):
    calls: int
    input: int
    output: int
    cacheRead: int
    cacheWrite: int
    cost: float
    listCost: NotRequired[float]
    unpriced: NotRequired[int]


class StoredRun(TypedDict):
    formatVersion: int
    runId: str
    name: str
    goal: str | None
    state: str
    analyst: str
    createdAt: str
    lease: StoredLease
    options: StoredOptions
    tasks: StoredTaskCounts
    failure: StoredFailure | None
    selection: StoredSelection
    coverage: StoredCoverage | None
    cut: StoredRunTotals | None
    digests: dict[str, str]
    sealed: list[str]
    againOf: str | None
    cutFrom: StoredCutSource | None
    previousRuntime: StoredRuntime | None
    assertions: list[StoredAssertion]
    openAttempts: list[StoredOpenAttempt]
    estimate: StoredEstimate | None
    awaitsApproval: bool
    usage: StoredRunUsage | None
    requestKey: str | None


RUN_FILE = DocumentKind("run", StoredRun)
