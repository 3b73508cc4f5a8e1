"""Which stored cycles a query is about, and what else it goes by."""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from minerd.base.caller import Caller
from minerd.base.prices import PriceList
from minerd.catalog.listing import Listing
from minerd.stats.cycle import stored_key
from minerd.stats.projects import StoredProjects
from minerd_protocol.stats import Dimension, QueryParams

_HOUR = 3_600_000
_ACTIVE = (
    "(outcome IS NULL AND prompted"
    " AND (last > :stale OR session IN (SELECT value FROM json_each(:live))))"
)


@dataclass
class Scope:
    db: sqlite3.Connection
    window: range
    time_zone: str
    now: int
    live_sessions: Collection[str]
    harnesses: Sequence[str]
    projects: StoredProjects
    prices: PriceList
    by: Sequence[Dimension] = ()  # Those of a breakdown.
    limit: int = 0  # The most sessions to list, or 0 for all.
    listings: Sequence[Listing] = ()  # The catalog's, for a view that leads to sessions.
    folders: list[int] | None = None
    models: list[str] | None = None

    def narrow(self, params: QueryParams, caller: Caller) -> list[str]:
        """Applies the filters. Returns those that fit nothing."""
        folders = {
            typed: self.projects.folders_of(typed, caller.project(typed))
            for typed in params.projects
        }
        models = {typed: self._models(typed) for typed in params.models}
        if folders:
            self.folders = [key for found in folders.values() for key in found]
        if models:
            self.models = [name for found in models.values() for name in found]
        return [typed for typed, found in (*folders.items(), *models.items()) if not found]

    def _models(self, typed: str) -> list[str]:
        known = (name for (name,) in self.db.execute("SELECT DISTINCT model FROM spend"))
        return [name for name in known if f"/{name.lower()}".endswith(f"/{typed.lower()}")]

    def select(
        self,
        columns: str,
        table: str,
        then: str = "",
        *,
        by_start: bool = True,
        active: bool = False,
    ) -> list[Any]:
        """Rows of `table`, each joined with its cycle. `then` follows the conditions."""
        conditions = [_ACTIVE if active else f"NOT {_ACTIVE}"]
        if by_start:
            conditions.append("start >= :start AND start < :end")
        if self.harnesses:
            conditions.append(f"harness IN {_among('harnesses')}")
        if self.folders is not None:
            conditions.append(f"folder IN {_among('folders')}")
        if self.models is not None:
            own = f"model IN {_among('models')}"
            used = f"cycle IN (SELECT cycle FROM spend WHERE {own})"
            conditions.append(used if table == "cycles" else own)
        # CROSS JOIN keeps the order, and the smaller table goes first.
        tables = (
            (table, "cycles") if table in ("errors", "skills", "prompts") else ("cycles", table)
        )
        source = table if table == "cycles" else f"{' CROSS JOIN '.join(tables)} USING (cycle)"
        lists = {
            "live": [stored_key(id) for id in self.live_sessions],
            "harnesses": self.harnesses,
            "folders": self.folders,
            "models": self.models,
        }
        values = {name: orjson.dumps(items).decode() for name, items in lists.items()}
        times = {"start": self.window.start, "end": self.window.stop, "stale": self.now - _HOUR}
        query = f"SELECT {columns} FROM {source} WHERE {' AND '.join(conditions)} {then}"
        return self.db.execute(query, values | times).fetchall()


def _among(parameter: str) -> str:
    return f"(SELECT value FROM json_each(:{parameter}))"
