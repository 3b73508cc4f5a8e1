"""Finds the regular files below a path, following links but entering no folder twice."""

import errno
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from minerd.catalog.listing import Listing
from minerd.catalog.survey import Survey
from minerd.harnesses.file import identity_of

# The machine is short of something. Passing over the file would give half an answer.
_EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class FoundFile(NamedTuple):
    path: str
    stamp: str
    size: int


def stamp_of(info: os.stat_result) -> str:
    return f"{info.st_dev}:{info.st_ino}:{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def unreadable(path: str, error: OSError, key: str = "") -> Listing:
    if error.errno in _EXHAUSTED:
        raise error
    return Listing(
        path, "unreadable", reason=f"it cannot be read: {error.strerror or error}", key=key
    )


def walk(root: str, survey: Survey | None = None) -> Iterator[FoundFile | Listing]:
    """A Listing stands for a path that could not be looked at. Unchanged files may be left out."""
    entered: set[str] = set()
    pending = [root]
    while pending:
        path = pending.pop()
        try:
            info = os.stat(path)
            if not path.isascii() and path != (name := os.fsencode(path).decode(errors="replace")):
                yield Listing(name, "unreadable", reason="its name is not UTF-8; rename it")
            elif stat.S_ISREG(info.st_mode):
                yield FoundFile(path, stamp_of(info), info.st_size)
            elif stat.S_ISDIR(info.st_mode) and identity_of(info) not in entered:
                entered.add(identity_of(info))
                names = sorted(os.listdir(path), reverse=True)
                if "CACHEDIR.TAG" in names and path != root:  # minerd's share cache has one.
                    continue
                names = survey.sift(path, names) if survey else names
                pending += (os.path.join(path, name) for name in names)
        except OSError as error:
            # What has vanished, and a link that leads nowhere, hold no history.
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                yield unreadable(path, error)
