"""A kill or a failed write, at any point, costs no earlier copy."""

import itertools
import random
import resource
import shutil
from contextlib import suppress

import pytest

from minerd_protocol.errors import MinerError
from support.archive import earlier_versions, folder_of, held
from support.history import Session
from support.home import is_running
from support.waiting import wait_for

# A worker is killed at the step that ~/countdown names. It leaves its files as the daemon's death
# would, since only workers write copies.
KILL_AT_A_STEP = """
    import os, signal
    from minerd.archive import copying

    def count():
        with open(os.path.expanduser("~/countdown"), "r+") as file:
            left = int(file.read())
            file.seek(0)
            file.write(f"{left - 1:<9}")
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)

    def counted(operation):
        return lambda *arguments, **how: (count(), operation(*arguments, **how))[1]

    def copy_all(job, copy_all=copying.copy_all):
        kept = os.fsync, os.rename, os.utime
        os.fsync, os.rename, os.utime = map(counted, kept)
        try:
            return copy_all(job)
        finally:
            os.fsync, os.rename, os.utime = kept

    copy_all.__module__ = copying.__name__
    copying.copy_all = copy_all
"""


def noise(size):
    return random.Random(size).randbytes(size // 2).hex()


def test_a_kill_at_any_step_of_a_sync_loses_nothing(home):
    home.configure("archive_settle_seconds = 86400")
    home.customize(KILL_AT_A_STEP)
    countdown = home.path / "countdown"
    countdown.write_text("-1")
    growing = Session().turn("one")
    paths = home.add(growing), home.add(Session().turn("secret"))
    with home.client() as client:
        client.archive_on(confirmed=True)
        old, archived = [p.read_bytes() for p in paths], home.path / "archived"
        shutil.copytree(folder_of(home), archived)
        home.add(growing.turn("two"))
        paths[1].write_bytes(old[1].replace(b"secret", b"hidden"))
        new = [path.read_bytes() for path in paths]
        for step in itertools.count():
            shutil.rmtree(folder_of(home))
            shutil.copytree(archived, folder_of(home))
            countdown.write_text(str(step))
            with suppress(MinerError):
                client.archive_sync()
            if int(countdown.read_text()) >= 0:
                break
            assert held(home, paths[0]) in (old[0], new[0])
            assert old[1] in (held(home, paths[1]), *earlier_versions(home))
            client.archive_sync()
            assert ([held(home, path) for path in paths], earlier_versions(home)) == (new, old[1:])
            assert list(folder_of(home).rglob("*.tmp")) == []
    assert step > 10


def test_a_daemon_that_is_killed_in_the_midst_of_a_copy_leaves_the_earlier_one(home):
    home.configure("archive_settle_seconds = 86400")
    home.customize("""
        import os, signal
        from minerd.archive import copying

        def content(*arguments, content=copying._content):
            for number, piece in enumerate(content(*arguments)):
                if number == 2 and os.path.exists(order := os.path.expanduser("~/kill")):
                    daemon = int(open(order).read())
                    os.unlink(order)
                    os.kill(daemon, signal.SIGKILL)
                    signal.pause()
                yield piece

        copying._content = content
    """)
    session = Session().turn("one")
    path = home.add(session)
    home.miner("archive", "on", "--yes")
    old, daemon = path.read_bytes(), home.daemon()
    home.add(session.turn("two", noise(3_000_000)))
    (home.path / "kill").write_text(str(daemon.pid))
    with home.raw() as raw:
        raw.hello()
        assert raw.call("archive.sync") is None
    wait_for(lambda: not is_running(daemon))
    assert held(home, path) == old
    assert list(folder_of(home).rglob("*.tmp"))
    assert home.json("archive", "sync")["copied"] == 1
    assert (held(home, path), list(folder_of(home).rglob("*.tmp"))) == (session.encode(), [])


@pytest.mark.cold
def test_a_write_that_the_system_refuses_costs_only_that_update(home, client):
    session = Session().turn("one")
    path = home.add(session)
    client.archive_on(confirmed=True)
    old, daemon = path.read_bytes(), home.daemon()
    home.add(session.turn("two", noise(3_000_000)))
    small = home.add(Session(start="2026-04-01T12:00:00Z").turn("three"))
    daemon.rlimit(resource.RLIMIT_FSIZE, (1_000_000, resource.RLIM_INFINITY))
    said = home.miner("archive", "sync", status=1).stdout
    assert f"{path}: it could not be copied: File too large" in said
    assert (held(home, path), held(home, small)) == (old, small.read_bytes())
    assert list(folder_of(home).rglob("*.tmp")) == []
    assert "File too large" in home.miner("doctor").stdout
    daemon.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert (client.archive_sync().problems, held(home, path)) == ([], session.encode())
