"""A task's output folder: its attempts, the record that accepts one, and the published result.

`accepted.json` is the commit point. Before it, nothing counts; after it, publishing is a rename
that anyone may complete.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from minerd import disk
from minerd.analysis.findings import Finding, Synthesis
from minerd_protocol.errors import RunDamaged

RECORD = "accepted.json"

_ATTEMPT = re.compile(r"attempt-(\d+)\.")


@dataclass(slots=True)
class Accepted:
    attempt: int
    analyst: str
    delivery: Literal["proven", "asserted"]
    inputs: dict[str, str]  # The digest of each input.
    output: str = ""  # The digest of the output.
    findings: list[Finding] = field(default_factory=list)  # Of an analysis.
    synthesis: Synthesis | None = None


_ACCEPTED = TypeAdapter(Accepted)


@dataclass(slots=True, frozen=True)
class Output:
    run: Path
    task_id: str

    @property
    def kind(self) -> Literal["analysis", "synthesis"]:
        return "analysis" if self.task_id.startswith("T") else "synthesis"

    @property
    def folder(self) -> Path:
        return self.run / ("analyze" if self.kind == "analysis" else "synthesis") / self.task_id

    @property
    def published(self) -> Path:
        return self.folder / f"{self.kind}.md"

    def attempt_path(self, attempt: int) -> Path:
        return self.folder / f"attempt-{attempt}.md"

    def next_attempt(self) -> int:
        disk.make_folders(self.folder)
        used = (_ATTEMPT.match(path.name) for path in self.folder.iterdir())
        return max((int(found[1]) for found in used if found), default=0) + 1

    def commit(self, text: str, accepted: Accepted) -> None:
        """Publishes the very text that was checked, whatever the attempt's file holds by now."""
        accepted.output = disk.write(self.attempt_path(accepted.attempt), text.encode())
        disk.write(self.folder / RECORD, disk.as_json(accepted))
        disk.rename(self.attempt_path(accepted.attempt), self.published)

    def accepted(self) -> Accepted | None:
        try:
            return _ACCEPTED.validate_json((self.folder / RECORD).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            hint = "Restore it from a backup, or delete it to have the task done again."
            raise RunDamaged(f"{self.folder / RECORD} is not as it was written.", hint) from None

    def required(self) -> Accepted:
        if accepted := self.accepted():
            return accepted
        raise RunDamaged(f"{self.folder / RECORD} is missing.", "Restore it from a backup.")
