"""A folder for each research at work. Its name gives the marker of that research's processes, so
the folders are all that recovery needs. All of it blocks."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from minerd.base import disk
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.processes.marked import end_marked

MARKER_PREFIX = "research:"


@dataclass(frozen=True)
class Scratch:
    folder: Path

    @classmethod
    def make(cls, root: Path, research_id: str) -> Self:
        disk.make_folders(root)
        # The random part keeps apart the markers of two daemons that were given one request key.
        scratch = cls(Path(tempfile.mkdtemp(prefix=f"{research_id}-", dir=root)))
        scratch.path.mkdir(0o700)
        return scratch

    @classmethod
    def left_in(cls, root: Path) -> list[Self]:
        return [cls(folder) for folder in root.glob("*-*")]

    @property
    def path(self) -> Path:
        """What the child is given. It may remove this, and the record still stands."""
        return self.folder / "scratch"

    @property
    def research_id(self) -> str:
        return self.folder.name.partition("-")[0]

    @property
    def marker(self) -> str:
        return MARKER_PREFIX + self.folder.name

    def clear_away(self) -> None:
        """Ends the marked processes, then removes the folder. What fails is left for recovery."""
        try:
            if survivors := end_marked(self.marker)[1]:
                log.warning("research.survivors", research_id=self.research_id, pids=survivors)
            elif self.folder.exists():
                _open_up(self.folder)
                shutil.rmtree(self.folder)
        except OSError as error:
            fields = error_fields(as_error(error))
            log.warning("research.uncleared", research_id=self.research_id, **fields)


def _open_up(folder: Path) -> None:
    """An unpacked archive or a tool's cache can have folders that are read-only."""
    for parent, folders, _ in os.walk(folder):
        for each in (Path(parent, name) for name in folders):
            if not each.is_symlink():
                each.chmod(0o700)
