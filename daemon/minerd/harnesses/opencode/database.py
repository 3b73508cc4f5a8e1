"""OpenCode's live database. It is opened read-only, and only the tables of history are asked.

Each statement is a short read of its own, so that no lock is held while a session is parsed.
"""

import errno
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import orjson

from minerd.harnesses.digest import ChainedDigest
from minerd.harnesses.entry import Entry
from minerd.harnesses.formats import DatabaseSession
from minerd.harnesses.opencode.reader import OpenCodeReader, header_of
from minerd.harnesses.opencode.tables import Tables
from minerd.harnesses.records import Parsed
from minerd.harnesses.session import SessionDeleted, Snapshot, Unusable

_SCHEMA_BYTES = 1 << 20
_PASSING = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PROTOCOL,
)
_DENIED = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


class Database:
    def recognises(self, path: str, top: bytes) -> bool:
        if not top.startswith(b"SQLite format 3\0"):
            return False
        # The tables of a new one are still in its log.
        if re.search(r"/opencode[^/]*\.db$", path):
            return True
        with open(path, "rb") as file:
            return b"CREATE TABLE `session_message`" in file.read(_SCHEMA_BYTES)

    def stamp(self, path: str) -> str:
        stamps = [_stamp_of(path)]
        with suppress(FileNotFoundError):
            stamps.append(_stamp_of(f"{path}-wal"))
        return " ".join(stamps)

    def sessions(self, path: str) -> list[DatabaseSession]:
        with _opened(path) as tables:
            return tables.sessions()

    def keys(self, path: str) -> set[str]:
        with _opened(path) as tables:
            return tables.keys()

    @contextmanager
    def open(
        self, path: str, key: str, max_record_bytes: int, until: Snapshot | None
    ) -> Iterator["_Session"]:
        with _opened(path) as tables:
            if not (info := tables.info(key)):
                raise SessionDeleted(errno.ENOENT, os.strerror(errno.ENOENT), path)
            messages = tables.messages(key, max_record_bytes, int(until.end) if until else None)
            yield _Session(f"{os.path.realpath(path)}#{key}", info, messages)

    def export(self, path: str, key: str, max_record_bytes: int) -> Iterator[bytes]:
        """Message N stands on line N, so that a quote's line holds for the copy too."""
        with _opened(path) as tables:
            if not (info := tables.info(key)):
                raise SessionDeleted(errno.ENOENT, os.strerror(errno.ENOENT), path)
            yield b'{"info":%s,"messages":[' % orjson.dumps(info)
            for number, message in enumerate(tables.messages(key, max_record_bytes, None)):
                yield b",\n" * bool(number) + orjson.dumps(message)
            yield b"]}\n"


def _stamp_of(path: str) -> str:
    info = os.stat(path)
    return f"{info.st_ino}:{info.st_size}:{info.st_mtime_ns}"


@contextmanager
def _opened(path: str) -> Iterator[Tables]:
    # With no log beside it nobody has it open, and SQLite would leave a log and an index there.
    is_at_rest = not any(os.path.exists(f"{path}-{log}") for log in ("wal", "journal"))
    before, address = _stamp_of(path), Path(path).absolute().as_uri()
    failure: Exception | None = None
    try:
        with closing(
            sqlite3.connect(f"{address}?mode=ro&immutable={is_at_rest:d}", uri=True)
        ) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            yield Tables(db)
    except (sqlite3.Error, UnicodeDecodeError) as error:  # An error can quote a torn schema.
        failure = error
    code = getattr(failure, "sqlite_errorcode", 0) & 0xFF
    if code in _PASSING or (is_at_rest and _stamp_of(path) != before):
        raise OSError(errno.EAGAIN, "OpenCode was writing to it", path)
    if code in _DENIED:
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), path)
    if failure:
        raise Unusable("it is damaged, or its tables are not those of OpenCode 1.2 or later")


class _Session:
    """OpenCode goes on rewriting a row's diffs and times, so the digest is of the entries."""

    def __init__(self, identity: str, info: object, messages: Iterator[Parsed]) -> None:
        self.identity, self.header = identity, header_of(info)
        self._messages, self._reader = messages, OpenCodeReader(self.header)
        self._digest, self._lines = ChainedDigest(), 0

    def entries(self, *, fingerprints: bool = False) -> Iterator[Entry]:
        for entry in self._reader.entries(enumerate(self._messages, 1), fingerprints):
            said = entry.text, entry.thinking, [call.arguments for call in entry.calls]
            self._digest.update(f"{entry.kind} {entry.time} {entry.outcome} {said}".encode())
            self._lines = entry.line
            yield entry

    def abandoned(self) -> list[tuple[int, int]]:
        return []

    def snapshot(self) -> Snapshot:
        digest = self._digest
        return Snapshot(self.identity, digest.length, digest.hexdigest(), str(self._lines))

    def resume_state(self) -> None:
        return None

    def resume(self, state: object) -> bool:
        return False
