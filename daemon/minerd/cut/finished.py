"""A finished cut: the `plan` folder, whose index holds the digest of every other file in it."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from minerd.base import disk
from minerd.base.run_format import stamped, upgraded
from minerd.cut.ledger import PassagesByLabel, read_ledger, read_passages
from minerd.cut.passage import Passage
from minerd.cut.stored import (
    INDEX,
    LEDGER,
    NOT_MATCHING,
    OMISSION_REASONS,
    SNIPPET,
    CutIndex,
    CutLedger,
    EntryTotals,
    IndexedTask,
    IndexTotals,
    SessionAccount,
    SessionLabels,
)
from minerd_protocol._remedies import THE_RUN, command, remedy
from minerd_protocol.errors import RunDamaged

if TYPE_CHECKING:
    # A worker that only reads a cut is spared the readers and the patterns of secrets.
    from minerd.cut.cutter import CutPart


def read_checked(path: Path, digest: str) -> bytes:
    hint = remedy(
        "{} lists all that differs. Restore the file, or start a new run.",
        command("verify", THE_RUN),
    )
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        raise RunDamaged(f"{path} is missing.", hint) from None
    if disk.digest(data) != digest:
        raise RunDamaged(f"{path} was changed after it was written.", hint)
    return data


def read_document(kind: str, path: Path, digest: str) -> Any:
    """Its digest vouches for its shape, so it is only brought up to the present format."""
    return upgraded(kind, orjson.loads(read_checked(path, digest)), path)


@dataclass(slots=True, frozen=True)
class CutTask:
    """One task of a cut. Each of its files is checked against its digest when it is read."""

    id: str
    folder: Path
    tokens: int
    digests: dict[str, str]

    def read(self, name: str) -> bytes:
        return read_checked(self.folder / name, self.digests[name])

    def passages(self) -> list[Passage]:
        return read_passages(self.read(SNIPPET), self.read(LEDGER))

    def passages_by_label(self) -> PassagesByLabel:
        return PassagesByLabel(self.read(SNIPPET), self.read(LEDGER))

    def labels(self) -> list[SessionLabels]:
        """The ledger's rows as they are stored. This is quicker than `passages`, which also reads
        the snippet and gives every field for a cut of any age."""
        return read_ledger(self.read(LEDGER))["sessions"]


@dataclass(slots=True, frozen=True)
class Cut:
    """A cut's index, from which its tasks and its ledger are read."""

    folder: Path
    tasks: list[CutTask]
    totals: IndexTotals
    ledger_digest: str
    wide_tasks: list[CutTask]  # At detail `prompts`, those that `tasks` were narrowed from.

    @classmethod
    def load(cls, folder: Path, digest: str) -> "Cut":
        index: CutIndex = read_document("cut-index", folder / INDEX, digest)
        tasks, wide = (
            [CutTask(t["id"], folder / t["id"], t["tokens"], t["digests"]) for t in listed]
            for listed in (index["tasks"], index.get("wideTasks", []))
        )
        return cls(folder, tasks, _known_totals(index["totals"]), index["ledger"], wide)

    @property
    def all_tasks(self) -> list[CutTask]:
        """In the order of their ids. A quote may come from any of them."""
        return self.tasks + self.wide_tasks

    def sessions(self) -> list[SessionAccount]:
        """For each session, what became of its entries."""
        ledger: CutLedger = read_document("cut-ledger", self.folder / LEDGER, self.ledger_digest)
        return ledger["sessions"]


def _known_totals(stored: IndexTotals) -> IndexTotals:
    """The totals are compared and published as a whole, so unknown fields must not come along."""
    known: IndexTotals = {
        "entries": stored["entries"],
        "shown": stored["shown"],
        "cycles": stored["cycles"],
        "omitted": stored["omitted"],
        "tasks": stored["tasks"],
        "tokens": stored["tokens"],
        "redactions": stored["redactions"],
        "secrets": stored["secrets"],
    }
    if "standardTokens" in stored:
        known["standardTokens"] = stored["standardTokens"]
    return known


def add_up(sessions: Sequence[SessionAccount]) -> EntryTotals:
    return {
        "entries": sum(session["entries"] for session in sessions),
        "shown": sum(session["shown"] for session in sessions),
        "cycles": sum(session["cycles"] for session in sessions),
        "omitted": {
            reason: sum(s["omitted"][reason]["entries"] for s in sessions if reason in s["omitted"])
            for reason in OMISSION_REASONS
            if reason != NOT_MATCHING or any(reason in s["omitted"] for s in sessions)
        },
    }


def _number(stage: Path, tasks: Sequence[IndexedTask]) -> None:
    for number, task in enumerate(tasks, 1):
        provisional, task["id"] = task["id"], f"T{number:04}"
        os.rename(stage / provisional, stage / task["id"])


def write_index(
    stage: Path, parts: Sequence["CutPart"], wide: list[IndexedTask] | None = None
) -> str:
    """Numbers the staged tasks, and makes a cut of them. Returns the index's digest."""
    tasks = [task for part in parts for task in part.tasks]
    _number(stage, tasks + (wide or []))
    sessions = [session for part in parts for session in part.sessions]
    secrets: Counter[str] = Counter()
    for part in parts:
        secrets.update(part.secrets)
    added = add_up(sessions)
    totals: IndexTotals = {
        "entries": added["entries"],
        "shown": added["shown"],
        "cycles": added["cycles"],
        "omitted": added["omitted"],
        "tasks": len(tasks),
        "tokens": sum(task["tokens"] for task in tasks),
        "redactions": secrets.total(),
        "secrets": len(secrets),
    }
    ledger: CutLedger = {"sessions": sessions}
    ledger_digest = disk.write_staged(stage / LEDGER, orjson.dumps(stamped(ledger)) + b"\n")
    index: CutIndex = {"totals": totals, "ledger": ledger_digest, "tasks": tasks}
    if wide is not None:
        index["wideTasks"], totals["standardTokens"] = wide, sum(task["tokens"] for task in wide)
    return disk.write_staged(stage / INDEX, disk.as_json(stamped(index)))


def publish(stage: Path, folder: Path) -> None:
    disk.flush_tree(stage)
    disk.rename(stage, folder)
