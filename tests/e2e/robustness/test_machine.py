"""A machine that is short of something. Each daemon has namespaces of its own, so only it is."""

import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.home import findings

UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"]
pytestmark = [
    pytest.mark.cold,
    pytest.mark.skipif(
        not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode != 0,
        reason="user namespaces are not available",
    ),
]


def start_after(home, command):
    script = f"{command} && exec miner daemon start"
    process = home.spawn(*UNSHARE, "sh", "-c", script)
    if process.wait():
        pytest.skip(f"not allowed here: {process.stderr.read()}")
    return home.daemon()


@pytest.mark.parametrize("what", ["watches", "instances"])
def test_without_inotify_every_query_still_sees_every_change(home, what):
    start_after(home, f"echo 0 > /proc/sys/user/max_inotify_{what}")
    with home.client() as client:
        for sessions in (1, 2):
            home.add_corrections(sessions)
            assert client.run_preview(selection={"allProjects": True}).sessions == sessions


def test_a_full_disk_is_named_and_all_goes_on_once_there_is_room(home):
    home.add_corrections()
    home.configure("")
    cache = home.minerd / "cache"
    cache.mkdir()
    daemon = start_after(home, f"mount -t tmpfs -o size=1m tmpfs {cache}")
    disk = Path(f"/proc/{daemon.pid}/root{cache}")

    def fill(but):
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            (disk / "filler").write_bytes(bytes(2 << 20))
        os.truncate(disk / "filler", (disk / "filler").stat().st_size - but)

    fill(but=0)
    refusal = home.refusal("preview")
    assert "disk is full" in refusal["message"]
    assert "space" in refusal["hint"]
    (disk / "filler").unlink()
    assert home.json("preview", "--all-projects")["sessions"] == 3

    fill(but=40_000)  # Enough for the run's folder, but not for its cut.
    run = home.json("mine", "--all-projects", "--yes", "--workdir", cache / "runs", status=1)
    assert run["state"] == "blocked"
    assert "Free some disk space" in run["failure"]["hint"]
    (disk / "filler").unlink()
    assert home.json("resume", "last", "--yes")["state"] == "completed"
    assert findings(disk / Path(run["path"]).relative_to(cache))[0]["sessions"] == 3
