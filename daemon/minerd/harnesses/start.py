"""What a harness is asked about a folder, and what it answers. All of it blocks."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

SHARED_INSTRUCTIONS = "AGENTS.md"
SHARED_SKILLS = ".agents/skills"


@dataclass(frozen=True)
class Start:
    """A harness is started in `folder`."""

    folder: Path
    environment: Mapping[str, str]
    planned: frozenset[Path] = frozenset()  # Files that are taken to exist, to see what they do.

    def having(self, path: Path) -> "Start":
        return replace(self, planned=self.planned | {path})

    def has(self, path: Path) -> bool:
        return path in self.planned or os.path.isfile(path)

    def all_in(self, folder: Path, names: Iterable[str]) -> list[Path]:
        return [folder / name for name in names if self.has(folder / name)]

    def first_in(self, folder: Path, names: Iterable[str]) -> list[Path]:
        return self.all_in(folder, names)[:1]

    @property
    def from_the_top(self) -> list[Path]:
        """Every folder down to this one."""
        return [*reversed(self.folder.parents), self.folder]

    def from_the_root(self, markers: Iterable[str] = (".git",)) -> list[Path]:
        """The folders from the repository's root down to this one. Empty outside a repository."""
        folders, names = self.from_the_top, list(markers)
        for index in reversed(range(len(folders))):
            if any(os.path.exists(folders[index] / name) for name in names):
                return folders[index:]
        return []


@dataclass(frozen=True)
class Instructions:
    """A file whose text a harness puts before its model at the start."""

    path: Path
    is_users_own: bool = False  # It holds for every project.
    room: int | None = None  # Its bytes beyond so many are cut off.
    from_subfolders: bool = True  # It is also loaded when the harness is started further down.
    comments: bool = True  # Its HTML comments are sent too.
