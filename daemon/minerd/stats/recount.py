"""Corrects the cycles that an earlier minerd counted, as their files are read again. It blocks.

Merging can only raise a figure. So a migration lists the stored cycles in the table `recount`, and
each stays as it is until the session in which it ran has been read whole. Then only what today's
readers found holds. If that file is gone, the cycle is kept for good.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import orjson

from minerd.harnesses.table import HARNESSES
from minerd.stats import tables
from minerd.stats.cycle import CycleFacts, Origin
from minerd.stats.rows import rows_of
from minerd.stats.sink import PackedCycle, WholeRead
from minerd.stats.stored import decode_facts, encode_facts
from minerd.stats.tally import PossibleNames

_REPORTED_LIVE = {harness.name for harness in HARNESSES if harness.sends_live_reports}


def is_under_way(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM recount LIMIT 1").fetchone() is not None


def retract(db: sqlite3.Connection, side_file: PossibleNames) -> None:
    """Takes out the cycles that only side files showed. The first release took those for sessions.

    A cycle has a name from each file that held it, so one of a deleted session keeps a name.
    """
    if not (given := tables.ids_by_name(db, side_file.by_place)):
        return
    db.executemany("DELETE FROM names WHERE name = ?", zip(given))
    left: dict[int, set[int]] = {id: set() for id in given.values()}
    query = "SELECT name, cycle FROM names WHERE cycle IN (SELECT value FROM json_each(?))"
    for name, id in db.execute(query, [_as_json(left)]):
        left[id].add(name)
    # A single name is that of the content, even if today's reader would make another of it.
    gone = [id for id, names in left.items() if len(names) < 2 or names <= side_file.by_content]
    tables.delete(db, gone)
    tables.forget_names(db, gone)
    db.executemany("DELETE FROM recount WHERE cycle = ?", zip(gone))


def make_way(
    db: sqlite3.Connection, cycles: list[PackedCycle], reads: list[WholeRead]
) -> list[PackedCycle]:
    """Takes out what these cycles replace. Returns them as they are to be merged."""
    if not is_under_way(db):
        return cycles
    ids = tables.ids_by_name(db, (name for packed in cycles for name in packed.possible_names))
    listed = db.execute(
        "SELECT cycle, found FROM recount WHERE cycle IN (SELECT value FROM json_each(?))"
        " OR session IN (SELECT value FROM json_each(?))",
        (_as_json(ids.values()), _as_json(read.origin.session for read in reads)),
    ).fetchall()
    if not listed:
        return cycles
    old = {id: decode_facts(tables.facts(db, id)) for id, _ in listed}
    found = {id: decode_facts(data) for id, data in listed if data}
    ends = {_session(read.origin): read.last_time for read in reads}
    # A file that now ends sooner says nothing of the later cycles.
    due = {id for id, cycle in old.items() if cycle.start <= ends.get(_session(cycle.origin), -1)}

    new = [decode_facts(packed.rows.facts) for packed in cycles]
    _keep_live_details(new, old.values())
    homes: dict[int, set[int | None]] = defaultdict(set)  # By event, the cycles that now have it.
    for packed, cycle in zip(cycles, new, strict=True):
        own = {ids.get(name) for name in packed.possible_names}
        for key in (*cycle.requests, *cycle.tools):
            homes[key] |= own
        for id in old.keys() & own:
            found.setdefault(id, decode_facts(encode_facts(cycle))).absorb(cycle)

    gone = sorted(due - found.keys())
    tables.delete(db, gone)
    tables.forget_names(db, gone)
    changed = {id: found[id] if id in due else _less(old[id], id, homes) for id in found}
    tables.delete(db, list(changed))
    tables.insert(db, {id: rows_of(cycle) for id, cycle in changed.items()})
    db.executemany("DELETE FROM recount WHERE cycle = ?", zip(due))
    waiting = ((encode_facts(cycle), id) for id, cycle in found.items())
    db.executemany("UPDATE recount SET found = ? WHERE cycle = ?", waiting)
    return [packed._replace(rows=rows_of(cycle)) for packed, cycle in zip(cycles, new, strict=True)]


def _as_json(numbers: Iterable[int]) -> str:
    return orjson.dumps(list(numbers)).decode()


def _session(origin: Origin) -> tuple[int, str, int]:
    """A subagent's file may bear its parent's id, but begins at a time of its own."""
    return origin.time, origin.harness, origin.session


def _less(cycle: CycleFacts, id: int, homes: dict[int, set[int | None]]) -> CycleFacts:
    """The cycle without the events that a copy shows to belong to another."""
    return replace(
        cycle,
        requests={key: each for key, each in cycle.requests.items() if id in homes.get(key, {id})},
        tools={key: each for key, each in cycle.tools.items() if id in homes.get(key, {id})},
    )


def _keep_live_details(new: list[CycleFacts], old: Iterable[CycleFacts]) -> None:
    """No file holds what only a live report told."""
    reported = [cycle for cycle in old if cycle.origin.harness in _REPORTED_LIVE]
    requests = {key: each for cycle in reported for key, each in cycle.requests.items()}
    tools = {key: each for cycle in reported for key, each in cycle.tools.items()}
    for cycle in new:
        for key in cycle.requests.keys() & requests.keys():
            now, before = cycle.requests[key], requests[key]
            cycle.requests[key] = now._replace(
                thinking_level=now.thinking_level or before.thinking_level,
                duration=max(now.duration, before.duration),
                status=now.status or before.status,
                hidden_statuses=now.hidden_statuses or before.hidden_statuses,
            )
        for key in cycle.tools.keys() & tools.keys():
            use, earlier = cycle.tools[key], tools[key]
            cycle.tools[key] = use._replace(
                skill=use.skill or earlier.skill, duration=max(use.duration, earlier.duration)
            )
