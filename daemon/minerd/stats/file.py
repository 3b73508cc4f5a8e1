"""The statistics' SQLite file: making, checking, opening and replacing it. All of it blocks.

It is open only while in use and has a rollback journal, so no old bytes linger in a WAL, and a file
that the user deletes or moves aside is simply made again.
"""

import os
import secrets
import sqlite3
import stat
import struct
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from minerd.base import disk
from minerd.catalog.walk import stamp_of
from minerd.stats.migrations import current_format, migrate
from minerd_protocol.errors import StatsRefused, SystemFailure

_APPLICATION_ID = int.from_bytes(b"mnrd")
_HEADER = struct.Struct(">16s44xI4xI")  # The magic text, user_version and application_id.
_PATIENCE_SECONDS = 2  # With another program that has the file open.
_SIDE_FILES = ("-journal", "-wal", "-shm")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def empty_database(cleared: int = 0, cleared_names: Iterable[int] = ()) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.executescript(Path(__file__).with_name("schema.sql").read_text())
    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")
    with db:
        db.execute("INSERT INTO state VALUES (?, ?)", (new_epoch(), cleared))
        db.executemany("INSERT INTO cleared_names VALUES (?)", zip(cleared_names))
    migrate(db)
    return db


def new_epoch() -> str:
    return secrets.token_hex(8)


class StatsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._sound = ""  # The file's stamp when it was last known to be whole.

    @contextmanager
    def open(self, *, create: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction. Without `create`, a missing file reads as an empty one."""
        with self.lock:
            if not os.path.lexists(self.path):
                with closing(empty_database()) as empty:
                    if not create:
                        yield empty
                        return
                    self.replace(empty)
            unchanged = self._inspect() == self._sound
            try:
                with closing(sqlite3.connect(self.path, _PATIENCE_SECONDS)) as db:
                    if not unchanged and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                        raise self._refusal("is corrupt")
                    self._migrate(db)
                    with db:
                        yield db
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                    raise self._refusal("is corrupt") from None
                hint = "Check its permissions and the free space, and that no program has it open."
                raise SystemFailure(f"Cannot use {self.path}: {error}.", hint) from None
            self._sound = stamp_of(self.path.lstat())

    def replace(self, db: sqlite3.Connection) -> list[str]:
        """Returns the files of the old database that could not be removed."""
        with self.lock:
            left = []
            for side in self._side_files():
                try:
                    side.unlink(missing_ok=True)
                except OSError:
                    left.append(str(side))
            disk.make_folders(self.path.parent)
            disk.write(self.path, db.serialize())
            return left

    def _migrate(self, db: sqlite3.Connection) -> None:
        try:
            migrate(db)
        except Exception as exception:
            # A fault in a step must not be taken for damage, and have the user discard the store.
            cause = getattr(exception, "sqlite_errorname", type(exception).__name__)
            raise SystemFailure(
                f"Cannot bring {self.path} to format {current_format()} ({cause}).",
                "It was left untouched. Check the free space, and that no program has it open.",
            ) from None

    def _side_files(self) -> list[Path]:
        return [Path(f"{self.path}{suffix}") for suffix in _SIDE_FILES]

    def _inspect(self) -> str:
        """Refuses what SQLite might change merely by opening it. Returns the file's stamp."""
        info = self.path.lstat()
        if stat.S_ISLNK(info.st_mode) or any(side.is_symlink() for side in self._side_files()):
            raise self._refusal("is a link, or has one for its journal")
        if not stat.S_ISREG(info.st_mode):
            raise self._refusal("is not a regular file")
        if info.st_nlink > 1:
            raise self._refusal("has a hard link to it")
        with self.path.open("rb") as file:
            header = file.read(_HEADER.size).ljust(_HEADER.size)
        magic, version, application = _HEADER.unpack(header)
        if magic != b"SQLite format 3\0" or application != _APPLICATION_ID or not version:
            raise self._refusal("is corrupt, or not minerd's")
        if version > current_format():
            message = f"The statistics store {self.path} is from a newer minerd."
            raise StatsRefused(message, "Upgrade minerd. The store was left untouched.")
        return stamp_of(info)

    def _refusal(self, why: str) -> StatsRefused:
        return StatsRefused(
            f"The statistics store {self.path} {why}.",
            "It was left untouched. Move it aside, and minerd builds a new one from the history.",
        )
