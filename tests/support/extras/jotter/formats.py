"""A session's messages are rows, among those of other sessions. It is pinned by its last row."""

import hashlib
import os
import sqlite3
from contextlib import closing, contextmanager

from minerd.catalog.walk import stamp_of
from minerd.harnesses.entry import Entry, Header, TokenUsage
from minerd.harnesses.flow import Flow
from minerd.harnesses.formats import DatabaseSession
from minerd.harnesses.keys import key_of
from minerd.harnesses.session import SessionDeleted, Snapshot, Unusable


@contextmanager
def _connect(path):
    try:
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
            yield db
    except sqlite3.DatabaseError:
        raise Unusable("its tables are not Jotter's") from None


class JotterFormat:
    def recognises(self, path, top):
        return path.endswith("jotter.db") and top.startswith(b"SQLite format 3\0")

    def stamp(self, path):
        files = filter(os.path.exists, (path, f"{path}-wal"))
        return " ".join(stamp_of(info) for info in map(os.stat, files) if info.st_size)

    def sessions(self, path):
        with _connect(path) as db:
            rows = db.execute("SELECT id, updated FROM session").fetchall()
        return [DatabaseSession(id, str(updated), 1000) for id, updated in rows]

    def keys(self, path):
        return {session.key for session in self.sessions(path)}

    @contextmanager
    def open(self, path, key, max_record_bytes, until):
        with _connect(path) as db:
            query = "SELECT folder, created, parent FROM session WHERE id = ?"
            if not (row := db.execute(query, [key]).fetchone()):
                raise SessionDeleted
            identity = f"{os.path.realpath(path)}#{key}"
            yield JotterSession(db, Header("jotter", key, *row), identity, until)


class JotterSession:
    def __init__(self, db, header, identity, until):
        self.header, self.identity = header, identity
        self._db, self._end = db, int(until.end) if until else 1 << 62
        self._flow, self._length, self._digest, self._last_row = Flow(header.time), 0, "", 0

    def entries(self, *, fingerprints=False):
        rows = self._db.execute(
            "SELECT id, time, role, text FROM message"
            " WHERE session = ? AND id > ? AND id <= ? ORDER BY id",
            (self.header.session_id, self._last_row, self._end),
        )
        for self._last_row, self._flow.time, role, text in rows:
            entry = Entry(role, text, fingerprint=key_of(self._flow.time, role, text))
            if role == "assistant":
                entry.outcome, entry.settles, entry.model = "ok", "completed", "made/up"
                entry.usage = TokenUsage(100, 10, 0, 0, None)
            self._flow.place(entry, line=self._flow.count + 1)
            self._length += len(text)
            self._digest = hashlib.sha256(f"{self._digest}{entry.fingerprint}".encode()).hexdigest()
            yield entry

    def abandoned(self):
        return []

    def snapshot(self):
        return Snapshot(self.identity, self._length, self._digest, str(self._last_row))

    def resume_state(self):
        return self._flow.for_resuming(), self._length, self._digest, self._last_row

    def resume(self, state):
        self._flow, self._length, self._digest, self._last_row = state
        return True


FORMATS = (JotterFormat(),)
