"""`archive.forget`."""

import shutil

import pytest

from minerd_protocol.errors import ConfirmationNeeded, InvalidParams, NoSessions, StaleCoverage
from support.archive import folder_of, held, sessions
from support.history import Session


def left(home):
    return sorted(path.name.partition(".")[0] for path in folder_of(home).rglob("*.zst"))


def test_it_takes_a_project_a_session_or_whole_sessions_in_a_timeframe(home, client):
    home.add_corrections(3)
    home.add(Session("/home/dev/blog/theme", id="0199-blog").turn("one"))
    home.add(Session(id="parent").turn("one"))
    home.add(Session(id="child").turn("one"), "parent/child.jsonl")
    long = Session(start="2026-03-01T12:00:00Z", id="long").turn("one")
    home.add(long.at("2026-04-01T12:00:00Z").turn("two"))
    client.archive_on(confirmed=True)
    shutil.rmtree(home.source)
    empty = {"projects": [""]}, {"harnesses": ["pi"], "until": ""}
    for refused in ({}, {"all": True, "since": "7d"}, {"sessions": ["week"]}, *empty):
        with pytest.raises(InvalidParams):
            client.archive_forget(**refused, confirmed=True)
    for unmatched in ({"sessions": ["parent", "typo"]}, {"projects": ["/home/dev/sho"]}):
        with pytest.raises(NoSessions):
            client.archive_forget(**unmatched, confirmed=True)
    with pytest.raises(ConfirmationNeeded, match="7 only in the archive"):
        client.archive_forget(all=True)
    assert len(left(home)) == 7
    assert client.archive_forget(projects=["/home/dev/blog"], confirmed=True).only_archived == 1
    assert client.archive_forget(sessions=["pare"], confirmed=True).sessions == 2
    dated = client.archive_forget(until="2026-03-09", confirmed=True)
    assert (dated.sessions, dated.straddling) == (2, 1)
    assert (left(home), sessions(client)) == (["long", "week-2"], 2)


def test_no_file_of_minerds_keeps_a_word_of_a_forgotten_session(home, client):
    gone = home.add(Session().turn("the xylophonist owes us money"), "private/a.jsonl")
    home.add(Session().turn("an ordinary matter"))
    client.archive_on(confirmed=True)
    gone.write_bytes(gone.read_bytes().replace(b"money", b"nothing"))
    client.archive_sync()
    gone.unlink()
    search = {"query": "xylophonist", "selection": {"allProjects": True}}
    assert [hit.source for hit in client.session_search(**search).hits] == [str(gone)]
    assert client.archive_forget(sessions=[str(gone)], confirmed=True).earlier_versions == 1
    files = [path for path in home.minerd.rglob("*") if path.is_file()]
    assert [path for path in files if b"ylophon" in path.read_bytes()] == []
    assert len(left(home)) == 1
    assert list(folder_of(home).rglob("private")) == []
    assert client.session_search(**search).hits == []


def test_a_forgotten_session_that_is_still_on_disk_comes_back_only_on_request(home, client):
    session = Session().turn("one")
    path = home.add(session)
    client.archive_on(confirmed=True)
    home.add(Session().turn("not copied yet"))
    assert client.archive_forget(projects=["/home/dev/shop"], confirmed=True).on_disk == 2
    path.unlink()
    moved = home.add(session.turn("two"), f"elsewhere/{path.name}")
    client.archive_off()
    home.miner("daemon", "stop")
    assert "2 still on disk and left out" in home.miner("archive", "on", "--yes").stdout
    assert (left(home), sessions(client)) == ([], 2)
    assert client.archive_sync(include_forgotten=True).copied == 2
    assert held(home, moved) == session.encode()


def test_a_confirmation_covers_only_what_was_shown(home, client):
    home.add(Session().turn("one"))
    client.archive_on(confirmed=True)
    shown = client.archive_forget(all=True, dry_run=True)
    home.add(Session().turn("two"))
    with pytest.raises(StaleCoverage):
        client.archive_forget(all=True, confirmed=True, plan_id=shown.plan_id)
    assert len(left(home)) == 1


def test_a_terminal_is_asked_and_enter_keeps_everything(home, client):
    home.add_corrections(2)
    client.archive_on(confirmed=True)
    assert "--yes" in home.refusal("archive", "forget", "--all")["hint"]
    for answer, ending, count in (("", "Nothing was removed", 2), ("y", "Removed 2 sessions", 0)):
        with home.terminal("archive", "forget", "--all") as terminal:
            terminal.expect("(?s)This removes 2 sessions.*Forget them")
            terminal.sendline(answer)
            terminal.expect(ending)
        assert len(left(home)) == count
