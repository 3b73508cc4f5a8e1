"""The projects whose history the user lets agents read. All of it blocks."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from minerd.catalog.projects.atlas import Project
from minerd.catalog.projects.memory import MemoryFile
from minerd_protocol.errors import NewerFormat

_FORMAT = 1


@dataclass(frozen=True)
class Approval:
    project: str  # Its path.
    time: datetime
    addresses: list[str] = field(default_factory=list)  # Those of its git remotes, then.

    def is_for(self, project: Project) -> bool:
        """Another repository that has since taken the folder is another project."""
        if project.path != self.project:
            return False
        return not (self.addresses and project.addresses) or bool(
            project.addresses.intersection(self.addresses)
        )


@dataclass
class _Stored:
    """`approvals.json`. Fields may be added. One that narrows an approval raises the format."""

    format: int = _FORMAT
    approvals: list[Approval] = field(default_factory=list)


class Approvals:
    def __init__(self, state: Path) -> None:
        self._path = state / "approvals.json"
        hint = "Delete it. Agents then need your approval again for each project."
        self._file = MemoryFile(self._path, _Stored, hint)
        self._lock = threading.RLock()

    def all(self) -> list[Approval]:
        with self._lock:
            stored = self._file.read()
        if stored.format > _FORMAT:
            raise NewerFormat(f"A later version of minerd wrote {self._path}.", "Upgrade minerd.")
        return stored.approvals

    def among(self, projects: Iterable[Project]) -> set[Project]:
        by_path = {each.project: each for each in self.all()}
        return {p for p in projects if p.path in by_path and by_path[p.path].is_for(p)}

    def add(self, project: Project) -> Approval:
        now = datetime.now(UTC).replace(microsecond=0)
        approval = Approval(project.path, now, sorted(project.addresses))
        with self._lock:
            others = [each for each in self.all() if each.project != project.path]
            self._file.write(_Stored(approvals=[*others, approval]))
        return approval

    def remove(self, is_meant: Callable[[Approval], bool]) -> list[Approval]:
        with self._lock:
            approvals = self.all()
            if removed := list(filter(is_meant, approvals)):
                self._file.write(_Stored(approvals=[a for a in approvals if a not in removed]))
        return removed
