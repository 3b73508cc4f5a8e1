"""The tables of history in both versions. Version 2 copies those of version 1 and leaves them."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from minerd.harnesses.fields import count, dollars
from minerd.harnesses.formats import DatabaseSession
from minerd.harnesses.records import Parsed, Record, salvage

_USUAL_MESSAGE_BYTES = 5000
# Only the latest messages still change, though a queued prompt may stand behind them.
_LATEST = 8


class _Version(NamedTuple):
    sessions: str
    messages: str
    type: str  # What a message's type and the order of a session's messages are, in SQL.
    order: str


_FIRST = _Version("session", "message", "NULL", "time_created DESC, id DESC")
_SECOND = _Version("session_v2", "session_message", "CAST(type AS TEXT)", "seq DESC")


class _Row(NamedTuple):
    id: str
    time: int
    type: str | None  # Version 1 has none.


class Tables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        self._versions = [each for each in (_FIRST, _SECOND) if each.sessions in self._names]
        if not self._versions:
            raise sqlite3.DatabaseError

    def keys(self) -> set[str]:
        queries = (f"SELECT id FROM {version.sessions}" for version in self._versions)
        return {str(id) for query in queries for (id,) in self._db.execute(query) if id}

    def sessions(self) -> list[DatabaseSession]:
        """It goes by the indexes, and reads no message's data."""
        found: dict[str, DatabaseSession] = {}
        for version in self._versions:
            own = f"FROM {version.messages} WHERE session_id = s.id"
            latest = f"SELECT time_updated {own} ORDER BY {version.order} LIMIT {_LATEST}"
            query = (
                f"SELECT id, directory, (SELECT count(*) {own}),"
                f" (SELECT total(time_updated) FROM ({latest})) FROM {version.sessions} s"
            )
            for id, folder, messages, updated in self._db.execute(query).fetchall():
                _, stamp, size = found.get(id, (id, "", 0))
                stamp, size = (
                    f"{stamp} {folder} {messages} {updated}",
                    size + messages * _USUAL_MESSAGE_BYTES,
                )
                found[id] = DatabaseSession(str(id), stamp, size)
        return [session for id, session in found.items() if id]

    def info(self, key: str) -> Record | None:
        """In the form of an export."""
        for version in reversed(self._versions):
            rows = self._db.execute(f"SELECT * FROM {version.sessions} WHERE id = ?", [key])
            if values := rows.fetchall():
                row = dict(zip((each[0] for each in rows.description), values[0], strict=True))
                return _info(row)
        return None

    def messages(self, key: str, max_bytes: int, first: int | None) -> Iterator[Parsed]:
        """The `first` few, or else all up to one that is still being written."""
        rows = self._rows(key)
        for row in rows[: self._settled(rows, max_bytes) if first is None else first]:
            yield self._message(row, key, max_bytes)

    def _rows(self, key: str) -> list[_Row]:
        """A message that both versions have is read as the first wrote it, which has more."""
        rows: list[_Row] = []
        for version in self._versions:
            query = (
                "SELECT CAST(id AS TEXT), CAST(coalesce(time_created, 0) AS INTEGER),"
                f" {version.type} FROM {version.messages}"
                f" WHERE session_id = ? ORDER BY {version.order}"
            )
            own = list(map(_Row._make, reversed(self._db.execute(query, [key]).fetchall())))
            # The copy may also split a message into several of the same time.
            ids, times = {row.id for row in rows}, {row.time for row in rows}
            own = [row for row in own if row.id not in ids and row.time not in times]
            rows = sorted(rows + own, key=lambda row: row.time) if rows else own
        return rows

    def _settled(self, rows: list[_Row], max_bytes: int) -> int:
        """One that a later answer follows was left unfinished by a crash."""
        end = len(rows)
        for number in reversed(range(max(0, end - _LATEST), end)):
            if isinstance(message := self._message(rows[number], "", max_bytes), str):
                continue
            info = message.get("info", message)
            times = info.get("time") if isinstance(info.get("time"), dict) else {}
            kind = info.get("role") or info.get("type")
            is_open = kind in ("assistant", "shell") and "completed" not in times
            if is_open or info.get("status") == "running" or message.get("parts") == []:
                end = number if kind != "user" or number == len(rows) - 1 else end
            if kind == "assistant":
                return end if is_open else max(end, number + 1)
        return end

    def _message(self, row: _Row, key: str, max_bytes: int) -> Parsed:
        table = _FIRST.messages if row.type is None else _SECOND.messages
        found = self._data(f"{table} WHERE id = ?", row.id, max_bytes)
        if isinstance(data := found[0][1] if found else "the message was deleted", str):
            return data
        if row.type is not None:
            parts = "session_part WHERE message_id = ? ORDER BY ordinal"
            if row.type == "assistant" and "session_part" in self._names:
                own = self._data(parts, row.id, max_bytes, "ordinal")
                data |= {"content": [part for _, part in own]} if own else {}
            return {"id": row.id, "type": row.type, **data}
        own = self._data("part WHERE message_id = ? ORDER BY id", row.id, max_bytes)
        ids = {"sessionID": key, "messageID": row.id}
        return {
            "info": {"id": row.id, "sessionID": key, **data},
            "parts": [p if isinstance(p, str) else {"id": id, **ids, **p} for id, p in own],
        }

    def _data(
        self, rows: str, id: str, max_bytes: int, name: str = "id"
    ) -> list[tuple[object, Parsed]]:
        data = "CASE WHEN length(data) <= ? THEN CAST(data AS BLOB) ELSE length(data) END"
        query = f"SELECT CAST({name} AS TEXT), {data} FROM {rows}"
        found = self._db.execute(query, [max_bytes, id]).fetchall()
        return [(own_id, _parsed(data, max_bytes)) for own_id, data in found]


def _parsed(data: bytes | int | None, max_bytes: int) -> Parsed:
    if isinstance(data, int):
        return f"the record is over max_session_line_bytes ({max_bytes})"
    try:
        value = orjson.loads(data or b"")
    except orjson.JSONDecodeError:
        value = next(iter(salvage(data or b"", lambda _: False)), None)
    return value if isinstance(value, dict) else "not a whole JSON record"


def _info(row: Record) -> Record:
    """The address at which a session is shared is left out."""
    names = {"id": "id", "project_id": "projectID", "parent_id": "parentID", "slug": "slug"}
    names |= {name: name for name in ("directory", "title", "version")}
    info = {name: row[column] for column, name in names.items() if isinstance(row.get(column), str)}
    times = {name: row.get(f"time_{name}") for name in ("created", "updated")}
    tokens = {name: count(row.get(f"tokens_{name}")) for name in ("input", "output", "reasoning")}
    cache = {name: count(row.get(f"tokens_cache_{name}")) for name in ("read", "write")}
    return info | {
        "time": {name: time for name, time in times.items() if isinstance(time, int)},
        # Version 2 imports no session without these.
        "location": {"directory": info.get("directory", "")},
        "cost": dollars(row.get("cost")) or 0,
        "tokens": {**tokens, "cache": cache},
    }
