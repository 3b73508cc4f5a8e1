"""Reads and writes the rows of whole cycles. All of it blocks."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence

import orjson

from minerd.stats.rows import Row, Rows
from minerd.stats.stored import SUM_COLUMNS, StoredCycle


def ids_by_name(db: sqlite3.Connection, names: Iterable[int]) -> dict[int, int]:
    asked = orjson.dumps(list(names)).decode()
    query = "SELECT name, cycle FROM json_each(?) JOIN names ON name = value"
    return dict(db.execute(query, [asked]))


def facts(db: sqlite3.Connection, id: int) -> bytes:
    return bytes(db.execute("SELECT json FROM facts WHERE cycle = ?", [id]).fetchone()[0])


def delete(db: sqlite3.Connection, ids: list[int]) -> None:
    """Their names stay."""
    for table in ("facts", "cycles", *SUM_COLUMNS) if ids else ():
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


def _insert(db: sqlite3.Connection, table: str, columns: Sequence[str], rows: list[Row]) -> None:
    """Each row has the cycle's id before these columns."""
    names, marks = ", ".join(columns), ", ?" * len(columns)
    db.executemany(f"INSERT INTO {table} (cycle, {names}) VALUES (?{marks})", rows)
