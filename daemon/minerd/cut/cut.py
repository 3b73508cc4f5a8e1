"""A finished cut: the `plan` folder, whose index holds the digest of every other file in it."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from minerd.base import disk
from minerd.cut import snippet
from minerd.cut.cutter import LEDGER, REASONS, SNIPPET, CutPart
from minerd.cut.passage import Passage
from minerd_protocol.errors import RunDamaged

INDEX = "tasks.json"


def read_checked(path: Path, digest: str) -> bytes:
    hint = "`miner verify RUN` lists all that differs. Restore the file, or start a new run."
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        raise RunDamaged(f"{path} is missing.", hint) from None
    if disk.digest(data) != digest:
        raise RunDamaged(f"{path} was changed after it was written.", hint)
    return data


@dataclass(slots=True, frozen=True)
class CutTask:
    id: str
    folder: Path
    tokens: int
    digests: dict[str, str]

    def read(self, name: str) -> bytes:
        return read_checked(self.folder / name, self.digests[name])

    def passages(self) -> list[Passage]:
        return snippet.decode(self.read(SNIPPET), self.read(LEDGER))


@dataclass(slots=True, frozen=True)
class Cut:
    folder: Path
    tasks: list[CutTask]
    totals: dict[str, Any]
    ledger_digest: str

    @classmethod
    def load(cls, folder: Path, digest: str) -> "Cut":
        index = orjson.loads(read_checked(folder / INDEX, digest))
        tasks = [
            CutTask(task["id"], folder / task["id"], task["tokens"], task["digests"])
            for task in index["tasks"]
        ]
        return cls(folder, tasks, index["totals"], index["ledger"])

    def sessions(self) -> list[dict[str, Any]]:
        """For each session, what became of its entries."""
        ledger = orjson.loads(read_checked(self.folder / LEDGER, self.ledger_digest))
        sessions: list[dict[str, Any]] = ledger["sessions"]
        return sessions


def add_up(sessions: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {
        **{name: sum(s[name] for s in sessions) for name in ("entries", "shown", "cycles")},
        "omitted": {
            reason: sum(s["omitted"][reason]["entries"] for s in sessions if reason in s["omitted"])
            for reason in REASONS
        },
    }


def publish(stage: Path, parts: Sequence[CutPart], folder: Path) -> str:
    """Number the staged tasks, then flush and rename the whole. Returns the index's digest."""
    tasks = [task for part in parts for task in part.tasks]
    for number, task in enumerate(tasks, 1):
        provisional, task["id"] = task["id"], f"T{number:04}"
        os.rename(stage / provisional, stage / task["id"])
    sessions = [session for part in parts for session in part.sessions]
    secrets: Counter[str] = Counter()
    for part in parts:
        secrets.update(part.secrets)
    totals = {
        **add_up(sessions),
        "tasks": len(tasks),
        "tokens": sum(task["tokens"] for task in tasks),
        "redactions": secrets.total(),
        "secrets": len(secrets),
    }
    ledger = disk.write_staged(stage / LEDGER, orjson.dumps({"sessions": sessions}) + b"\n")
    index = disk.as_json({"totals": totals, "ledger": ledger, "tasks": tasks})
    digest = disk.write_staged(stage / INDEX, index)
    disk.flush_tree(stage)
    disk.rename(stage, folder)
    return digest
