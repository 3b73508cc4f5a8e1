"""Opens a file read-only, tells its format by its content, and gives the session in it."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from minerd.harnesses.compressed import ZSTD_MAGIC, Decompressed
from minerd.harnesses.document_session import DocumentSession
from minerd.harnesses.entry import Header
from minerd.harnesses.known_formats import known_formats
from minerd.harnesses.line_session import LineSession, identify
from minerd.harnesses.session import NotASession, Session, SessionDeleted, Snapshot, Unusable

_MAGIC_BYTES = 64
_BUFFER_BYTES = 256 * 1024


class IsDatabase(NotASession):
    """The file holds many sessions, and no key said which one to open."""

    def __init__(self, harness: str) -> None:
        self.harness = harness


class IsSideFile(NotASession):
    """A harness keeps the file for one of its sessions."""


def identity_of(info: os.stat_result) -> str:
    return f"{info.st_dev}:{info.st_ino}"


@contextmanager
def open_session(
    path: str, max_line_bytes: int, *, key: str = "", until: Snapshot | None = None
) -> Iterator[Session]:
    """`key` names a session in a database. With `until`, what was added since is left out.

    Raises NotASession, Unusable, SessionDeleted or another OSError.
    """
    if any(format.is_side_file(path) for format in known_formats().lines):
        raise IsSideFile
    with open_content(path, max_line_bytes, key=key, until=until) as session:
        yield session


@contextmanager
def open_content(
    path: str, max_line_bytes: int, *, key: str = "", until: Snapshot | None = None
) -> Iterator[Session]:
    """The same, but it also takes a side file for the session that it may hold."""
    databases = known_formats().databases
    with _open_regular(path) as file:
        top = os.pread(file.fileno(), _MAGIC_BYTES, 0)
        harness = next((name for name in databases if databases[name].recognises(path, top)), None)
        if harness is None:
            if key:
                raise NotASession
            yield _only_session(path, file, top, max_line_bytes, until)
            return
    if not key:
        raise IsDatabase(harness)
    # The file is closed by now: closing it later would drop the locks that SQLite takes on it.
    with databases[harness].open(path, key, max_line_bytes, until) as session:
        yield session


def header_of(path: str) -> Header | None:
    """None unless the path leads to a session in plain JSON lines."""
    try:
        with _open_regular(path) as file:
            return identify(path, file)[1]
    except (OSError, NotASession, Unusable):
        return None


def _only_session(
    path: str, file: BinaryIO, top: bytes, max_line_bytes: int, until: Snapshot | None
) -> Session:
    info = os.fstat(file.fileno())
    identity, end = identity_of(info), until.length if until else info.st_size
    for format in known_formats().documents:
        if format.recognises(top, file):
            if end > max_line_bytes:  # It is read whole, like a line.
                limit = f"max_session_line_bytes ({max_line_bytes})"
                raise Unusable(f"the {format.noun} is over {limit}")
            return DocumentSession(path, file.read(end), identity, format)
    if not top.startswith(ZSTD_MAGIC):
        return LineSession(path, file, identity, max_line_bytes, end, can_grow=True)
    if ".jsonl" not in os.path.basename(path):  # Unpacking any archive would cost too much.
        raise NotASession
    unpacked = io.BufferedReader(Decompressed(file), _BUFFER_BYTES)
    end = until.length if until else sys.maxsize
    return LineSession(path, unpacked, identity, max_line_bytes, end, can_grow=False)


@contextmanager
def _open_regular(path: str) -> Iterator[BinaryIO]:
    with open(path, "rb", _BUFFER_BYTES, opener=_open_at_once) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise NotASession
        yield file


def _open_at_once(path: str, flags: int) -> int:
    try:
        return os.open(path, flags | os.O_NONBLOCK)  # Or a FIFO would wait for a writer.
    except FileNotFoundError as error:
        raise SessionDeleted(error.errno, error.strerror, path) from None
