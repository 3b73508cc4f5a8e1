"""Changes to the stored statistics. All of it blocks."""

import sqlite3
from contextlib import closing
from itertools import chain

import orjson

from minerd.stats import recount, tables
from minerd.stats.file import StatsFile, empty_database, new_epoch
from minerd.stats.rows import Rows, rows_of
from minerd.stats.sink import Batch, PackedCycle
from minerd.stats.stored import decode_facts, encode_facts


def epoch(file: StatsFile) -> str:
    with file.open() as db:
        return str(db.execute("SELECT epoch FROM state").fetchone()[0])


def is_recounting(file: StatsFile) -> bool:
    with file.open() as db:
        return recount.is_under_way(db)


def cleared_at(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT cleared FROM state").fetchone()[0])


def count_cycles(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM cycles WHERE prompted").fetchone()[0])


def add(file: StatsFile, batch: Batch) -> None:
    with file.open() as db:
        cleared = cleared_at(db)
        cleared_names = {name for (name,) in db.execute("SELECT name FROM cleared_names")}
        parts, used = batch.parts(), set()
        # A recount must see all that a session has.
        for part in [chain.from_iterable(parts)] if recount.is_under_way(db) else parts:
            wanted = [
                packed
                for packed in part
                if (packed.rows.cycles.start > cleared or not cleared)
                and cleared_names.isdisjoint(packed.names)
            ]
            _merge(db, recount.make_way(db, wanted, batch.whole_reads))
            used |= {packed.rows.cycles.folder for packed in wanted}
        for names in batch.side_files:
            recount.retract(db, names)
        db.executemany(
            "INSERT OR IGNORE INTO folders (key, project, name, within) VALUES (?, ?, ?, ?)",
            (
                (folder.key, folder.project, folder.name, orjson.dumps(folder.within).decode())
                for folder in batch.folders.values()
                if folder.key in used
            ),
        )


def _merge(db: sqlite3.Connection, cycles: list[PackedCycle]) -> None:
    ids = tables.ids_by_name(db, (name for packed in cycles for name in packed.possible_names))
    (last_stored,) = db.execute("SELECT coalesce(max(cycle), 0) FROM cycles").fetchone()
    next_id = last_stored + 1
    changed: dict[int, Rows] = {}
    for packed in cycles:
        known = sorted({ids[name] for name in packed.possible_names if name in ids})
        if not known:
            id, next_id = next_id, next_id + 1
            changed[id] = packed.rows
        else:
            id = known[0]
            earlier = [changed[k].facts if k in changed else tables.facts(db, k) for k in known]
            if earlier != [packed.rows.facts]:
                cycle = decode_facts(packed.rows.facts)
                for data in earlier:
                    cycle.absorb(decode_facts(data))
                if earlier != [encode_facts(cycle)]:
                    changed[id] = rows_of(cycle)
            # This one shows that what were taken for several cycles are one.
            for twin in known[1:]:
                changed.pop(twin, None)
                tables.delete(db, [twin])
                db.execute("DELETE FROM recount WHERE cycle = ?", [twin])
                db.execute("UPDATE names SET cycle = ? WHERE cycle = ?", (id, twin))
                ids = {name: id if owner == twin else owner for name, owner in ids.items()}
        for name in packed.names:
            ids[name] = id
    tables.delete(db, [id for id in changed if id <= last_stored])
    tables.insert(db, changed)
    db.executemany("INSERT OR IGNORE INTO names (name, cycle) VALUES (?, ?)", sorted(ids.items()))


def clear(file: StatsFile, now: int) -> tuple[int, list[str]]:
    """Returns how many cycles there were, and the old files that could not be removed."""
    with file.lock:
        with file.open() as db:
            count = count_cycles(db)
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
