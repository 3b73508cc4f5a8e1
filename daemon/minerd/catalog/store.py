"""One source's listings in SQLite. The file is a cache, rebuilt if anything is wrong with it."""

import marshal
import os
import sqlite3
import zlib
from collections.abc import Collection, Iterable
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any

from minerd.base import disk
from minerd.catalog.listing import Listing
from minerd.catalog.survey import UNSETTLED, Survey
from minerd_protocol import VERSION

# Raise it when a reader lists a file differently, or a bookmark changes shape.
_REVISION = 6
_COLUMNS = [field.name for field in fields(Listing)]
_UNREAD = "status IN ('unsupported', 'unusable', 'unreadable')"
_BRIEF = _COLUMNS.index("parent")


class Store:
    """Blocks. Use it from one thread at a time."""

    def __init__(self, path: Path, max_line_bytes: int) -> None:
        disk.make_folders(path.parent)
        # Anything that could change a listing also discards the old ones.
        version = zlib.crc32(repr((VERSION, _REVISION, _COLUMNS, max_line_bytes)).encode()) >> 1
        self._db = sqlite3.connect(path, check_same_thread=False)
        try:
            if self._db.execute("PRAGMA user_version").fetchone()[0] != version:
                self._db.executescript(
                    "BEGIN; DROP TABLE IF EXISTS listings; DROP TABLE IF EXISTS folders;"
                    "CREATE TABLE folders (path PRIMARY KEY, digest);"
                    f"CREATE TABLE listings (seal, {', '.join(_COLUMNS)}, PRIMARY KEY (path));"
                    f"CREATE INDEX unread ON listings (path) WHERE {_UNREAD};"
                    f"PRAGMA user_version = {version}; COMMIT;"
                )
        except sqlite3.Error:
            self._db.close()
            raise

    def survey(self, epoch: str | None) -> Survey:
        return Survey(dict(self._db.execute("SELECT path, digest FROM folders")), epoch)

    def settle(self, survey: Survey) -> None:
        gone = survey.earlier.keys() - survey.digests.keys()
        self._db.executemany("DELETE FROM folders WHERE path = ?", zip(gone))
        # Those that were written to since the survey began are unsettled by now.
        now = dict(self._db.execute("SELECT path, digest FROM folders"))
        self._note_folders(survey.digests.items() - now.items())

    def _note_folders(self, digests: Iterable[tuple[str, int]]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", digests)

    def _unsettle(self, paths: Iterable[str]) -> None:
        self._note_folders({(os.path.dirname(path), UNSETTLED) for path in paths})

    def stamps(
        self, epoch: str | None, folders: Iterable[str] | None
    ) -> dict[str, tuple[str, int]]:
        """Each file's stamp and the length that was read; neither if this tap has not seen it."""
        query = "SELECT path, stamp, length, tapped FROM listings"
        # "0" is the character after "/".
        below = f"{query} WHERE path > ?1 || '/' AND path < ?1 || '0'"
        rows = (
            self._db.execute(query)
            if folders is None
            else (
                row
                for folder in folders
                for row in self._db.execute(below, [folder.rstrip("/")])
                if os.path.dirname(row[0]) == folder
            )
        )
        return {
            path: (stamp, length) if epoch in (None, tapped) else ("", 0)
            for path, stamp, length, tapped in rows
        }

    def get(self, path: str) -> Listing:
        return Listing(
            *self._db.execute("SELECT * FROM listings WHERE path = ?", [path]).fetchone()[1:]
        )

    def all(self, *, fingerprints: bool) -> list[Listing]:
        columns = _COLUMNS[: _COLUMNS.index("stamp" if fingerprints else "parent")]
        # Sorted here, since SQLite would jump about the file to do it.
        rows = self._db.execute(f"SELECT seal, {', '.join(columns)} FROM listings")
        return sorted(map(_unsealed, rows), key=attrgetter("path"))

    def count_unread(self) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM listings WHERE {_UNREAD}").fetchone()[0])

    def put(self, listings: Collection[Listing]) -> None:
        self._unsettle(listing.path for listing in listings)
        self._db.executemany(
            f"INSERT OR REPLACE INTO listings VALUES (?, {', '.join('?' * len(_COLUMNS))})",
            ((_seal(row), *row) for row in map(attrgetter(*_COLUMNS), listings)),
        )

    def remove(self, paths: Collection[str]) -> None:
        self._unsettle(paths)
        self._db.executemany("DELETE FROM listings WHERE path = ?", ([path] for path in paths))

    def close(self) -> None:
        """Keeps what was put, so an inventory that is cut short is not wasted."""
        try:
            self._db.commit()
        finally:
            self._db.close()


def _seal(row: tuple[Any, ...]) -> int:
    """SQLite has no checksums, and one changed byte could drop a session from every answer."""
    return zlib.crc32(marshal.dumps(row[:_BRIEF], 2))  # Later versions depend on object identity.


def _unsealed(stored: tuple[Any, ...]) -> Listing:
    if _seal(row := stored[1:]) != stored[0]:
        raise sqlite3.DatabaseError("a listing has changed")
    return Listing(*row)
