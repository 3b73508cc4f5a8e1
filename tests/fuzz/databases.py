"""Odd cells in OpenCode's database cost only their own rows, and torn pages give a reason."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress

from fuzz.inputs import alter, sometimes, tear
from fuzz.recordings import words_in
from fuzz.sessions import MAX_LINE_BYTES, entries_of
from minerd.catalog.consumer import JobSinks
from minerd.catalog.scan import scan
from minerd.harnesses.file import open_session
from minerd.harnesses.opencode.database import Database
from minerd.harnesses.session import Unusable
from minerd.stats.sink import StatsSink
from support.recordings import restore

_TABLES = ("session", "message", "part", "session_v2", "session_message", "session_part")
_ODD_CELLS = [None, "", "x", 0, -1, 1.5, 1e308, 2**63 - 1, b"\xff\0", "[]", "{}"]


def check(random, folder):
    name = random.choice(["opencode-1", "opencode-2"])
    if not (clean := folder / f"{name}.db").exists():
        restore(name, folder).rename(clean)
    path = shutil.copyfile(clean, folder / "opencode.db")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        for _ in range(random.randrange(8)):
            _alter_cell(random, db)
    if torn := sometimes(random, 6):
        data, odd = bytearray(path.read_bytes()), random.randbytes(64)
        at = random.randrange(100, len(data) - len(odd))
        data[at : at + len(odd)] = odd
        path.write_bytes(tear(random, data) if sometimes(random, 4) else data)
    before = path.read_bytes()
    try:
        sessions = Database().sessions(str(path))
    except Unusable:
        assert torn
        return
    for session in sessions:
        sinks = JobSinks({"stats": StatsSink("epoch", "/imports/")})
        listing = scan(str(path), None, MAX_LINE_BYTES, sinks, session)
        assert not sinks.failures
        if listing and listing.status != "session":
            assert torn or listing.reason == "its session has no id or no time"
            assert listing.reason
        elif listing and session.key.startswith("ses_"):
            _check_export(path, session.key)
    assert path.read_bytes() == before


def _alter_cell(random, db):
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    table = random.choice([name for name in _TABLES if name in present])
    db.row_factory = sqlite3.Row
    if not (rows := db.execute(f"SELECT rowid AS row, * FROM {table}").fetchall()):
        return
    row = dict(random.choice(rows))
    column, cell = random.choice([*row][1:]), random.choice(_ODD_CELLS)
    if str(row.get("data")).startswith('{"') and not sometimes(random, 3):
        document = json.loads(row["data"])
        alter(random, document, words_in(row["data"]))
        column, cell = "data", json.dumps(document)
    with suppress(sqlite3.IntegrityError):
        db.execute(f'UPDATE {table} SET "{column}" = ? WHERE rowid = ?', [cell, row["row"]])


def _check_export(path, key):
    """The archive's copy says what the database says, on the same lines."""
    with open_session(str(path), MAX_LINE_BYTES, key=key) as session:
        said = _said(session.entries())
    copy = path.with_name("export.json")
    copy.write_bytes(b"".join(Database().export(str(path), key, MAX_LINE_BYTES)))
    assert _said(entries_of(copy)) == said


def _said(entries):
    return [(entry.kind, entry.line, entry.kind == "damaged" or entry.text) for entry in entries]
