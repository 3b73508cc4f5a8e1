"""A task's output folder: its attempts, the record that accepts one, and the published result.

`accepted.json` is the commit point. Before it, nothing counts; after it, publishing is a rename
that anyone may complete. All of it blocks.
"""

import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from minerd.base import disk
from minerd.findings.finding import Finding, Synthesis
from minerd.llm.usage import Spent
from minerd_protocol.errors import OutputRefused, RunDamaged

RECORD = "accepted.json"

_STAGED_RECORD = f".{RECORD}{disk.TEMPORARY_SUFFIX}"
_ATTEMPT = re.compile(r"attempt-(\d+)\.")
_TASK_ID = re.compile(r"T\d+|R\d+/S\d+")

T = TypeVar("T")


Delivery = Literal["proven", "asserted"]


@dataclass(slots=True)
class Attempt:
    analyst: str
    pages_read: list[int] = field(default_factory=list)
    failure: str | None = None
    # The rest is known once a model has answered.
    model: str | None = None
    spent: Spent = field(default_factory=Spent)
    delivery: Delivery = "asserted"
    reuse_key: str | None = None


@dataclass(slots=True)
class Accepted:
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


def is_task_id(text: str) -> bool:
    """A caller's task id becomes part of a path, so nothing else may pass for one."""
    return _TASK_ID.fullmatch(text) is not None


@cache
def _reader(shape: type) -> Callable[[bytes], Any]:
    from pydantic import TypeAdapter  # Half of the start of a worker that may only write.

    return TypeAdapter(shape).validate_json


def read_record(path: Path, shape: type[T]) -> T | None:
    try:
        return cast(T, _reader(cast(type, shape))(path.read_bytes()))
    except FileNotFoundError:
        return None
    except ValueError:
        hint = "Restore it from a backup, or delete it to have that work done again."
        raise RunDamaged(f"{path} is not as it was written.", hint) from None


def spent_in(run: Path) -> Spent:
    patterns = "analyze/T*/attempt-*.json", "synthesis/R*/S*/attempt-*.json"
    paths = (
        path for pattern in patterns for path in run.glob(pattern) if path.name.count(".") == 1
    )
    attempts = filter(None, (read_record(path, Attempt) for path in paths))
    return sum((attempt.spent for attempt in attempts), Spent())


def read_output(path: Path, limit: int) -> str:
    """A little more than `limit` bytes at most, of a file that someone else wrote."""
    if not path.is_file():
        raise OutputRefused(f"There is no output at {path}.", "Write it there first.", faults=[])
    with path.open("rb") as file:
        return file.read(limit + 4).decode("utf-8-sig", "replace")


@dataclass(frozen=True)
class Output:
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

    def open_attempt(self, analyst: str) -> int:
        number = self.next_attempt()
        self.save_attempt(number, Attempt(analyst))
        return number

    def attempt(self, number: int) -> Attempt:
        """`signals` records nothing of an attempt but its output."""
        path = self.attempt_path(number).with_suffix(".json")
        return read_record(path, Attempt) or Attempt("signals")

    def save_attempt(self, number: int, attempt: Attempt) -> None:
        disk.write(self.attempt_path(number).with_suffix(".json"), disk.as_json(attempt))

    def fail(self, number: int, reason: str) -> None:
        attempt = self.attempt(number)
        attempt.failure = reason
        self.save_attempt(number, attempt)

    def commit(self, text: str, accepted: Accepted) -> None:
        """Publishes the very text that was checked, whatever the attempt's file holds by now."""
        self.make_way(accepted.attempt)
        accepted.output = disk.write(self.attempt_path(accepted.attempt), text.encode())
        disk.write(self.folder / RECORD, disk.as_json(accepted))
        disk.rename(self.attempt_path(accepted.attempt), self.published)

    def make_way(self, number: int) -> None:
        if os.path.lexists(self.published):  # Somebody wrote there unasked. Nothing is overwritten.
            self.set_aside(self.published, number)

    def is_accepted(self) -> bool:
        return (self.folder / RECORD).exists()

    def accepted(self) -> Accepted | None:
        return read_record(self.folder / RECORD, Accepted)

    def required(self) -> Accepted:
        if accepted := self.accepted():
            return accepted
        raise RunDamaged(f"{self.folder / RECORD} is missing.", "Restore it from a backup.")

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


def commit_together(checked: Sequence[tuple[Output, str, Accepted]]) -> None:
    """The steps of `Output.commit`, each taken for all the outputs and then flushed once."""
    folders = [output.folder for output, _, _ in checked]
    try:
        for output, text, accepted in checked:
            disk.make_folders(output.folder.parent)
            output.folder.mkdir(0o700, exist_ok=True)
            output.make_way(accepted.attempt)
            attempt = output.attempt_path(accepted.attempt)
            accepted.output = disk.write_staged(attempt, text.encode())
            disk.write_staged(output.folder / _STAGED_RECORD, disk.as_json(accepted))
        _flush(folders)
        for folder in folders:
            os.rename(folder / _STAGED_RECORD, folder / RECORD)
    except OSError:
        for folder in folders:
            (folder / _STAGED_RECORD).unlink(missing_ok=True)
        raise
    _flush(folders)
    for output, _, accepted in checked:
        os.rename(output.attempt_path(accepted.attempt), output.published)
    _flush(folders)


def _flush(folders: Sequence[Path]) -> None:
    # On Linux, flushing one tree flushes all of its file system.
    for folder in folders[:1] if sys.platform == "linux" else folders:
        disk.flush_tree(folder)
    for parent in {folder.parent for folder in folders}:
        disk.flush(parent)
