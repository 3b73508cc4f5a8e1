"""A task's output folder: its attempts, the record that accepts one, and the published result.

`accepted.json` is the commit point. Before it, nothing counts; after it, publishing is a rename
that anyone may complete. All of it blocks.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from minerd.base import disk
from minerd.findings.finding import Finding, Synthesis
from minerd.findings.stored import load_finding, load_synthesis, store_finding, store_synthesis
from minerd.tasks.inert import escaped
from minerd.tasks.stored import ACCEPTED, REVISION, Delivery, StoredAccepted
from minerd_protocol.errors import OutputRefused, RunDamaged

RECORD = "accepted.json"

_ATTEMPT = re.compile(r"attempt-(\d+)\.")
_TASK_ID = re.compile(r"T\d+|R\d+/S\d+")


@dataclass(slots=True)
class Accepted:
    """The record that commits an output, with what the checks made of its text."""

    attempt: int
    analyst: str
    delivery: Delivery
    inputs: dict[str, str]  # The digest of each input.
    output: str = ""  # The digest of the output.
    model: str | None = None
    reuse_key: str | None = None
    reused: bool = False
    findings: list[Finding] = field(default_factory=list)  # Of an analysis.
    synthesis: Synthesis | None = None
    revision: int = REVISION


def is_task_id(text: str) -> bool:
    """A caller's task id becomes part of a path, so nothing else may pass for one."""
    return _TASK_ID.fullmatch(text) is not None


def read_output(path: Path, limit: int) -> str:
    """A little more than `limit` bytes at most, of a file that someone else wrote."""
    if not path.is_file():
        raise OutputRefused(f"There is no output at {path}.", "Write it there first.", faults=[])
    with path.open("rb") as file:
        return file.read(limit + 4).decode("utf-8-sig", "replace")


@dataclass(frozen=True)
class Output:
    """The folder of one task's attempts and result."""

    run: Path
    task_id: str

    @property
    def kind(self) -> Literal["analysis", "synthesis"]:
        return "analysis" if self.task_id.startswith("T") else "synthesis"

    @cached_property
    def folder(self) -> Path:
        return self.run / ("analyze" if self.kind == "analysis" else "synthesis") / self.task_id

    @property
    def published(self) -> Path:
        return self.folder / f"{self.kind}.md"

    def attempt_path(self, number: int) -> Path:
        return self.folder / f"attempt-{number}.md"

    def last_attempt(self) -> int:
        """Each attempt leaves a file with its number, so no number is given out twice."""
        names = os.listdir(self.folder) if self.folder.is_dir() else []
        numbers = [int(found[1]) for name in names if (found := _ATTEMPT.match(name))]
        accepted = self.accepted() if RECORD in names else None
        return max([accepted.attempt if accepted else 0, *numbers])

    def next_attempt(self) -> int:
        disk.make_folders(self.folder)
        return self.last_attempt() + 1

    def is_accepted(self) -> bool:
        return (self.folder / RECORD).exists()

    def accepted(self) -> Accepted | None:
        stored = ACCEPTED.read(self.folder / RECORD)
        return _load(stored) if stored else None

    def required(self) -> Accepted:
        if accepted := self.accepted():
            return accepted
        raise self.missing_record()

    def missing_record(self) -> RunDamaged:
        return RunDamaged(f"{self.folder / RECORD} is missing.", "Restore it from a backup.")

    def complete_publication(self, accepted: Accepted) -> None:
        committed = self.attempt_path(accepted.attempt)
        if not self.published.exists() and committed.exists():
            disk.rename(committed, self.published)

    def set_aside(self, path: Path, number: int) -> None:
        disk.rename(path, self.folder / f"attempt-{number}.set-aside.{path.name}")

    def withdraw(self) -> None:
        """Makes the task pending again, keeping its files under other names."""
        number = self.last_attempt()
        for path in (self.attempt_path(number), self.published, self.folder / RECORD):
            if os.path.lexists(path):
                self.set_aside(path, number)


def commit(output: Output, text: str, accepted: Accepted) -> None:
    """Publishes the text that was checked, whatever the attempt's file holds by now."""
    record = store_accepted(accepted)
    _commit(output, escaped(text).encode(), record)
    accepted.output = record["output"]


def _commit(output: Output, text: bytes, record: StoredAccepted) -> str:
    attempt = output.attempt_path(record["attempt"])
    if os.path.lexists(output.published):  # Somebody wrote there unasked. Nothing is overwritten.
        output.set_aside(output.published, record["attempt"])
    record["output"] = disk.write(attempt, text)
    digest = disk.write(output.folder / RECORD, ACCEPTED.encode(record))
    disk.rename(attempt, output.published)
    return digest


def commit_analyses(
    run: Path, analyses: Mapping[str, tuple[bytes, StoredAccepted]]
) -> dict[str, str]:
    """Numbers and commits an attempt for each task. Returns the digests of their records.

    A task that has no folder yet gets it whole, by one rename. That takes half the flushes.
    """
    digests, stages = {}, {}
    unflushed: list[Path] = []
    disk.make_folders(parent := run / "analyze")
    for task_id, (text, record) in analyses.items():
        if os.path.lexists((output := Output(run, task_id)).folder):
            record["attempt"] = output.next_attempt()
            digests[task_id] = _commit(output, text, record)
            continue
        stage = stages[output.folder] = parent / f".{task_id}{disk.TEMPORARY_SUFFIX}"
        stage.mkdir(0o700, exist_ok=True)  # A crash may have left it, with the same two files.
        published, accepted = stage / output.published.name, stage / RECORD
        record["attempt"], record["output"] = 1, disk.write_staged(published, text)
        digests[task_id] = disk.write_staged(accepted, ACCEPTED.encode(record))
        unflushed += published, accepted, stage
    disk.flush_all(unflushed)
    for folder, stage in stages.items():
        os.rename(stage, folder)
    if stages:
        disk.flush(parent)
    return digests


def store_accepted(accepted: Accepted) -> StoredAccepted:
    return {
        "attempt": accepted.attempt,
        "analyst": accepted.analyst,
        "delivery": accepted.delivery,
        "inputs": accepted.inputs,
        "output": accepted.output,
        "model": accepted.model,
        "reuse_key": accepted.reuse_key,
        "reused": accepted.reused,
        "findings": list(map(store_finding, accepted.findings)),
        "synthesis": store_synthesis(accepted.synthesis) if accepted.synthesis else None,
        "revision": accepted.revision,
    }


def _load(stored: StoredAccepted) -> Accepted:
    return Accepted(
        attempt=stored["attempt"],
        analyst=stored["analyst"],
        delivery=stored["delivery"],
        inputs=stored["inputs"],
        output=stored["output"],
        model=stored["model"],
        reuse_key=stored["reuse_key"],
        reused=stored["reused"],
        findings=list(map(load_finding, stored["findings"])),
        synthesis=load_synthesis(stored["synthesis"]) if stored["synthesis"] else None,
        revision=stored.get("revision", 1),
    )
