"""Collects what a verification has read and found."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from minerd.cut.finished import read_checked
from minerd_protocol.errors import RunDamaged
from minerd_protocol.run import Verification


@dataclass
class Audit:
    folder: Path
    run_id: str | None = None
    completed: bool = False
    problems: list[str] = field(default_factory=list)
    files: int = 0
    quotes: int = 0

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Damage ends only this block, so that the rest of the run is still checked."""
        try:
            yield
        except RunDamaged as error:
            self.problems.append(error.message)

    def expect(self, holds: bool, problem: str) -> None:
        if not holds:
            self.problems.append(problem)

    def read(self, path: Path, digest: str) -> bytes:
        self.files += 1
        return read_checked(path, digest)

    def result(self) -> Verification:
        return Verification(
            run_id=self.run_id,
            path=str(self.folder),
            ok=not self.problems,
            problems=list(dict.fromkeys(self.problems)),
            files=self.files,
            quotes=self.quotes,
        )
