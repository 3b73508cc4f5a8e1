"""The cut's files as run format 1 stores them. Each key here is a key on disk.

A field may be added, as NotRequired. None may be removed, renamed or given another meaning.
Readers take the fields that they know by name, and ignore the rest.
"""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from minerd.cut.passage import Follows, PassageKind, Speaker
from minerd.harnesses.entry import Action, Outcome

PLAN = "plan"  # The cut's folder within its run's.
INDEX, LEDGER, SNIPPET, INSTRUCTIONS = "tasks.json", "ledger.json", "snippet.md", "README.md"
NOT_MATCHING = "notMatching"  # The totals have this reason only if it occurs.
OMISSION_REASONS = (
    "copy",
    "outsideTimeframe",
    "belowDetail",
    "bookkeeping",
    "damaged",
    NOT_MATCHING,
)
# This says which fields a task's ledger was written with. The first release stated none.
LEDGER_REVISION = 2


class LabelRow(TypedDict):
    """What one label of a snippet stands for. `Passage` explains the fields.

    A field that does not apply is left out, and is never stored as null or false.
    """

    label: str
    speaker: Speaker
    kind: PassageKind
    entry: int
    line: int
    cycle: int
    time: int
    abandoned: NotRequired[bool]
    model: NotRequired[str | None]
    tool: NotRequired[str | None]
    action: NotRequired[Action | None]
    target: NotRequired[str | None]
    outcome: NotRequired[Outcome | None]
    exitCode: NotRequired[int | None]
    callEntry: NotRequired[int | None]
    revises: NotRequired[bool]
    follows: NotRequired[Follows | None]
    before: NotRequired[str | None]
    continued: NotRequired[bool]
    command: NotRequired[str | None]
    arguments: NotRequired[str | None]
    waits: NotRequired[bool]
    images: NotRequired[int | None]
    spans: NotRequired[Sequence[Sequence[int]] | None]
    partial: NotRequired[bool]
    pasted: NotRequired[Sequence[Sequence[int]] | None]


class SessionLabels(TypedDict):
    """The labels that one task has for one session."""

    source: str
    sessionId: str
    project: str
    projectName: NotRequired[str]
    folder: NotRequired[str]
    inside: NotRequired[str]
    harness: str
    labels: list[LabelRow]


class TaskLedger(TypedDict):
    """A task's `ledger.json`."""

    revision: NotRequired[int]
    sessions: list[SessionLabels]


class Omission(TypedDict):
    """The entries of a session that were left out for one reason."""

    entries: int
    lines: Sequence[Sequence[int]]  # Each pair is the first and the last line of a stretch.


class DamagedRecord(TypedDict):
    line: int
    reason: str


class SessionAccount(TypedDict):
    """What became of each entry of one session."""

    source: str
    entries: int
    shown: int
    cycles: int
    omitted: dict[str, Omission]  # It has only the reasons that occur.
    damage: list[DamagedRecord]


class CutLedger(TypedDict):
    """`plan/ledger.json`."""

    sessions: list[SessionAccount]


class EntryTotals(TypedDict):
    """The sum of all sessions' accounts."""

    entries: int
    shown: int
    cycles: int
    omitted: dict[str, int]


class IndexTotals(EntryTotals):
    tasks: int
    tokens: int
    redactions: int
    secrets: int
    standardTokens: NotRequired[int]


class IndexedTask(TypedDict):
    id: str
    tokens: int
    digests: dict[str, str]  # The keys are the names of the task's files.


class CutIndex(TypedDict):
    """`plan/tasks.json`."""

    totals: IndexTotals
    ledger: str  # This is the digest of `plan/ledger.json`.
    tasks: list[IndexedTask]
    # The tasks that those were narrowed from. They are numbered after them, and no model gets one.
    wideTasks: NotRequired[list[IndexedTask]]
