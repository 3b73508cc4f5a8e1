"""One source's listings in SQLite. The file is a cache, rebuilt if anything is wrong with it."""

import marshal
import os
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from minerd.base import disk
from minerd.catalog.listing import Listing, ListingStatus
from minerd.catalog.survey import RECHECK, Survey
from minerd.harnesses.session import source_of
from minerd.harnesses.table import HARNESSES
from minerd_protocol import VERSION

# Raise it when a reader lists a session differently, or a resume state changes its meaning.
_REVISION = 17


class LastRead(NamedTuple):
    """The part of a listing that tells whether it is up to date."""

    path: str
    key: str
    status: ListingStatus
    harness: str
    stamp: str
    length: int
    epochs: bytes


_COLUMNS = [field.name for field in fields(Listing)]
# SQLite has no checksums, and one changed byte could drop a session from every answer. So each set
# of columns that is ever read has a seal: a checksum in a column of the set's name.
_SEALED: dict[str, Sequence[str]] = {
    "brief": _COLUMNS[: _COLUMNS.index("parent")],
    "pinnable": _COLUMNS[: _COLUMNS.index("stamp")],
    "last_read": LastRead._fields,
    "whole": _COLUMNS,
}
_SEALED_VALUES = [attrgetter(*columns) for columns in _SEALED.values()]
_ALL_VALUES = attrgetter(*_COLUMNS)
_UNREAD = "status IN ('unsupported', 'unusable', 'unreadable')"
_EMPTY = "status = 'empty'"


class _BrokenSeal(sqlite3.DatabaseError):
    pass


