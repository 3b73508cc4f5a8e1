"""Brings a statistics store from the format that it has to the current one."""

import sqlite3
from collections.abc import Callable


def _add_recount(db: sqlite3.Connection) -> None:
    """The first readers miscounted some histories. `recount.py` says how they are corrected."""
    # `found` is the facts that today's readers have found in copies of the cycle, if any.
    db.execute("CREATE TABLE recount (cycle INTEGER PRIMARY KEY, session INTEGER, found BLOB)")
    db.execute("CREATE INDEX recount_sessions ON recount (session)")
    _recount_all(db)


def _recount_all(db: sqlite3.Connection) -> None:
    """A step for every release whose readers count otherwise."""
    db.execute("INSERT OR REPLACE INTO recount SELECT cycle, session, NULL FROM cycles")
    db.execute("UPDATE state SET epoch = lower(hex(randomblob(8)))")


# Each function stands under the format that it makes out of the one before, counted from 2. A new
# store starts as schema.sql, which is format 1, and takes the same steps. So a step that has been
# released never changes, and it uses plain SQL, not the classes of today.
MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {2: _add_recount}


def current_format() -> int:
    return max(MIGRATIONS, default=1)


def migrate(db: sqlite3.Connection) -> None:
    """Takes every step that is due or, if one raises, none."""
    if _format_of(db) >= current_format():
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        # A commit within a step, which `executescript` makes unasked, would leave half a migration.
        db.set_authorizer(_all_but_transactions)
        try:
            for number in range(_format_of(db) + 1, current_format() + 1):
                MIGRATIONS[number](db)
                db.execute(f"PRAGMA user_version = {number}")
        finally:
            db.set_authorizer(None)


def _format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _all_but_transactions(action: int, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_TRANSACTION else sqlite3.SQLITE_OK
