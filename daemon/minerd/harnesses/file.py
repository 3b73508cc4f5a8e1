"""Opens a file read-only, tells its format by its content, and gives the session in it."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

from minerd.harnesses import copies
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


class _IsEmpty(NotASession):
    pass


def identity_of(info: os.stat_result) -> str:
    return f"{info.st_dev}:{info.st_ino}"


@contextmanager
def open_session(
    path: str, max_line_bytes: int, *, key: str = "", until: Snapshot | None = None
) -> Iterator[Session]:
    """`key` names a session in a database. With `until`, what was added since is left out.
    A session that is gone is read from the archive, if that has it.

    Raises NotASession, Unusable, SessionDeleted or another OSError.
    """
    with ExitStack() as stack:
        try:
            # What was pinned in the archive is read there, even if the original has come back.
            if until and copies.is_copy_identity(until.identity):
                raise SessionDeleted(errno.ENOENT, os.strerror(errno.ENOENT), path)
            session = stack.enter_context(open_original(path, max_line_bytes, key=key, until=until))
        except (SessionDeleted, _IsEmpty) as missing:
            if key:
                raise
            try:
                session = stack.enter_context(open_archived(path, max_line_bytes, until=until))
            except SessionDeleted:
                raise missing from None
        yield session


@contextmanager
def open_original(
    path: str, max_line_bytes: int, *, key: str = "", until: Snapshot | None = None
) -> Iterator[Session]:
    """The same, but it never turns to the archive."""
    if any(format.is_side_file(path) for format in known_formats().lines):
        raise IsSideFile
    with open_content(path, max_line_bytes, key=key, until=until) as session:
        yield session


@contextmanager
def open_archived(
    path: str, max_line_bytes: int, *, until: Snapshot | None = None, copy: str = ""
) -> Iterator[Session]:
    """Opens the copy as if it lay at `path`. `copy` names another than the current one."""
    with open_copy(copy or copies.copy_of(path)) as (label, content):
        if until and until.length > label["bytes"]:  # Its end was deleted before it was copied.
            raise SessionDeleted(errno.ENOENT, os.strerror(errno.ENOENT), path)
        # The digest tells whether these are the bytes that were pinned.
        identity = until.identity if until else copies.copy_identity(path, label)
        top = content.read(_MAGIC_BYTES)
        content.seek(0)
        # Only a read that asks for more than there is has the checksum checked.
        size, end = (until.length, until.length) if until else (label["bytes"] + 1, sys.maxsize)
        yield _document(path, content, top, identity, max_line_bytes, size) or LineSession(
            path, content, identity, max_line_bytes, end, can_grow=False
        )


@contextmanager
def open_copy(copy: str) -> Iterator[tuple[copies.Label, BinaryIO]]:
    """A file of the archive, with its content unpacked. Raises Unusable or an OSError."""
    with open_regular(copy) as file:
        if not copies.is_whole(file, label := copies.read_label(file)):
            raise Unusable(copies.DAMAGED)
        file.seek(0)
        yield label, io.BufferedReader(Decompressed(file, copies.DAMAGED), _BUFFER_BYTES)


@contextmanager
def open_content(
    path: str, max_line_bytes: int, *, key: str = "", until: Snapshot | None = None
) -> Iterator[Session]:
    """As `open_original`, but it also takes a side file for the session that it may hold."""
    databases = known_formats().databases
    with open_regular(path) as file:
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


def present(paths: Sequence[str]) -> Iterator[str]:
    """Those on disk or in the archive. `access` tells far sooner than a failed `open`."""
    archive = copies.copies_folder()
    has_copies = os.access(archive, os.F_OK)
    for path in paths:
        if os.access(path, os.F_OK) or (
            has_copies and os.access(copies.copy_of(path, archive), os.F_OK)
        ):
            yield path


def header_of(path: str) -> Header | None:
    """None unless the path leads, or led before it was archived, to a session in JSON lines."""
    try:
        try:
            with open_regular(path) as file:
                return identify(path, file)[1]
        except SessionDeleted:
            with open_copy(copies.copy_of(path)) as (_, content):
                return identify(path, content)[1]
    except (OSError, NotASession, Unusable):
        return None


def _only_session(
    path: str, file: BinaryIO, top: bytes, max_line_bytes: int, until: Snapshot | None
) -> Session:
    if not top:
        raise _IsEmpty
    if top.startswith(copies.LABEL_MAGIC):  # A source may hold the archive itself.
        raise NotASession
    info = os.fstat(file.fileno())
    identity, end = identity_of(info), until.length if until else info.st_size
    if document := _document(path, file, top, identity, max_line_bytes, end):
        return document
    if not top.startswith(ZSTD_MAGIC):
        return LineSession(path, file, identity, max_line_bytes, end, can_grow=True)
    if ".jsonl" not in os.path.basename(path):  # Unpacking any archive would cost too much.
        raise NotASession
    unpacked = io.BufferedReader(Decompressed(file), _BUFFER_BYTES)
    end = until.length if until else sys.maxsize
    return LineSession(path, unpacked, identity, max_line_bytes, end, can_grow=False)


def _document(
    path: str, file: BinaryIO, top: bytes, identity: str, max_line_bytes: int, end: int
) -> Session | None:
    for format in known_formats().documents:
        is_one = format.recognises(top, file)
        file.seek(0)
        if is_one:
            if end > max_line_bytes:  # It is read whole, like a line.
                limit = f"max_session_line_bytes ({max_line_bytes})"
                raise Unusable(f"the {format.noun} is over {limit}")
            return DocumentSession(path, file.read(end), identity, format)
    return None


@contextmanager
def open_regular(path: str) -> Iterator[BinaryIO]:
    with open(path, "rb", _BUFFER_BYTES, opener=_open_at_once) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise NotASession
        yield file


def _open_at_once(path: str, flags: int) -> int:
    try:
        return os.open(path, flags | os.O_NONBLOCK)  # Or a FIFO would wait for a writer.
    except (FileNotFoundError, NotADirectoryError) as error:
        raise SessionDeleted(error.errno, error.strerror, path) from None
