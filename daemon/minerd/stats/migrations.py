"""Brings a statistics store from the format that it has to the current one."""

import sqlite3
from collections.abc import Callable


def _add_recount(db: sqlite3.Connection) -> None:
    """The first readers miscounted some histories. `recount.py` says how they are corrected."""
    # `found` is the facts that today's readers have found in copies of the cycle, if any.
    db.execute("CREATE TABLE recount (cycle INTEGER PRIMARY KEY, session INTEGER, found BLOB)")
    db.execute("CREATE INDEX recount_sessions ON recount (session)")
    _recount_all(db)


def _add_costs(db: sqlite3.Connection) -> None:
    """The facts stay as they are. Reading the files again adds to them what they lack."""
    for statement in (
        "ALTER TABLE state ADD COLUMN prices INTEGER",  # A key of those that `derived` went by.
        "ALTER TABLE cycles ADD COLUMN family INTEGER",  # Its session, or that one's parent.
        "UPDATE cycles SET family = session",
        "ALTER TABLE cycles ADD COLUMN led INTEGER DEFAULT 0",
        # Some request has no cost of its own.
        "ALTER TABLE cycles ADD COLUMN lacks_cost INTEGER DEFAULT 1",
        "CREATE INDEX cycles_by_family ON cycles (family, lacks_cost)",
        # Of the requests with no recorded cost: their cost at list prices, how many have such a
        # price, the tokens of the others, and how many lack a price for their kind of service.
        "ALTER TABLE spend ADD COLUMN estimated REAL DEFAULT 0",
        "ALTER TABLE spend ADD COLUMN listed REAL DEFAULT 0",
        "ALTER TABLE spend ADD COLUMN unlisted REAL DEFAULT 0",
        "ALTER TABLE spend ADD COLUMN at_standard REAL DEFAULT 0",
        # The session `holder` has a statement of that account in this cycle.
        "CREATE TABLE accounts (cycle INTEGER, account INTEGER, holder INTEGER,"
        " PRIMARY KEY (cycle, account, holder)) WITHOUT ROWID",
        # The families that are priced. Those that are assessed also have rows in the next two.
        "CREATE TABLE derived (family INTEGER PRIMARY KEY, assessed INTEGER)",
        "CREATE TABLE prompts (cycle INTEGER PRIMARY KEY, model TEXT, stopped INTEGER,"
        " rejected INTEGER, errors INTEGER, cost REAL, duration INTEGER)",
        "CREATE TABLE waste (cycle INTEGER, model TEXT, kind TEXT, tool TEXT,"
        " count INTEGER, tokens REAL, cost REAL, unlisted REAL,"
        " PRIMARY KEY (cycle, model, kind, tool)) WITHOUT ROWID",
        "UPDATE state SET epoch = lower(hex(randomblob(8)))",
    ):
        db.execute(statement)


def _recount_all(db: sqlite3.Connection) -> None:
    """A step for every release whose readers count otherwise."""
    db.execute("INSERT OR REPLACE INTO recount SELECT cycle, session, NULL FROM cycles")
    db.execute("UPDATE state SET epoch = lower(hex(randomblob(8)))")


# Each function stands under the format that it makes out of the one before, counted from 2. A new
# store starts as schema.sql, which is format 1, and takes the same steps. So a step that has been
# released never changes, and it uses plain SQL, not the classes of today.
MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {2: _add_recount, 3: _add_costs}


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
