"""Private, atomic, flushed writes. All of it blocks, so the event loop calls it in threads."""

import errno
import fcntl
import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson

from minerd.base import linux
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import SystemFailure

TEMPORARY_SUFFIX = ".tmp"
_FLUSHES_AT_ONCE = 16

_REMEDIES = {
    errno.ENOSPC: "Free some disk space, or choose another place.",
    errno.EDQUOT: "Free some of your disk quota, or choose another place.",
    errno.EROFS: "Choose a place that can be written to.",
    errno.ELOOP: "A link on that path leads back to itself. Mend it, or choose another place.",
    errno.ENAMETOOLONG: "Choose a shorter path.",
    errno.EMFILE: "Raise the limit on open files (`ulimit -n`), then `miner daemon restart`.",
    errno.ENOMEM: remedy("Free some memory, or use fewer {}.", option("workers")),
    errno.EAGAIN: remedy("End some processes, or use fewer {}.", option("workers")),
}


def failure(error: OSError) -> SystemFailure:
    cause = error.strerror or type(error).__name__
    where = f": {error.filename}" if isinstance(error.filename, str | Path) else ""
    hint = _REMEDIES.get(error.errno or 0, "Check that path and its permissions, then try again.")
    return SystemFailure(f"{cause}{where}", hint, errno=errno.errorcode.get(error.errno or 0))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def as_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def make_folders(path: Path) -> None:
    """Unlike `mkdir(parents=True)`, make the parents private too, and flush their entries."""
    if not path.is_dir():
        make_folders(path.parent)
        try:
            path.mkdir(0o700, exist_ok=True)
        except FileExistsError:
            raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path)) from None
        flush(path.parent)


def write_staged(path: Path, data: bytes | Iterable[bytes]) -> str:
    """Write without flushing, into a folder that is flushed as a whole. Returns the digest."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW
    written = hashlib.sha256()
    try:
        with open(os.open(path, flags, 0o600), "wb") as file:
            for piece in [data] if isinstance(data, bytes) else data:
                file.write(piece)
                written.update(piece)
    except OSError as error:
        error.filename = str(path)
        raise
    return written.hexdigest()


def write(path: Path, data: bytes | Iterable[bytes]) -> str:
    """Replace the file, or leave it as it was. Returns the digest."""
    temporary = path.with_name(f".{path.name}{TEMPORARY_SUFFIX}")
    with _sole_writer(temporary):
        try:
            written = write_staged(temporary, data)
            flush(temporary)
            os.rename(temporary, path)
        except OSError:
            temporary.unlink(missing_ok=True)
            raise
    flush(path.parent)
    return written


@contextmanager
def _sole_writer(temporary: Path) -> Iterator[None]:
    """Writers of one file take turns. With a name for each, crashes would pile up leftovers."""
    while True:
        try:
            descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        except OSError:
            if temporary.is_symlink():
                temporary.unlink()
            raise
        try:
            with suppress(OSError):  # Some file systems have no locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            # The writer whose turn it was has renamed or removed the file that was opened.
            if _still_names(temporary, descriptor):
                yield
                return
        finally:
            os.close(descriptor)


def _still_names(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.lstat())
    except FileNotFoundError:
        return False


def rename(source: Path, target: Path) -> None:
    os.rename(source, target)
    flush(target.parent)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        os.close(descriptor)


def flush_all(paths: Sequence[Path]) -> None:
    """A file system serves flushes that wait at the same time with one write of its journal."""
    from concurrent.futures import ThreadPoolExecutor  # Few workers need it.

    shares = (paths[first::_FLUSHES_AT_ONCE] for first in range(min(len(paths), _FLUSHES_AT_ONCE)))
    with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as threads:
        list(threads.map(lambda share: list(map(flush, share)), shares))


def flush_tree(folder: Path) -> None:
    """For thousands of files, one syncfs takes a tenth of the time of an fsync for each."""
    if linux.AVAILABLE:
        linux.flush_file_system(str(folder))
    else:
        flush_all([*folder.rglob("*"), folder])
