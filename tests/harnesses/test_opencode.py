"""OpenCode's live database, and what its recordings do not show."""

import json
import sqlite3
from contextlib import closing

import pytest

from minerd.harnesses.file import open_session
from minerd.harnesses.opencode.database import Database
from minerd.harnesses.session import Unusable
from support.archive import folder_of, unpacked
from support.home import confirmed, findings
from support.recordings import restore
from support.waiting import wait_for

LATER = 1_900_000_000_000


class Writer:
    """It keeps the database open, as OpenCode does."""

    def __init__(self, path, version):
        self.path, self.version, self.time = path, version, LATER
        self.db = sqlite3.connect(path, isolation_level=None, timeout=0)
        self.sessions = "session" if version == 1 else "session_v2"
        (self.key,) = self.db.execute(
            f"SELECT id FROM {self.sessions} ORDER BY time_created"
        ).fetchone()

    def say(self, kind, text, *, done=True):
        self.time += 1000
        id, times = (
            f"msg_{self.time}",
            {"created": self.time} | ({"completed": self.time + 1} if done else {}),
        )
        own, part = (id, self.key, self.time, self.time), {"type": "text", "text": text}
        if self.version == 1:
            self.db.execute(
                "INSERT INTO message VALUES (?, ?, ?, ?, ?)",
                [*own, json.dumps({"role": kind, "time": times})],
            )
            self.db.execute(
                "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", [id, *own, json.dumps(part)]
            )
        else:
            data = json.dumps({"time": times, "text": text, "content": [part], "model": {}})
            self.db.execute(
                "INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)",
                [id, self.key, kind, self.time, *own[2:], data],
            )

    def finish(self):
        table = "message" if self.version == 1 else "session_message"
        self.db.execute(
            f"UPDATE {table} SET data = json_set(data, '$.time.completed', time_created + 1),"
            " time_updated = time_updated + 1 WHERE time_created > ?",
            [LATER],
        )

    def entries(self, limit=1 << 20):
        with open_session(str(self.path), limit, key=self.key) as session:
            return list(session.entries())


@pytest.fixture(params=[1, 2])
def live(request, home):
    writer = Writer(restore(f"opencode-{request.param}", home.path), request.param)
    with closing(writer.db):
        yield writer


def test_a_pin_holds_while_the_session_goes_on_and_only_that_one_is_read_again(home, live):
    live.say("user", "before the pin")
    live.say("assistant", "half an ans", done=False)
    with home.client() as client:
        run = confirmed(client)
        live.finish()
        live.say("user", "after the pin")
        client.run_prepare(run=run.run_id)
        assert client.run_watch(run=run.run_id).state == "completed"
    text = "".join(path.read_text() for path in home.workdir.rglob("snippet.md"))
    assert [said in text for said in ("before the pin", "half an", "after the pin")] == [
        True,
        False,
        False,
    ]
    assert len(home.json("search", "--all-projects", "half OR pin")["hits"]) == 3
    # This stops the daemon, whose watch could read the change first and would log nothing.
    earlier = len(home.whole_log())
    live.say("assistant", "one more")
    assert home.json("search", "--all-projects", '"one more"')["hits"]
    updates = [event for event in home.whole_log()[earlier:] if event["event"] == "catalog.updated"]
    assert max(event["files"] for event in updates) <= 2  # The database, and that session.


def test_an_edit_of_what_was_pinned_needs_a_new_confirmation(home, live):
    with home.client() as client:
        run = confirmed(client)
        table = "part" if live.version == 1 else "session_message"
        live.db.execute(f"UPDATE {table} SET data = replace(data, 'changelog', 'chAngelog')")
        client.run_prepare(run=run.run_id)
        assert client.run_watch(run=run.run_id).failure.kind == "source-changed"


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_its_writer_is_never_held_up_and_never_holds_up_a_read(live, journal):
    live.db.execute(f"PRAGMA journal_mode = {journal}")
    live.db.execute("BEGIN IMMEDIATE")
    live.say("user", "not committed yet")
    with open_session(str(live.path), 1 << 20, key=live.key) as session:
        entries = session.entries()
        assert next(entries).kind == "human"
        live.db.execute("COMMIT")
        live.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert "not committed yet" not in [entry.text for entry in entries]


def test_one_at_rest_is_read_without_a_trace(home):
    path = restore("opencode-2", home.path)
    before = path.stat().st_mtime_ns
    assert findings(home.mine())
    assert (list(path.parent.iterdir()), path.stat().st_mtime_ns) == ([path], before)


def test_the_archive_follows_it_by_itself_and_takes_nothing_but_the_sessions(home, live):
    home.configure("archive_settle_seconds = 0.1")
    live.db.execute("CREATE TABLE logins (token)").execute("INSERT INTO logins VALUES ('PLANTED')")
    live.db.execute(f"UPDATE {live.sessions} SET share_url = 'PLANTED'")
    (live.path.parent / "auth.json").write_text('{"key": "PLANTED"}')
    assert home.json("archive", "on", "--yes")["sessions"] == 3
    live.say("user", "the latest words")

    def copies():
        return b"".join(map(unpacked, folder_of(home).glob("sessions/**/*.zst")))

    wait_for(lambda: b"the latest words" in copies())
    assert b"PLANTED" not in copies()
    live.db.execute(f"DELETE FROM {live.sessions} WHERE id = ?", [live.key])
    status = home.json("archive", "status")
    assert (status["sessions"], status["onlyArchived"], status["earlierVersions"]) == (3, 1, 0)
    (hit,) = home.json("search", "--all-projects", "latest")["hits"]
    assert hit["source"] == f"{live.path}#{live.key}"
    assert home.json("archive", "forget", "--session", live.key, "--yes")["sessions"] == 2
    assert home.json("search", "--all-projects", "latest")["hits"] == []


