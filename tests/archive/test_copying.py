"""What is copied, what is kept when a session changes, and what damage costs."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest

from minerd_protocol.errors import ArchiveOff, ConfirmationNeeded
from support.archive import copy_of, earlier_versions, folder_of, held, sessions
from support.extended import extend
from support.history import Session


def test_it_is_off_and_leaves_no_trace_until_the_user_agrees(home, client):
    home.add_corrections()
    home.mine()
    with pytest.raises(ConfirmationNeeded, match="not redacted"):
        client.archive_on()
    with pytest.raises(ArchiveOff):
        client.archive_sync()
    assert "--yes" in home.refusal("archive", "on")["hint"]
    assert not client.archive_status().on
    assert not folder_of(home).exists()


@pytest.mark.skipif(not shutil.which("zstdcat"), reason="zstd is not installed")
def test_a_copy_is_private_and_zstdcat_gives_its_exact_bytes(home, client):
    path = home.add(Session().turn("token = hunter2 ✓" * 500))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b'{"torn\xff')
    status = client.archive_on(confirmed=True)
    assert subprocess.check_output(["zstdcat", copy_of(home, path)]) == path.read_bytes()
    assert status.bytes == copy_of(home, path).stat().st_size < status.original_bytes / 4
    assert (status.sessions, status.first_date, status.only_archived) == (1, "2026-03-10", 0)
    assert {stat.S_IMODE(p.stat().st_mode) for p in folder_of(home).rglob("*")} == {0o600, 0o700}
    assert "hunter2" not in json.dumps(home.whole_log())


def test_only_sessions_are_copied_those_of_a_future_format_too(home, client):
    future = home.add(Session(version=99).turn("one"))
    (home.source / "auth.json").write_text('{"key": "secret"}')
    client.archive_on(confirmed=True)
    assert list(folder_of(home).rglob("*.zst")) == [copy_of(home, future)]


def test_a_database_is_never_copied_and_the_status_says_so(home):

    extend(home)
    (home.path / ".jotter").mkdir()
    with closing(sqlite3.connect(home.path / ".jotter/jotter.db")) as db:
        db.executescript(
            "CREATE TABLE session (id, updated, folder, created, parent);"
            "CREATE TABLE message (id, session, time, role, text);"
            "INSERT INTO session VALUES ('one', 1, '/home/dev/shop', 1000, NULL);"
        )
    status = home.json("archive", "on", "--yes")
    assert (status["sessions"], status["inDatabases"]) == (0, 1)


def test_a_session_is_copied_again_only_when_it_has_changed(home, client):
    session = Session().turn("one")
    path = home.add(session)
    assert [client.archive_on(confirmed=True).copied, client.archive_sync().copied] == [1, 0]
    home.add(session.turn("two"))
    assert (client.archive_status().waiting, client.archive_sync().copied) == (1, 1)
    assert (held(home, path), earlier_versions(home)) == (session.encode(), [])


def test_a_rewrite_that_loses_no_entry_replaces_the_copy(home, client):
    session = Session().turn("one")
    path = home.add(session)
    client.archive_on(confirmed=True)
    session.records[0]["title"] = "Renamed"
    home.add(session)
    client.archive_sync()
    assert (held(home, path), earlier_versions(home)) == (session.encode(), [])


def test_a_rewrite_of_the_same_size_and_time_keeps_what_it_dropped(home, client):
    path = home.add(Session().turn("use hunter2"))
    client.archive_on(confirmed=True)
    before, times = path.read_bytes(), path.stat()
    path.write_bytes(before.replace(b"hunter2", b"XXXXXXX"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert client.archive_sync().earlier_versions == 1
    assert (held(home, path), earlier_versions(home)) == (path.read_bytes(), [before])
    assert (
        "1 earlier version of" in home.miner("archive", "forget", "--earlier-versions", "-y").stdout
    )
    assert (held(home, path), earlier_versions(home)) == (path.read_bytes(), [])
    assert client.archive_sync().forgotten == 0


def test_a_session_that_was_cut_short_keeps_its_longer_copy(home, client):
    session = Session().turn("one")
    short = session.encode()
    path = home.add(session.turn("two"))
    client.archive_on(confirmed=True)
    path.write_bytes(short)
    synced = client.archive_sync()
    assert (synced.copied, synced.waiting, held(home, path)) == (0, 0, session.encode())
    path.write_bytes(short + Session().turn("three").encode().partition(b"\n")[2])
    client.archive_sync()
    assert (held(home, path), earlier_versions(home)) == (path.read_bytes(), [session.encode()])


def test_junk_in_a_sessions_place_does_not_replace_its_copy(home, client):
    path = home.add(Session().turn("one"))
    client.archive_on(confirmed=True)
    whole = path.read_bytes()
    path.write_bytes(b"\0" * len(whole))
    client.archive_sync()
    assert held(home, path) == whole


def flip_a_byte(data):
    return data[:-20] + bytes([data[-20] ^ 0x10]) + data[-19:]


DAMAGES = [flip_a_byte, lambda data: data[:-10], lambda data: data[:30], lambda data: b""]


def damage(copy, how):
    """As a disk does it, with no new time."""
    times = copy.stat()
    copy.write_bytes(how(copy.read_bytes()))
    os.utime(copy, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_a_damaged_copy_is_made_anew_from_its_original(home, client):
    paths = [home.add(Session().turn("one")) for _ in DAMAGES]
    client.archive_on(confirmed=True)
    for path, how in zip(paths, DAMAGES, strict=True):
        damage(copy_of(home, path), how)
    synced = client.archive_sync()
    assert (synced.copied, synced.problems) == (len(paths), [])
    assert [held(home, path) for path in paths] == [path.read_bytes() for path in paths]


def test_a_damaged_copy_with_no_original_is_reported_and_costs_only_itself(home, client):
    whole, *paths = [home.add(Session().turn("one")) for _ in range(len(DAMAGES) + 1)]
    client.archive_on(confirmed=True)
    shutil.rmtree(home.source)
    for path, how in zip(paths, DAMAGES, strict=True):
        damage(copy_of(home, path), how)
    coverage = client.run_preview(selection={"allProjects": True})
    assert (coverage.sessions, coverage.damaged.files) == (1, len(paths))
    said = home.miner("archive", "sync", status=1).stdout
    assert all(f"{path}: its copy in the archive is damaged" in said for path in paths)
    client.archive_forget(sessions=list(map(str, paths)), confirmed=True)
    assert list(folder_of(home).rglob("*.zst")) == [copy_of(home, whole)]


def test_a_copy_from_a_newer_version_is_left_as_it_is(home, client):
    session = Session().turn("one")
    path = home.add(session)
    client.archive_on(confirmed=True)
    copy = copy_of(home, path)
    copy.write_bytes(newer := copy.read_bytes().replace(b'Version":1', b'Version":2'))
    home.add(session.turn("two"))
    assert "newer minerd" in client.archive_sync().problems[0].reason
    assert copy.read_bytes() == newer


def test_off_stops_copying_and_keeps_the_copies(home, client):
    first = home.add(Session().turn("one"))
    client.archive_on(confirmed=True)
    assert "miner archive forget" in home.miner("archive", "off").stdout
    first.unlink()
    second = home.add(Session().turn("two"))
    status = client.archive_status()
    assert (status.on, status.only_archived, sessions(client)) == (False, 1, 2)
    assert held(home, second) is None
