"""Works out what depends on prices or on a whole session, when a query needs it. It blocks.

The facts hold no price. So a change of prices, like a change of a session, only has that session
worked out again, whether or not its file still exists. Here a session includes its subagents.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import orjson

from minerd.base.prices import PriceList
from minerd.stats import store, tables
from minerd.stats.cycle import CycleFacts, stored_key
from minerd.stats.prompts import prompts_of
from minerd.stats.rows import spent
from minerd.stats.statements import apportion
from minerd.stats.stored import decode_facts
from minerd.stats.waste import waste_of

Cycles = dict[int, CycleFacts]  # By their ids.


def bring_up_to_date(db: sqlite3.Connection, prices: PriceList, *, assess: bool) -> None:
    """Prices the table `spend` and, with `assess`, fills `prompts` and `waste`."""
    edition = stored_key(prices.edition)
    if db.execute("SELECT prices FROM state").fetchone() != (edition,):
        db.execute("DELETE FROM derived")
        db.execute("UPDATE state SET prices = ?", [edition])
    done = f"SELECT family FROM derived {'WHERE assessed' * assess}"
    query = f"SELECT DISTINCT family FROM cycles WHERE family NOT IN ({done})"
    stale = [session for (session,) in db.execute(query + " AND lacks_cost" * (not assess))]
    for sessions, cycles in costed(db, stale, prices):
        _rewrite(db, cycles, prices, assess=assess)
        marks = [(session, assess) for session in sessions]
        db.executemany("INSERT OR REPLACE INTO derived VALUES (?, ?)", marks)


def _rewrite(db: sqlite3.Connection, cycles: Cycles, prices: PriceList, *, assess: bool) -> None:
    tables.rewrite(db, "spend", cycles, lambda id: spent(cycles[id], None, prices)[0])
    if assess:
        tables.rewrite(db, "prompts", cycles, prompts_of(cycles, prices).__getitem__)
        tables.rewrite(db, "waste", cycles, waste_of(cycles, prices).__getitem__)


def costed(
    db: sqlite3.Connection, sessions: Collection[int], prices: PriceList
) -> Iterator[tuple[set[int], Cycles]]:
    """Groups of sessions that share a running cost, each with its cycles as that prices them."""
    if not sessions:
        return
    cleared = store.cleared_at(db)
    for group in _groups(db, sessions):
        rows = db.execute(
            "SELECT cycle, facts.json FROM json_each(?) CROSS JOIN cycles ON family = value"
            " CROSS JOIN facts USING (cycle)",
            [orjson.dumps(list(group)).decode()],
        )
        every = ((id, decode_facts(data)) for id, data in rows)
        cycles = {id: cycle for id, cycle in every if not cycle.awaits_file}
        apportion(list(cycles.values()), prices, cleared)
        yield group, cycles


def _groups(db: sqlite3.Connection, sessions: Iterable[int]) -> Iterator[set[int]]:
    members: dict[int, set[int]] = defaultdict(set)
    accounts: dict[int, set[int]] = defaultdict(set)
    query = "SELECT DISTINCT account, holder, family FROM accounts CROSS JOIN cycles USING (cycle)"
    for account, *pair in db.execute(query):
        members[account].update(pair)
        for session in pair:
            accounts[session].add(account)
    seen: set[int] = set()
    for first in sessions:
        if first in seen:
            continue
        group, waiting = set(), {first}
        while waiting:
            group.add(session := waiting.pop())
            waiting.update(*(members[account] - group for account in accounts[session]))
        seen |= group
        yield group