class Store:
    """It blocks. Use it from one thread at a time."""

    def __init__(self, path: Path, max_line_bytes: int) -> None:
        disk.make_folders(path.parent)
        # Anything that could change a listing also discards the old ones.
        harnesses = [harness.name for harness in HARNESSES]
        made_by = VERSION, _REVISION, _SEALED, harnesses, max_line_bytes
        version = zlib.crc32(repr(made_by).encode()) >> 1
        self._db = sqlite3.connect(path, check_same_thread=False)
        self.changed: set[str] = set()  # The paths whose listings were put or removed.
        try:
            self.is_new = self._db.execute("PRAGMA user_version").fetchone()[0] != version
            if self.is_new:
                self._db.executescript(
                    "BEGIN; DROP TABLE IF EXISTS listings; DROP TABLE IF EXISTS folders;"
                    "CREATE TABLE folders (path PRIMARY KEY, digest);"
                    f"CREATE TABLE listings ({_list([*_SEALED, *_COLUMNS])},"
                    " PRIMARY KEY (path, key));"
                    f"CREATE INDEX unread ON listings (path) WHERE {_UNREAD};"
                    f"CREATE INDEX empty ON listings (path) WHERE {_EMPTY};"
                    f"PRAGMA user_version = {version}; COMMIT;"
                )
        except sqlite3.Error:
            self._db.close()
            raise

    def survey(self, epochs: str) -> Survey:
        return Survey(self._folder_digests(), epochs)

    def save_survey(self, survey: Survey) -> None:
        gone = survey.earlier.keys() - survey.digests.keys()
        self._db.executemany("DELETE FROM folders WHERE path = ?", zip(gone))
        # Those that were written to since the survey began are marked RECHECK by now.
        self._note_folders(survey.digests.items() - self._folder_digests().items())

    def _folder_digests(self) -> dict[str, int]:
        """A damaged digest needs no seal, since it only makes its folder look changed."""
        digests = dict(self._db.execute("SELECT path, digest FROM folders"))
        if not all(isinstance(path, str) for path in digests):
            raise _BrokenSeal
        return digests

    def _note_folders(self, digests: Iterable[tuple[str, int]]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", digests)

    def _recheck(self, paths: Collection[str]) -> None:
        self.changed.update(paths)
        self._note_folders({(os.path.dirname(path), RECHECK) for path in paths})

    def files_read(self, folders: Iterable[str] | None) -> dict[str, LastRead]:
        """The files that lie directly in these folders, by path. None stands for all."""
        if folders is None:
            rows = self._select("last_read")
        else:
            below = "path > ?1 || '/' AND path < ?1 || '0'"  # "0" is the character after "/".
            rows = (
                row
                for folder in folders
                for row in self._select("last_read", f"{below} AND key = ''", folder.rstrip("/"))
                if os.path.dirname(row[0]) == folder
            )
        return {last.path: last for last in map(LastRead._make, rows) if not last.key}

    def sessions_read(self, database: str) -> dict[str, LastRead]:
        """The database's sessions, by key."""
        rows = self._select("last_read", "path = ?", database)
        return {last.key: last for last in map(LastRead._make, rows) if last.key}

    def get(self, path: str, key: str) -> Listing | None:
        """None if it is damaged, which costs only the reading of that session."""
        try:
            row = next(self._select("whole", "path = ? AND key = ?", path, key), None)
        except _BrokenSeal:
            return None
        return Listing(*row) if row else None

    def all(self, *, fingerprints: bool) -> list[Listing]:
        rows = self._select("pinnable" if fingerprints else "brief")
        listings = [item for row in rows if (item := Listing(*row)).status != "database"]
        # SQLite would jump about the file to sort them.
        return sorted(listings, key=attrgetter("path"))

    def at(self, path: str) -> list[Listing]:
        """Without fingerprints."""
        listings = (Listing(*row) for row in self._select("brief", "path = ?", path))
        return [item for item in listings if item.status != "database"]

    def count_unread(self) -> int:
        return sum(1 for _ in self._select("last_read", _UNREAD))

    def empty_files(self) -> list[str]:
        return [row[0] for row in self._select("last_read", _EMPTY)]

    def _select(self, seal: str, where: str = "1", *values: str) -> Iterator[tuple[Any, ...]]:
        query = f"SELECT {_list([seal, *_SEALED[seal]])} FROM listings WHERE {where}"
        for stored in self._db.execute(query, values):
            if _seal(row := stored[1:]) != stored[0]:
                raise _BrokenSeal
            yield row

    def put(self, listings: Collection[Listing]) -> None:
        self._recheck([listing.path for listing in listings])
        marks = ", ".join("?" * (len(_SEALED) + len(_COLUMNS)))
        self._db.executemany(
            f"INSERT OR REPLACE INTO listings VALUES ({marks})",
            (
                (*[_seal(of(item)) for of in _SEALED_VALUES], *_ALL_VALUES(item))
                for item in listings
            ),
        )

    def remove(self, paths: Collection[str]) -> None:
        """A database takes its sessions with it."""
        self._recheck(paths)
        self._db.executemany("DELETE FROM listings WHERE path = ?", zip(paths))

    def remove_sessions(self, database: str, keys: Iterable[str]) -> None:
        self.changed.add(database)
        rows = ((database, key) for key in keys)
        self._db.executemany("DELETE FROM listings WHERE path = ? AND key = ?", rows)

    def forget(self, source: str) -> None:
        """The next inventory reads that session from its start."""
        self.remove([source])
        for row in list(self._select("last_read", "status = 'database'")):
            database = LastRead._make(row)
            keys = self.sessions_read(database.path)
            if found := [key for key in keys if source_of(database.path, key) == source]:
                self.remove_sessions(database.path, found)
                self.put([Listing(database.path, "database", harness=database.harness)])

    def close(self) -> None:
        """Keeps what was put, so an inventory that is cut short is not wasted."""
        try:
            self._db.commit()
        finally:
            self._db.close()


def _list(columns: Iterable[str]) -> str:
    return ", ".join(f"[{name}]" for name in columns)


def _seal(row: tuple[Any, ...]) -> int:
    return zlib.crc32(marshal.dumps(row, 2))  # Later versions depend on object identity.
