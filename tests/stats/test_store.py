"""The store behind a real daemon: what it holds, how it is cleared, and when it is refused."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from minerd_protocol.errors import StatsOff, StatsRefused
from support.history import Session
from support.tallied import usage
from support.waiting import wait_for


def store_of(home):
    return home.minerd / "state/stats.sqlite"


def cycles(client):
    return client.stats_query(range="all").response_cycles


def test_no_content_reaches_the_store(home):
    session = Session("/home/MARK-user/shop", id="MARK-id", parentSession="/MARK/parent.jsonl")
    session.entry("session_info", name="MARK name").message("system", content="MARK system")
    session.human('<skill name="notes" location="/MARK/SKILL.md">\nMARK body\n</skill>\n\nMARK')
    session.provider_error("429 MARK error").bash("echo MARK", "MARK result", exit_code=1)
    session.call("read", "MARK", path="/MARK/other/SKILL.md").call("bash echo MARK")
    for record in session.records[-2:]:
        record["message"]["model"] = "/home/MARK/models/local.gguf"
    thought = {"type": "thinking", "thinking": "MARK thought"}
    session.assistant("MARK answer", blocks=[thought], usage=usage(), responseId="MARK")
    home.add(session.entry("compaction", summary="MARK", usage=usage()), "MARK/MARK.jsonl")
    failed = {"outcome": "error", "error": "MARK", "calls": [{"id": "MARK", "name": "live"}]}
    steps = [{"kind": "prompt", "time": 1}, {"kind": "response", "time": 2, **failed}]
    with home.client() as client:
        client.stats_ingest(session_id="MARK", cwd="/MARK/blog", steps=steps, outcome="failed")
        assert cycles(client) == 2
    stored = b"".join(path.read_bytes() for path in store_of(home).parent.glob("stats*"))
    assert all(name in stored for name in (b"shop", b"notes", b"other", b"bash", b"local.gguf"))
    assert b"MARK" not in stored + (home.minerd / "state/minerd.log").read_bytes()
    assert store_of(home).stat().st_mode & 0o777 == 0o600


def test_records_follow_the_files_and_outlive_them(home):
    session = Session().turn("one")
    path = home.add(session)
    with home.client() as client:
        assert cycles(client) == 1
        session.turn("two").write(path)
        assert cycles(client) == 2

        def noticed_unasked():
            # Again each time, since the watch may not have begun.
            session.turn("more").write(path)
            with closing(sqlite3.connect(store_of(home))) as db:
                return db.execute("SELECT count(*) FROM cycles").fetchone()[0] > 2

        wait_for(noticed_unasked)
        total = cycles(client)
    path.unlink()
    home.miner("daemon", "stop")
    for catalog in home.minerd.glob("cache/catalog/*"):
        catalog.unlink()
    assert home.json("stats", "--range", "all")["responseCycles"] == total


def test_clear_removes_the_bytes_and_cleared_history_stays_away_until_a_rebuild(home):
    old = Session("/home/dev/telltale").turn("old")
    home.add(old)
    home.add(Session(start="2999-01-01T00:00Z").turn("by a wrong clock"))
    assert home.json("stats", "--range", "all")["responseCycles"] == 2
    assert "--yes" in home.refusal("stats", "clear")["hint"]
    assert (
        "whole store" in home.refusal("stats", "clear", "-y", "--range", "7d", status=2)["message"]
    )
    assert b"telltale" in store_of(home).read_bytes()
    stuck = store_of(home).with_name("stats.sqlite-shm")
    stuck.mkdir()
    said = home.miner("stats", "clear", "--yes").stdout
    assert "2 turns" in said
    assert "no secure erasure" in said
    assert f"Could not remove {stuck}" in said
    stuck.rmdir()
    with home.client() as client:
        for path in home.source.iterdir():
            path.write_bytes(path.read_bytes())
        assert cycles(client) == 0
        assert b"telltale" not in store_of(home).read_bytes()
        home.add(old.at(datetime.now(UTC).isoformat()).turn("new"))
        assert cycles(client) == 1
        assert client.stats_rebuild().stored_cycles == cycles(client) == 3


def test_a_clear_amid_writers_lets_nothing_older_survive(home):
    def keep_reporting(writer):
        with home.client() as client:
            for time in range(1, 25):
                steps = [{"kind": "prompt", "time": time}]
                client.stats_ingest(session_id=str(writer), cwd="/p", steps=steps)

    for number in range(40):
        home.add(Session().turn(f"prompt {number}"))
    with home.client() as client, home.client() as reader, ThreadPoolExecutor() as threads:
        work = [threads.submit(keep_reporting, 1), threads.submit(cycles, reader)]
        wait_for(store_of(home).exists)
        client.stats_clear(confirmed=True)
        for each in work:
            each.result()
        assert cycles(client) == 0


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA user_version = 999; PRAGMA journal_mode = WAL;")


def torn(path):
    with path.open("r+b") as file:
        file.seek(-4096 * 5, os.SEEK_END)
        file.write(b"\xff" * 4096)


def linked(path):
    path.symlink_to(path.rename(path.with_name("elsewhere")))


SPOILERS = {
    "newer": newer,
    "corrupt": torn,
    "not minerd's": lambda path: path.write_text("something else"),
    "is a link": linked,
    "hard link": lambda path: path.with_name("second name").hardlink_to(path),
}


@pytest.mark.parametrize("why", SPOILERS)
def test_a_store_that_cannot_be_trusted_is_refused_untouched_and_mining_works(shared_home, why):
    home, path = shared_home, store_of(shared_home)
    home.add_corrections(2)
    with home.client() as client:
        before = cycles(client)
        SPOILERS[why](path)
        spoilt = {each: each.read_bytes() for each in path.parent.glob("stats*")}
        home.add(Session().turn(why))
        for request in (client.stats_query, client.stats_rebuild):
            with pytest.raises(StatsRefused, match=why):
                request()
        with pytest.raises(StatsRefused):
            client.stats_clear(confirmed=True)
        assert client.run_preview(selection={"allProjects": True}).sessions > 2
        if why == "corrupt":
            assert (home.mine() / "summary.md").exists()
        assert {each: each.read_bytes() for each in path.parent.glob("stats*")} == spoilt
        path.unlink()
        assert cycles(client) == before + 1


def test_with_collection_off_nothing_is_stored(home):
    home.configure("collect_stats = false")
    home.add(Session().turn("go"))
    assert "Collection is off" in home.miner("stats", "--range", "all").stdout
    with home.client() as client:
        client.run_preview(selection={"allProjects": True})
        steps = [{"kind": "prompt", "time": 1}]
        assert not client.stats_ingest(session_id="s", cwd="/p", steps=steps).collecting
        with pytest.raises(StatsOff):
            client.stats_rebuild()
    assert not store_of(home).exists()
    home.configure("")
    assert home.json("stats", "--range", "all")["responseCycles"] == 1


def test_a_file_that_cannot_be_counted_is_mentioned(home):
    home.add(Session(version=99).turn("from the future"))
    assert "1 file could not be read" in home.miner("stats").stdout
