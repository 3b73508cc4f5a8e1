"""Reads and writes the user's files, which keep their mode, owner and links. All of it blocks."""

import errno
import os
import shutil
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from minerd.base import disk
from minerd_protocol._wording.formats import format_size
from minerd_protocol.errors import ChangeRefused, StaleChange

_MOST_BYTES = 2_000_000


@dataclass(frozen=True)
class Edit:
    path: Path  # No folder above it is a link.
    before: bytes | None  # None where there is no file.
    after: bytes | None
    is_link: bool = False  # The bytes are then the link's target.

    def reversed(self) -> "Edit":
        return replace(self, before=self.after, after=self.before)


def read(path: Path, *, is_link: bool = False) -> bytes | None:
    """None if nothing is there."""
    try:
        facts = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if is_link and stat.S_ISLNK(facts.st_mode):
        return os.readlink(bytes(path))
    if is_link or not stat.S_ISREG(facts.st_mode):
        kind = "link" if is_link else "plain file"
        raise ChangeRefused(f"{path} is in the way: it is not a {kind}.", "Move it, and try again.")
    if facts.st_size > _MOST_BYTES:
        message = f"{path} is over {format_size(_MOST_BYTES)}, too large for instructions."
        raise ChangeRefused(message, "Shorten it, or choose another file.")
    return path.read_bytes()


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How far the two start alike."""
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def missing_folders(edits: Iterable[Edit]) -> list[Path]:
    """The deepest first."""
    folders = {folder for edit in edits for folder in edit.path.parents if not folder.exists()}
    return sorted(folders, reverse=True)


def remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def write_all(edits: Sequence[Edit]) -> None:
    """Makes every edit or none. It may be called again after a crash at any point."""
    try:
        for edit in edits:
            if not _write(edit):
                message = (
                    f"{edit.path} has changed since the diff was made, so nothing was written."
                )
                raise StaleChange(message, "Try again, to see the diff as it is now.")
    except Exception:
        for edit in reversed(edits):
            with suppress(OSError, ChangeRefused):
                _write(edit.reversed())
        raise


def _write(edit: Edit) -> bool:
    """False if the file is neither as it was nor as it is to be."""
    path = edit.path
    temporary = path.with_name(f".{path.name}.minerd{disk.TEMPORARY_SUFFIX}")
    if os.path.realpath(path.parent) != str(path.parent):
        return False
    if os.path.lexists(temporary):
        temporary.unlink()
    if (now := read(path, is_link=edit.is_link)) == edit.after:
        return True
    if now != edit.before and not _is_torn(now, edit):
        return False
    if edit.after is None:
        path.unlink()
    elif edit.is_link:
        _make_folders(path.parent)
        os.symlink(edit.after, bytes(path))
    elif now is not None and not _can_be_replaced(path):
        _overwrite(path, edit.after)
    else:
        _make_folders(path.parent)
        _replace(path, temporary, edit.after, is_new=now is None)
    disk.flush(path.parent)
    return True


def _can_be_replaced(path: Path) -> bool:
    """A new file in its place would have neither its other names nor its owner."""
    facts = path.stat()
    is_own = facts.st_uid == os.geteuid() and facts.st_gid in (os.getegid(), *os.getgroups())
    return facts.st_nlink == 1 and is_own and os.access(path.parent, os.W_OK)


def _replace(path: Path, temporary: Path, data: bytes, *, is_new: bool) -> None:
    try:
        with temporary.open("xb") as file:
            if is_new:
                # The daemon's own umask is for its private files.
                os.fchmod(file.fileno(), _folder_mode(path.parent) & 0o666)
            else:
                os.fchown(file.fileno(), -1, path.stat().st_gid)
                shutil.copystat(path, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.rename(temporary, path)
    except OSError as error:
        temporary.unlink(missing_ok=True)
        if error.errno == errno.EBUSY:  # A container has the file itself mounted.
            return _overwrite(path, data)
        error.filename = str(path)
        raise


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _is_torn(now: bytes | None, edit: Edit) -> bool:
    """An overwrite that was cut short leaves the start of one version on the rest of the other."""
    if now is None or edit.before is None or edit.after is None or _can_be_replaced(edit.path):
        return False
    for old, new in ((edit.before, edit.after), (edit.after, edit.before)):
        written = shared_length(now, new)
        if now[written:] == old[written:] and len(now) >= min(len(old), len(new)):
            return True
    return False


def _make_folders(folder: Path) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent)
        folder.mkdir()
        folder.chmod(_folder_mode(folder.parent) | folder.stat().st_mode & stat.S_ISGID)
        disk.flush(folder.parent)


def _folder_mode(folder: Path) -> int:
    """What is new is as open as its folder, but never for everyone to write."""
    return folder.stat().st_mode & 0o775
