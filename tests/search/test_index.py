"""The index's life: built when asked, kept current, private, and disposable."""

import random
import stat
import sys

import pytest

from support.history import Session
from support.waiting import wait_for

PASSWORD = "kq7zvx93plm2w8"


def found(home, query, *flags, **how):
    return [
        hit["text"] for hit in home.json("search", query, "--all-projects", *flags, **how)["hits"]
    ]


def files(home):
    return sorted((home.minerd / "cache/search").glob("*.sqlite"))


def long_session():
    """It is long enough for the catalog to read only what is appended."""
    return Session(id="long").turn("Look at the logs").bash("cat log", "all is well\n" * 30_000)


def append(path, session):
    with path.open("ab") as file:
        file.write(session.encode()[path.stat().st_size :])


def count_reads_from_the_start(home):
    home.customize(f"""
        from minerd.catalog import reading

        whole = reading.read_whole

        def counted(*arguments):
            with open({str(home.path / "reads")!r}, "a") as file:
                file.write(".")
            return whole(*arguments)

        reading.read_whole = counted
    """)
    return lambda: len((home.path / "reads").read_text())


def test_the_first_search_builds_a_private_index_and_says_so(home):
    home.add_corrections()
    home.miner("preview", "--all-projects")
    assert not (home.minerd / "cache/search").exists()
    assert "Built the search index" in home.miner("search", "changelog", "--all-projects").stderr
    assert home.miner("search", "changelog", "--all-projects").stderr == ""
    [file] = files(home)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [0o600, 0o700]
    assert "changelog" not in str(home.whole_log())


def test_a_daemon_loads_nothing_of_search_before_it_is_used(home):
    code = (
        "import sys, minerd.app.lifetime;"
        "print([name for name in sys.modules if name.startswith('minerd.search.')])"
    )
    assert home.spawn(sys.executable, "-c", code).communicate()[0] == "['minerd.search.index']\n"


def test_it_follows_new_grown_rewritten_and_deleted_sessions(home, index_text):
    session = Session().turn("Feed the axolotl")
    path = home.add(session)
    home.add(Session().turn("Groom the quokka"))
    assert found(home, "axolotl") == ["Feed the axolotl"]
    append(path, session.turn("Bathe the axolotl"))
    assert sorted(found(home, "axolotl")) == ["Bathe the axolotl", "Feed the axolotl"]
    Session().turn("Walk the wombat").write(path)
    assert (found(home, "axolotl"), found(home, "wombat")) == ([], ["Walk the wombat"])
    wait_for(lambda: "xolotl" not in index_text(home))
    path.unlink()
    assert found(home, "wombat") == []
    wait_for(lambda: "ombat" not in index_text(home))
    assert found(home, "quokka") == ["Groom the quokka"]


def test_it_keeps_current_with_no_command(home, index_text):
    path = home.add(Session().turn("Feed the axolotl"))
    found(home, "axolotl")
    path.unlink()
    home.add(Session().turn("Groom the quokka"))
    wait_for(lambda: "quokka" in (text := index_text(home)) and "xolotl" not in text)


def test_a_removed_source_is_forgotten_but_not_another_callers(home, index_text):
    home.add(Session().turn("Feed the axolotl"))
    Session().turn("Groom the quokka").write(home.path / "added/a.jsonl")
    Session().turn("Walk the wombat").write(home.path / "other/a.jsonl")
    other = {"PI_CODING_AGENT_SESSION_DIR": str(home.path / "other")}
    home.miner("sources", "add", home.path / "added")
    assert len(found(home, "quokka OR wombat", env=other)) == 2
    home.miner("sources", "remove", home.path / "added")
    wait_for(lambda: "uokka" not in index_text(home))
    assert found(home, "quokka OR wombat OR axolotl") == ["Feed the axolotl"]
    assert "wombat" in index_text(home)


def test_a_session_that_comes_back_is_found_again(home):
    home.add(Session().turn("Feed the axolotl"))
    found(home, "axolotl")
    home.miner("daemon", "stop")
    away = home.source.rename(home.path / "unmounted")
    assert found(home, "axolotl") == []
    away.rename(home.source)
    assert found(home, "axolotl") == ["Feed the axolotl"]


