"""What every coding agent's set-up has."""

import os
import shutil
from abc import ABC, abstractmethod
from pathlib import Path


class Host(ABC):
    name: str  # That of its program, and of its `miner setup` command.
    title: str
    gets: str
    first_step: str
    folder: Path

    def is_installed(self) -> bool:
        """An editor's extension or a desktop app has the folder, but no program on the PATH."""
        return bool(shutil.which(self.name)) or self.folder.is_dir()

    @abstractmethod
    def is_set_up(self) -> bool: ...

    @abstractmethod
    def fault(self) -> str | None:
        """Of one that is set up."""

    @abstractmethod
    def add(self) -> list[Path]:
        """Returns the paths concerned, the main one first. So does `remove`."""

    @abstractmethod
    def remove(self) -> list[Path]: ...


def folder_named_by(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()
