"""A harness that keeps many sessions in one live SQLite file needs only its own package."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from minerd.harnesses.digest import BLOCK_BYTES
from support.extended import extend
from support.history import Session
from support.home import confirmed, findings
from support.waiting import wait_for

MARCH, WEEK = 1_772_452_800_000, 7 * 86_400_000
EVERYTHING = {"allProjects": True}
SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;
CREATE TABLE session (id PRIMARY KEY, folder, created, parent, updated);
CREATE TABLE message (id INTEGER PRIMARY KEY, session, time, role, text);
"""


class Jotter:
    """The running harness. Its writes stay in the log, so the database's own file never changes."""

    def __init__(self, path, db):
        self.path, self.db = path, db
        db.executescript(SCHEMA)
        for week in range(3):
            self.start(f"s{week}", MARCH + week * WEEK)
        for week in range(3):
            self.turn(f"s{week}", f"Release version 1.{week}", "Tagged and pushed.")
        for week in range(3):
            self.turn(f"s{week}", "you forgot to update the changelog again", "Sorry.")

    def start(self, id, time, parent=None):
        row = id, time, parent, time
        self.db.execute("INSERT INTO session VALUES (?, '/home/dev/shop', ?, ?, ?)", row)

    def turn(self, id, prompt, answer="Done."):
        self.db.execute("BEGIN")
        for role, text in ("human", prompt), ("assistant", answer):
            self.db.execute("UPDATE session SET updated = updated + 1000 WHERE id = ?", [id])
            row = "SELECT NULL, id, updated, ?, ? FROM session WHERE id = ?"
            self.db.execute(f"INSERT INTO message {row}", (role, text, id))
        self.db.execute("COMMIT")


@pytest.fixture
def log(home):
    return extend(home)


@pytest.fixture
def jotter(home, log):
    path = home.path / ".jotter/jotter.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        yield Jotter(path, db)


@pytest.fixture
def client(home, jotter):
    with home.client() as client:
        yield client


def cut(client, run):
    client.run_prepare(run=run.run_id)
    return client.run_watch(run=run.run_id)


def snippets(run):
    return "".join(path.read_text() for path in Path(run.path).glob("plan/*/snippet.md"))


def test_its_sessions_are_listed_counted_mined_and_verified_beside_files(home, jotter, client):
    home.add(Session().turn("from a file"))
    before = jotter.path.read_bytes()

    [source] = [each for each in client.source_list().sources if each.path.endswith(".jotter")]
    assert (source.sessions_by_harness, source.problems) == ({"jotter": 3}, [])
    coverage = client.run_preview(selection=EVERYTHING)
    assert {each.harness: each.sessions for each in coverage.harnesses} == {"pi": 1, "jotter": 3}
    narrow = {"harnesses": ["jotter"], "since": "2026-03-08", "excludeSessions": ["s2"]}
    coverage = client.run_preview(selection=EVERYTHING | narrow)
    assert (coverage.sessions, coverage.excluded, coverage.catalogued) == (1, 1, 4)
    stats = client.stats_query(range="all", harnesses=["jotter"])
    assert (stats.response_cycles, stats.llm_calls, stats.tokens.input) == (6, 6, 600)

    folder = home.mine()
    top = findings(folder)[0]
    cited = {(each["source"], each["line"]) for each in top["evidence"] if not each["context"]}
    assert (top["sessions"], cited) == (3, {(f"{jotter.path}#s{n}", 3) for n in range(3)})
    assert client.run_verify(run=str(folder)).problems == []
    pins = json.loads((folder / "selection.json").read_text())["files"]
    assert [(pin["key"], pin["end"]) for pin in pins if pin["path"] == str(jotter.path)] == [
        ("s0", "8"),
        ("s1", "10"),
        ("s2", "12"),
    ]
    assert jotter.path.read_bytes() == before


def test_a_write_to_the_log_alone_is_seen_and_only_its_session_is_read(jotter, client, log):
    jotter.turn("s2", "x" * 2 * BLOCK_BYTES)
    assert client.stats_query(range="all").response_cycles == 7
    log.take()

    jotter.turn("s1", "a short session is read afresh")
    jotter.turn("s2", "and a long one from where it stood")

    assert client.stats_query(range="all").response_cycles == 9
    assert log.take() == [("s1", [1, 2, 3, 4, 5, 6]), ("s2", [7, 8])]
    assert (client.run_preview(selection=EVERYTHING).sessions, log.take()) == (3, [])


def test_a_watch_reads_a_new_row_unasked(jotter, client, log):
    client.run_preview(selection=EVERYTHING)
    log.take()

    # It writes again each time, since the watch may not have begun.
    assert wait_for(lambda: jotter.turn("s0", "more") or log.reads())[0]["name"] == "s0"


def test_a_row_added_after_the_confirmation_is_left_out_of_the_cut(jotter, client):
    run = confirmed(client)
    jotter.turn("s1", "a later thought")

    assert cut(client, run).state == "completed"
    assert "Release version 1.1" in snippets(run)
    assert "a later thought" not in snippets(run)
    assert client.run_verify(run=run.run_id).problems == []


@pytest.mark.parametrize(
    ("change", "how"),
    [
        ("UPDATE message SET text = 'Release version 9.9' WHERE id = 3", "rewritten"),
        ("DELETE FROM message WHERE id = 4", "rewritten"),
        ("DELETE FROM session WHERE id = 's1'", "deleted"),
    ],
)
def test_any_other_change_is_refused_until_it_is_confirmed(home, jotter, client, log, change, how):
    run = confirmed(client)
    log.take()
    jotter.db.execute(change)  # The session's stamp does not tell of it.

    assert f"{jotter.path}#s1 was {how}" in cut(client, run).failure.message

    assert home.json("resume", run.run_id, "--yes")["state"] == "completed"
    assert ("9.9" in snippets(run)) == ("9.9" in change)
    assert {name for name, _ in log.take()} <= {"s1"}


def test_a_forks_copies_belong_to_the_parent_that_its_key_names(home, jotter, client):
    jotter.start("fork", MARCH - WEEK, parent="s0")
    copies = "SELECT NULL, 'fork', time, role, text FROM message WHERE session = 's0'"
    jotter.db.execute(f"INSERT INTO message {copies}")

    pins = json.loads((Path(confirmed(client).path) / "selection.json").read_text())["files"]

    assert {pin["key"]: pin["copies"] for pin in pins if pin["copies"]} == {"fork": [[0, 3]]}
    assert client.stats_query(range="all").response_cycles == 6


def test_sessions_go_with_their_rows_or_their_database_and_come_back_with_it(jotter, client):
    def listed():
        coverage = client.run_preview(selection=EVERYTHING)
        return coverage.sessions, coverage.damaged.files

    assert listed() == (3, 0)
    jotter.db.execute("DELETE FROM session WHERE id = 's0'")
    assert listed() == (2, 0)
    jotter.db.execute("ALTER TABLE session RENAME TO away")
    assert listed() == (0, 1)
    jotter.db.execute("ALTER TABLE away RENAME TO session")
    assert listed() == (2, 0)
    jotter.path.unlink()
    assert listed() == (0, 0)


def test_a_consumer_that_failed_is_offered_the_sessions_again(client, log):
    log.set("fail", "commit")
    assert (client.run_preview(selection=EVERYTHING).sessions, log.take()) == (3, [])
    log.set("fail", None)

    client.run_preview(selection=EVERYTHING)

    assert [name for name, _ in log.take()] == ["s0", "s1", "s2"]