def test_an_append_costs_only_itself_and_earlier_secrets_stay_hidden_in_it(home, index_text):
    reads = count_reads_from_the_start(home)
    session = long_session().bash("cat .env", f"DB_PASSWORD={PASSWORD}")
    path = home.add(session)
    found(home, "logs")
    append(path, session.turn(f"Try {PASSWORD} on the replica"))
    assert "[redacted:" in found(home, "replica")[0]
    assert reads() == 1
    home.miner("daemon", "stop")  # It remembered the secret, and no file does.
    append(path, session.turn(f"Try {PASSWORD} on the standby"))
    assert "[redacted:" in found(home, "standby")[0]
    assert PASSWORD not in index_text(home)
    kept = (path for path in home.minerd.rglob("*") if path.is_file())
    assert not any(PASSWORD.encode() in path.read_bytes() for path in kept)


@pytest.mark.parametrize("start", [Session, long_session])
def test_a_secret_that_is_given_away_later_is_hidden_in_what_came_before(home, index_text, start):
    session = start().turn(f"Try {PASSWORD} on the replica")
    path = home.add(session)
    assert len(found(home, PASSWORD)) == 1
    append(path, session.bash("cat .env", f"DB_PASSWORD={PASSWORD}"))
    assert found(home, PASSWORD) == []
    assert "[redacted:" in found(home, "replica")[0]
    wait_for(lambda: PASSWORD[2:] not in index_text(home))


def test_a_session_that_is_too_large_to_hold_is_read_twice_to_the_same_end(home):
    home.customize("""
        from minerd.search import sink

        sink._MOST_HELD_BYTES, sink._PASSAGES_AT_ONCE = 5000, 40
    """)
    session = Session().turn(f"Try {PASSWORD} on the replica")
    for number in range(99):
        session.turn(f"Step {number}")
    path = home.add(session.bash("cat .env", f"DB_PASSWORD={PASSWORD}"))
    assert len(found(home, "step", "--limit", 200)) == 99
    assert "[redacted:" in found(home, "replica")[0]
    del session.records[103:]
    session.write(path)
    assert len(found(home, "step", "--limit", 200)) == 50


def test_the_setting_turns_it_off_and_deletes_it(home):
    home.add_corrections()
    found(home, "changelog")
    home.configure("search_index = false")
    home.miner("preview", "--all-projects")
    assert not (home.minerd / "cache/search").exists()
    for command in ("search", "changelog"), ("preview", "--matching", "changelog"):
        refusal = home.refusal(*command, "--all-projects")
        assert (refusal["kind"], "search_index" in refusal["hint"]) == ("search-off", True)
    home.configure("")
    assert len(found(home, "changelog")) == 3


def overwrite_all_but_the_first_page(file):
    file.write_bytes(file.read_bytes()[:4096] + random.Random(1).randbytes(file.stat().st_size))


def flip_a_byte_of_text(file):
    data = bytearray(file.read_bytes())
    data[data.rindex(b"\x28\xb5\x2f\xfd") + 30] ^= 1
    file.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(b"not a database" * 500),
        lambda file: file.rename(file.with_name("older-format.sqlite")),
        overwrite_all_but_the_first_page,
        flip_a_byte_of_text,
    ],
)
def test_a_damaged_index_is_rebuilt(home, damage):
    home.add_corrections()
    found(home, "changelog")
    home.miner("daemon", "stop")
    damage(*files(home))
    home.add(Session(start="2026-04-01T12:00:00Z").turn("Sort the changelog"))
    assert len(found(home, "changelog")) == 4
    assert len(files(home)) == 1


def test_a_crash_in_the_middle_of_a_build_loses_nothing(home):
    home.customize(f"""
        import os
        from minerd.catalog import inventory
        from minerd.search import store

        inventory._JOB_SESSIONS, put = 1, store.Store.put

        def crashing(self, source, *rest):
            put(self, source, *rest)
            if source.endswith("week-3.jsonl") and not os.path.exists({str(home.path / "once")!r}):
                open({str(home.path / "once")!r}, "w").close()
                os._exit(1)  # Its transaction is open.

        store.Store.put = crashing
    """)
    home.add_corrections(5)
    home.miner("search", "changelog", "--all-projects", "--workers", 1, status=1)
    home.kill_daemon()
    assert len(found(home, "changelog")) == 5


def test_an_sqlite_without_fts5_is_named(home):
    home.customize("""
        import sqlite3

        connect = sqlite3.connect

        class Bare(sqlite3.Connection):
            def execute(self, statement, *values):
                return super().execute(statement.replace("USING fts5", "USING absent"), *values)

        sqlite3.connect = lambda *arguments, **how: connect(*arguments, factory=Bare, **how)
    """)
    home.add_corrections()
    assert "FTS5" in home.refusal("search", "changelog", "--all-projects")["message"]
    assert home.json("preview", "--all-projects")["sessions"] == 3
