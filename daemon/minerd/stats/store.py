"""Changes to the stored statistics. All of it blocks."""

import sqlite3
from contextlib import closing

import orjson

from minerd.stats.cycle import Cycle
from minerd.stats.file import StatsFile, empty_database, new_epoch
from minerd.stats.rows import Rows, rows_of
from minerd.stats.tap import Batch, Seen

_SUMS = ("spend", "tools", "errors", "skills")


def epoch(file: StatsFile) -> str:
    with file.open() as db:
        return str(db.execute("SELECT epoch FROM state").fetchone()[0])


def cleared_at(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT cleared FROM state").fetchone()[0])


def add(file: StatsFile, batch: Batch) -> None:
    with file.open() as db:
        cleared = cleared_at(db)
        cleared_names = {name for (name,) in db.execute("SELECT name FROM cleared_names")}
        wanted = [
            seen
            for seen in batch.cycles
            if (seen.rows.cycles.start > cleared or not cleared)
            and cleared_names.isdisjoint(seen.names)
        ]
        _merge(db, wanted)
        used = {seen.rows.cycles.folder for seen in wanted}
        db.executemany(
            "INSERT OR IGNORE INTO folders VALUES (?, ?, ?, ?)",
            (
                (*folder[:3], orjson.dumps(folder.within).decode())
                for folder in batch.folders.values()
                if folder.key in used
            ),
        )


def _merge(db: sqlite3.Connection, sightings: list[Seen]) -> None:
    asked = orjson.dumps([name for seen in sightings for name in (*seen.names, seen.unfiled)])
    ids: dict[int, int] = dict(
        db.execute(
            "SELECT name, cycle FROM json_each(?) JOIN names ON name = value", [asked.decode()]
        )
    )
    (last_stored,) = db.execute("SELECT coalesce(max(cycle), 0) FROM cycles").fetchone()
    next_id = last_stored + 1
    changed: dict[int, Rows] = {}
    for seen in sightings:
        known = sorted({ids[name] for name in (*seen.names, seen.unfiled) if name in ids})
        if not known:
            id, next_id = next_id, next_id + 1
            changed[id] = seen.rows
        else:
            id = known[0]
            earlier = [changed[k].facts if k in changed else _facts(db, k) for k in known]
            if earlier != [seen.rows.facts]:
                cycle = Cycle.decode(seen.rows.facts)
                for data in earlier:
                    cycle.absorb(Cycle.decode(data))
                if earlier != [cycle.encode()]:
                    changed[id] = rows_of(cycle)
            # This sighting shows that what were taken for several cycles are one.
            for twin in known[1:]:
                changed.pop(twin, None)
                _delete(db, [twin])
                db.execute("UPDATE names SET cycle = ? WHERE cycle = ?", (id, twin))
                ids = {name: id if owner == twin else owner for name, owner in ids.items()}
        for name in seen.names:
            ids[name] = id
    _delete(db, [id for id in changed if id <= last_stored])
    _insert(db, "facts", [(id, rows.facts) for id, rows in changed.items()])
    _insert(db, "cycles", [(id, *rows.cycles) for id, rows in changed.items()])
    for table in _SUMS:
        _insert(db, table, [(id, *r) for id, rows in changed.items() for r in getattr(rows, table)])
    db.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", sorted(ids.items()))


def _facts(db: sqlite3.Connection, id: int) -> bytes:
    return bytes(db.execute("SELECT json FROM facts WHERE cycle = ?", [id]).fetchone()[0])


def _delete(db: sqlite3.Connection, ids: list[int]) -> None:
    for table in ("facts", "cycles", *_SUMS) if ids else ():
        db.executemany(f"DELETE FROM {table} WHERE cycle = ?", zip(ids))


def _insert(db: sqlite3.Connection, table: str, rows: list[tuple[object, ...]]) -> None:
    if rows:
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def clear(file: StatsFile, now: int) -> tuple[int, list[str]]:
    """Returns how many cycles there were, and the old files that could not be removed."""
    with file.lock:
        with file.open() as db:
            (count,) = db.execute("SELECT count(*) FROM cycles WHERE prompted").fetchone()
            later = db.execute(
                "SELECT name FROM names JOIN cycles USING (cycle) WHERE start > ?"
                " UNION SELECT name FROM cleared_names",
                [now],
            )
            empty = empty_database(max(now, cleared_at(db)), [name for (name,) in later])
            with empty:  # What was read need not be read again.
                empty.execute(
                    "UPDATE state SET epoch = ?", db.execute("SELECT epoch FROM state").fetchone()
                )
        with closing(empty):
            return count, file.replace(empty)


def forget_clearing(file: StatsFile) -> None:
    with file.open() as db:
        db.execute("UPDATE state SET epoch = ?, cleared = 0", [new_epoch()])
        db.execute("DELETE FROM cleared_names")