def test_a_damaged_or_overlong_row_costs_only_itself(live):
    before = [entry.text for entry in live.entries() if entry.kind == "human"]
    table = "part" if live.version == 1 else "session_message"
    live.db.execute(f"UPDATE {table} SET data = substr(data, 9) WHERE data LIKE '%changelog%'")
    live.say("user", "x" * 9000)
    live.say("assistant", "Done.")
    entries = live.entries(limit=8000)
    assert sum(entry.kind == "damaged" for entry in entries) == 2
    assert [e.text for e in entries if e.kind == "human"] == [
        t for t in before if "changelog" not in t
    ]


def test_a_session_that_both_versions_hold_has_each_message_once(tmp_path):
    first = Writer(restore("opencode-1", tmp_path), 1)
    before = first.entries()
    first.db.execute("CREATE TABLE session_v2 AS SELECT * FROM session")
    first.db.execute(
        "INSERT INTO session_message SELECT id, session_id, data ->> 'role', rowid, time_created,"
        " time_updated, data FROM message"
    )
    second = Writer(first.path, 2)
    second.say("user", "in version 2")
    first.time = second.time
    first.say("user", "in version 1 again")
    *same, new, newer = first.entries()
    assert (same, new.text, newer.text) == (before, "in version 2", "in version 1 again")


def test_another_database_of_that_name_is_named_and_one_by_another_name_is_read(tmp_path):
    with closing(sqlite3.connect(other := tmp_path / "opencode.db")) as db:
        db.execute("CREATE TABLE notes (text)")
    with pytest.raises(Unusable, match="not those of OpenCode"):
        Database().sessions(str(other))
    renamed = restore("opencode-2", tmp_path).rename(tmp_path / "backup.sqlite")
    assert Database().recognises(str(renamed), renamed.read_bytes()[:64])


def exported(tmp_path, *messages, indent=None):
    info = {"id": "ses_1", "directory": "/shop", "time": {"created": LATER}}
    (path := tmp_path / "export.json").write_text(
        json.dumps({"info": info, "messages": messages}, indent=indent)
    )
    return path


def entries_in(path):
    with open_session(str(path), 1 << 20) as session:
        return [entry for entry in session.entries() if entry.kind != "bookkeeping"]


def first_form(role, *parts, **info):
    return {
        "info": {"role": role, "time": {"created": LATER, "completed": LATER}, **info},
        "parts": parts,
    }


def text(words, **more):
    return {"type": "text", "text": words, **more}


def tool(name, **state):
    return {"type": "tool", "tool": name, "callID": "c", "state": {"status": "completed", **state}}


def test_the_humans_words_are_told_from_what_opencode_adds(tmp_path):
    reason = (
        "The user rejected permission to use this specific tool call "
        "with the following feedback: use git rm"
    )
    asked = {"questions": [{"question": "Which?", "options": [{"label": "Tea"}]}]}
    path = exported(
        tmp_path,
        first_form(
            "user", text('"say \\"hi\\" to @a"'), text("Called the Read tool", synthetic=True)
        ),
        first_form("user", text('"and go on"\n')),
        first_form("assistant", tool("bash", status="error", error=reason)),
        first_form(
            "assistant", tool("question", input=asked, metadata={"answers": [["Tea", "or milk"]]})
        ),
        first_form("user", text("Continue if you have next steps", synthetic=True)),
        first_form("user", text("The following tool was executed by the user", synthetic=True)),
        first_form("assistant", tool("bash", input={"command": "ls"}, output="a")),
        first_form("user", {"type": "compaction"}),
        first_form("assistant", text("So far"), summary=True),
    )
    said = [
        (e.kind, e.command or e.text, e.picked)
        for e in entries_in(path)
        if e.kind not in ("assistant", "result")
    ]
    assert said == [
        ("human", 'say "hi" to @a', False),
        ("human", "and go on", False),
        ("human", "use git rm", False),
        ("human", "Tea", True),
        ("human", "or milk", False),
        ("note", "Continue if you have next steps", False),
        ("shell", "ls", False),
        ("summary", "So far", False),
    ]


def test_a_torn_message_of_an_export_costs_only_itself_and_lines_are_the_files(tmp_path):
    path = exported(
        tmp_path, *(first_form("user", text(w)) for w in ("one", "two", "three")), indent=2
    )
    path.write_text("\ufeff" + path.read_text().replace('"two"', '"tw'), newline="\r\n")
    entries, lines = entries_in(path), path.read_text().split("\n")
    assert [(entry.kind, entry.text) for entry in entries][::2] == [
        ("human", "one"),
        ("human", "three"),
    ]
    assert [lines[entry.line - 1] for entry in entries] == ["    {"] * 3


def test_an_export_has_what_version_2_needs_to_import_it(tmp_path):
    path = str(restore("opencode-2", tmp_path, "/shop"))
    with closing(sqlite3.connect(path)) as db:
        query = "SELECT id, tokens_input, tokens_cache_read FROM session_v2"
        key, sent, cached = db.execute(query).fetchone()

    info = json.loads(b"".join(Database().export(path, key, 1 << 20)))["info"]

    assert (info["location"], info["cost"]) == ({"directory": "/shop"}, 0)
    assert (info["tokens"]["input"], info["tokens"]["cache"]["read"]) == (sent, cached)
