"""The stored types of `findings.json`. `run.json` holds the coverage and the totals too."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from minerd.base.run_format import DocumentKind
from minerd.findings.stored import StoredSkill


class StoredTotals(TypedDict):
    sessions: int
    bytes: int
    firstDate: str | None
    lastDate: str | None


class StoredHarnessTotals(StoredTotals):
    harness: str


class StoredTimeframe(TypedDict):
    since: str | None
    until: str | None
    start: str | None
    end: str | None
    timeZone: str


class StoredDamaged(TypedDict):
    files: int
    records: int


class StoredSource(TypedDict):
    path: str
    origin: str
    exists: bool


class StoredMatching(TypedDict):
    query: str
    cycles: int
    leftOut: StoredTotals


class StoredCoverage(StoredTotals):
    projects: list[str]
    harnesses: list[StoredHarnessTotals]
    onlyHarnesses: list[str]
    timeframe: StoredTimeframe
    workers: int
    concurrency: int
    unsupported: StoredTotals
    damaged: StoredDamaged
    excluded: int
    unmatched: list[str]
    matching: NotRequired[StoredMatching | None]
    catalogued: int
    sources: list[StoredSource]


class StoredRunTotals(TypedDict):
    entries: int
    shown: int
    cycles: int
    omitted: dict[str, int]
    tasks: int
    tokens: int
    redactions: int
    secrets: int
    standardTokens: NotRequired[int | None]


class StoredMark(TypedDict):
    status: Literal["applied", "dismissed"]
    at: str


class StoredQuote(TypedDict):
    quote: str
    context: bool
    speaker: Literal["human", "assistant", "tool", "harness"]
    timestamp: str
    sessionId: str
    source: str
    line: int
    cycle: int
    project: str
    task: str
    label: str
    before: str | None
    pasted: NotRequired[bool]
    kind: NotRequired[str]  # A context quote has none.
    lead: NotRequired[bool]


class StoredPublishedRule(TypedDict):
    path: str
    line: int
    text: str
    since: str
    occurrencesSince: int


class StoredPublishedFinding(TypedDict):
    id: str
    title: str
    kind: str
    key: str | None
    prose: str
    proposal: str | None
    status: str | None
    rule: StoredPublishedRule | None
    sessions: int
    occurrences: int
    firstDate: str
    lastDate: str
    kinds: NotRequired[dict[str, int]]
    projects: NotRequired[list[str]]
    # Each of these five is left out where it does not apply.
    files: NotRequired[list[str]]
    skill: NotRequired[StoredSkill]
    otherProposals: NotRequired[list[str]]
    featured: NotRequired[bool]
    partOf: NotRequired[str]
    # Only a repeat has these three.
    mark: NotRequired[StoredMark | None]
    trend: NotRequired[Literal["new", "continuing", "not-seen-since"] | None]
    earlierIds: NotRequired[list[str]]
    evidence: list[StoredQuote]


class StoredDropped(TypedDict):
    id: str
    title: str
    reason: str
    proposal: NotRequired[str | None]


class StoredLapsed(TypedDict):
    id: str
    title: str
    kind: str
    occurrences: int
    lastDate: str
    mark: StoredMark | None
    reason: NotRequired[str | None]


class StoredGone(TypedDict):
    sources: list[str]
    firstDate: str | None
    lastDate: str | None


class StoredEarlier(TypedDict):
    runId: str
    lastDate: str | None
    lapsed: list[StoredLapsed]
    nothingNew: NotRequired[bool]
    gone: NotRequired[StoredGone | None]
    otherAnalysis: NotRequired[bool]
    missingFolders: NotRequired[list[str]]


class StoredFindingsFile(TypedDict):
    runId: str
    goal: str | None
    analyst: str
    answer: str
    findings: list[StoredPublishedFinding]  # In rank order.
    dropped: list[StoredDropped]
    unsynthesised: list[str]
    earlier: NotRequired[StoredEarlier | None]
    coverage: StoredCoverage
    cut: StoredRunTotals


FINDINGS_FILE = DocumentKind("findings", StoredFindingsFile)
# The file's findings are read one at a time, and so are migrated one at a time.
PUBLISHED_FINDING = DocumentKind("published-finding", StoredPublishedFinding)
