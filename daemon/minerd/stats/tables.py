"""Reads and writes the rows of whole cycles. All of it blocks."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import attrgetter

import orjson

from minerd.stats.rows import Row, Rows
from minerd.stats.stored import ASSESSED_COLUMNS, SUM_COLUMNS, StoredCycle


def ids_by_name(db: sqlite3.Connection, names: Iterable[int]) -> dict[int, int]:
    asked = orjson.dumps(list(names)).decode()
    query = "SELECT name, cycle FROM json_each(?) JOIN names ON name = value"
    return dict(db.execute(query, [asked]))


def facts(db: sqlite3.Connection, id: int) -> bytes:
    return bytes(db.execute("SELECT json FROM facts WHERE cycle = ?", [id]).fetchone()[0])


def delete(db: sqlite3.Connection, ids: list[int]) -> None:
    """Their names stay."""
    stale = "DELETE FROM derived WHERE family = (SELECT family FROM cycles WHERE cycle = ?)"
    db.executemany(stale, zip(ids))
    for table in ("facts", "cycles", *SUM_COLUMNS, *ASSESSED_COLUMNS) if ids else ():
        db.executemany(f"DELETE FROM {table} WHERE cycle = ?", zip(ids))


def forget_names(db: sqlite3.Connection, ids: list[int]) -> None:
    if ids:
        query = "DELETE FROM names WHERE cycle IN (SELECT value FROM json_each(?))"
        db.execute(query, [orjson.dumps(ids).decode()])


def insert(db: sqlite3.Connection, cycles: Mapping[int, Rows]) -> None:
    _insert(db, "facts", ["json"], [(id, rows.facts) for id, rows in cycles.items()])
    _insert(db, "cycles", StoredCycle._fields, [(id, *rows.cycles) for id, rows in cycles.items()])
    for table, columns in SUM_COLUMNS.items():
        sums = [(id, *row) for id, rows in cycles.items() for row in getattr(rows, table)]
        _insert(db, table, columns, sums)
    families = {rows.cycles.family for rows in cycles.values()}
    db.executemany("DELETE FROM derived WHERE family = ?", zip(families))


def rewrite(
    db: sqlite3.Connection,
    table: str,
    ids: Collection[int],
    rows_of: Callable[[int], Iterable[object]],
) -> None:
    """Gives each of these cycles its rows of the table, in place of the ones that it had."""
    columns = (SUM_COLUMNS | ASSESSED_COLUMNS)[table]
    values = attrgetter(*columns)
    db.executemany(f"DELETE FROM {table} WHERE cycle = ?", zip(ids))
    _insert(db, table, columns, ((id, *values(row)) for id in ids for row in rows_of(id)))


def _insert(
    db: sqlite3.Connection, table: str, columns: Sequence[str], rows: Iterable[Row]
) -> None:
    """Each row has the cycle's id before these columns."""
    names, marks = ", ".join(columns), ", ?" * len(columns)
    db.executemany(f"INSERT INTO {table} (cycle, {names}) VALUES (?{marks})", rows)
