"""The index's SQLite file. Workers write it and the daemon reads it. All of it blocks.

A passage's id is its session's number, then its position there. Numbers rise with the day on which
a session began, so FTS5 can filter by session, and give the newest matches first, from ids alone.
The text is kept once, compressed in blocks.
"""

import importlib
import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson
from xxhash import xxh32_intdigest

from minerd.search.passages import Passage
from minerd.search.words import TOKENIZER, indexed
from minerd_protocol.errors import SearchOff, SystemFailure

_zstd = importlib.import_module(
    "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
)
_WITH_CHECKSUM = {_zstd.CompressionParameter.checksum_flag: 1}

POSITION_BITS = 26
_DAY_BITS = 14
_LAST_DAY = 1 << 22
_BLOCK_BITS = 5
_BLOCK = 1 << _BLOCK_BITS
_PATIENCE_SECONDS = 60  # With the other writers, each of which takes a fraction of a second.
_PAGES_MERGED_AT_ONCE = 500
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
)

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY, source TEXT UNIQUE, length INTEGER, passages INTEGER,
    written INTEGER
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, kind INTEGER, cycle INTEGER, cycle_start INTEGER, fingerprint INTEGER,
    wording INTEGER, imported INTEGER, length INTEGER
);
CREATE TABLE blocks (id INTEGER PRIMARY KEY, data BLOB);
CREATE VIRTUAL TABLE words USING fts5(text, parts, content='', tokenize='{TOKENIZER}');
CREATE TABLE state (removals INTEGER);
INSERT INTO state VALUES (0);
COMMIT;
"""


class Damaged(Exception):
    """The file is gone or cannot be trusted. A new one is built."""


def create(path: Path) -> None:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("CREATE VIRTUAL TABLE t USING fts5(text)")
        except sqlite3.OperationalError:
            raise SearchOff(
                f"Search needs FTS5, which this Python's SQLite {sqlite3.sqlite_version} lacks.",
                "Install minerd with another Python, such as one from `uv python install`.",
            ) from None
    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    with opened(path) as store:
        store.db.executescript(_SCHEMA)


@contextmanager
def opened(path: Path) -> Iterator["Store"]:
    """It never makes the file, so a worker cannot bring back an index that was deleted."""
    try:
        address = f"{path.as_uri()}?mode=rw"
        with closing(
            sqlite3.connect(address, _PATIENCE_SECONDS, isolation_level=None, uri=True)
        ) as db:
            db.executescript(
                "PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY"
            )
            yield Store(db)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in _DAMAGE or not path.exists():
            raise Damaged from None
        hint = "Check that folder's permissions and free space."
        raise SystemFailure(f"Cannot use the search index {path}: {error}.", hint) from None


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._indexed: dict[str, tuple[str, str]] = {}

    def prepare(self, passages: Iterable[Passage]) -> None:
        """Does ahead of a `put` what needs no lock, for which the other workers would wait."""
        self._indexed = {passage.text: indexed(passage.text) for passage in passages}

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def sessions(self) -> dict[str, tuple[int, int]]:
        """By source, each one's number and the bytes that it covers: -1 while it is written."""
        # To fetch them row by row takes several times as long.
        columns = ", ".join(f"json_group_array({name})" for name in ("source", "number", "length"))
        row = self.db.execute(f"SELECT {columns} FROM sessions").fetchone()
        sources, numbers, lengths = map(orjson.loads, row)
        return dict(zip(sources, zip(numbers, lengths, strict=True), strict=True))

    def stamp(self) -> tuple[int, int]:
        """It changes whenever a session is stored or removed."""
        return tuple(self.db.execute("SELECT count(*), max(written) FROM sessions").fetchone())

    def written(self, source: str) -> int:
        """When a session was last stored, in nanoseconds."""
        query = "SELECT written FROM sessions WHERE source = ?"
        return int(self.db.execute(query, (source,)).fetchone()[0])

    def count(self, source: str) -> int:
        """The passages that it has of a session. It is -1 for one that it does not know."""
        query = "SELECT passages FROM sessions WHERE source = ? AND length >= 0"
        return int((self.db.execute(query, (source,)).fetchone() or [-1])[0])

    def passage(self, id: int) -> Passage:
        try:
            return Passage(*self._block(id)[id % _BLOCK])
        except IndexError:
            raise Damaged from None

    def put(
        self, source: str, began: int, start: int, passages: Sequence[Passage], length: int
    ) -> None:
        """Stores a session's passages from position `start` on, and touches only what differs.

        Unless `length` is -1, they are its last.
        """
        query = "SELECT number, passages FROM sessions WHERE source = ?"
        number, had = self.db.execute(query, (source,)).fetchone() or (self._new_number(began), 0)
        if had < start:  # It was forgotten meanwhile. The next search has it read again.
            return
        first, end = number << POSITION_BITS, start + len(passages)
        count = max(had, end) if length < 0 else end
        for at in range(start - start % _BLOCK, end if length < 0 else max(had, end), _BLOCK):
            old = list(map(Passage._make, self._block(first + at))) if at < had else []
            new = old[: max(start - at, 0)]
            new += passages[max(at - start, 0) : at + _BLOCK - start]
            new += old[len(new) : max(count - at, 0)]
            self._replace(first + at, old, new)
        row = number, source, length, count, time.time_ns()
        self.db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)

    def remove(self, sources: Iterable[str]) -> None:
        for source in sources:
            self.put(source, 0, 0, [], 0)
            self.db.execute("DELETE FROM sessions WHERE source = ?", (source,))

    def _new_number(self, began: int) -> int:
        day = min(max(began // 86_400_000, 0), _LAST_DAY)
        query = "SELECT max(number) FROM sessions WHERE number >= ? AND number < ?"
        while True:
            first, end = day << _DAY_BITS, (day + 1) << _DAY_BITS
            (last,) = self.db.execute(query, (first, end)).fetchone()
            if last != end - 1:
                return first if last is None else int(last) + 1
            day += 1

    def _block(self, id: int) -> list[list[Any]]:
        row = self.db.execute("SELECT data FROM blocks WHERE id = ?", (id >> _BLOCK_BITS,))
        try:
            return list(orjson.loads(_zstd.decompress(row.fetchone()[0])))
        except (TypeError, ValueError, _zstd.ZstdError):
            raise Damaged from None

    def _replace(self, first: int, old: list[Passage], new: list[Passage]) -> None:
        if old == new:
            return
        db, block = self.db, first >> _BLOCK_BITS
        same = {at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a.text == b.text}

        def changed(passages: list[Passage]) -> list[tuple[int, str, str]]:
            return [
                (first + at, *(self._indexed.get(passage.text) or indexed(passage.text)))
                for at, passage in enumerate(passages)
                if at not in same
            ]

        if gone := changed(old):
            db.executemany(
                "INSERT INTO words (words, rowid, text, parts) VALUES ('delete', ?, ?, ?)", gone
            )
            db.execute("UPDATE state SET removals = removals + 1")
        db.executemany("INSERT INTO words (rowid, text, parts) VALUES (?, ?, ?)", changed(new))
        if old:
            db.execute("DELETE FROM passages WHERE id >= ? AND id < ?", (first, first + _BLOCK))
            db.execute("DELETE FROM blocks WHERE id = ?", (block,))
        if new:
            rows = [(id, *_facts(passage)) for id, passage in enumerate(new, first)]
            db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            data = _zstd.compress(orjson.dumps(list(map(tuple, new))), options=_WITH_CHECKSUM)
            db.execute("INSERT INTO blocks VALUES (?, ?)", (block, data))


def removals(path: Path) -> int:
    """FTS5 only marks words as removed. They stay in the file until it merges its segments."""
    with opened(path) as store:
        return int(store.db.execute("SELECT total(removals) FROM state").fetchone()[0])


def merge_some(path: Path, begun: bool) -> bool:
    """One short step of merging all segments. Returns whether there is more to do."""
    with opened(path) as store:
        pages = _PAGES_MERGED_AT_ONCE if begun else -_PAGES_MERGED_AT_ONCE
        store.db.execute("INSERT INTO words (words, rank) VALUES ('merge', ?)", (pages,))
        return store.db.total_changes > 1


def merged(path: Path, removals: int) -> None:
    """A merge that began after so many removals has ended."""
    with opened(path) as store:
        store.db.execute("UPDATE state SET removals = max(removals - ?, 0)", (removals,))
        store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _facts(passage: Passage) -> tuple[int, ...]:
    """What ranks and selects a passage without its text."""
    wording = xxh32_intdigest(passage.text.strip().encode()) >> 1
    place = passage.kind, passage.cycle, passage.cycle_start
    return *place, passage.fingerprint, wording, passage.imported, len(passage.text)
