"""Tells which folders have changed since the last inventory, at one `stat` for each file."""

import os
from dataclasses import dataclass, field
from operator import attrgetter
from stat import S_ISDIR

from xxhash import xxh3_64_intdigest

RECHECK = 0  # In place of a folder's digest, it matches none.

_marks = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


@dataclass
class Survey:
    """It spares a query the listings of unchanged folders, which halves the time of its walk."""

    earlier: dict[str, int]  # A digest for each folder whose files are all listed as they are.
    epochs: str  # If the consumers' epochs differ, every folder counts as changed.
    digests: dict[str, int] = field(default_factory=dict)

    def sift(self, folder: str, names: list[str]) -> list[str]:
        """Of an unchanged folder, only the subfolders need a look."""
        try:
            infos = _stat_all(folder, names)
        except OSError:
            self.digests[folder] = RECHECK
            return names
        # Unlike that of text, the hash of numbers is the same in every process.
        marks = hash(tuple(map(_marks, infos)))
        self.digests[folder] = (
            xxh3_64_intdigest(os.fsencode("/".join([f"{self.epochs} {marks}", *names]))) >> 1
        )
        if self.digests[folder] != self.earlier.get(folder):
            return names
        return [name for name, info in zip(names, infos, strict=True) if S_ISDIR(info.st_mode)]

    def recheck(self, path: str) -> None:
        """The next inventory must look at this file again."""
        self.digests[os.path.dirname(path)] = RECHECK

    def changed(self) -> list[str] | None:
        """The folders that changed or are gone. None stands for all."""
        same = {f for f, digest in self.digests.items() if RECHECK != digest == self.earlier.get(f)}
        return list((self.earlier.keys() | self.digests.keys()) - same) if same else None


def _stat_all(folder: str, names: list[str]) -> list[os.stat_result]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return [os.stat(name, dir_fd=descriptor) for name in names]
    finally:
        os.close(descriptor)
