"""SIGKILL at seeded random moments. CRASH_MOMENTS=200 runs the long version."""

import os
import random
import time
from contextlib import suppress

import psutil
import pytest

from support.history import Session
from support.home import findings, is_running, marked_processes
from support.waiting import wait_for

MOMENTS = int(os.environ.get("CRASH_MOMENTS", 6))
MINE = "mine", "--all-projects", "--yes", "--task-tokens", "2000"


def write_history(home):
    for day in range(1, 25):
        session = Session(f"/home/dev/p{day % 3}", f"2026-03-{day:02}T12:00:00Z", id=f"s{day}")
        for turn in range(12):
            session.human(f"Add feature {day}.{turn}").bash(
                "python app.py", "python: command not found", 127
            )
            session.assistant("Added. " * 40).turn("you forgot to update the changelog again")
        home.add(session)


def findings_of(home, folder):
    """A rule for several projects belongs in a file under the user's own home."""
    return [
        {**each, "files": [file.replace(str(home.path), "~") for file in each.get("files", ())]}
        for each in findings(folder)
    ]


@pytest.fixture(scope="module")
def undisturbed(shared_home):
    """The source, the findings, and how long a run takes."""
    write_history(shared_home)
    shared_home.daemon()
    started = time.monotonic()
    folder = shared_home.mine(*MINE[3:])
    return shared_home.source, findings_of(shared_home, folder), time.monotonic() - started


@pytest.mark.parametrize("seed", range(MOMENTS))
def test_a_run_killed_anywhere_resumes_to_the_same_findings(undisturbed, home, seed):
    source, expected, duration = undisturbed
    home.env["PI_CODING_AGENT_SESSION_DIR"] = str(source)
    daemon, client = home.daemon(), home.spawn("miner", *MINE)
    victim = ("daemon", "worker", "client")[seed % 3]
    time.sleep(random.Random(seed).uniform(0, duration))  # The moment, not a wait.
    if victim == "worker":
        wait_for(lambda: daemon.children() or client.poll() is not None)
    children = daemon.children()
    with suppress(psutil.NoSuchProcess):
        for process in {"daemon": [daemon], "worker": children[:1], "client": [client]}[victim]:
            process.kill()
    assert "Traceback" not in client.communicate()[1]

    wait_for(lambda: victim != "daemon" or not is_running(daemon))
    with home.client() as observer:
        wait_for(lambda: not observer.daemon_status().runs)
    runs = home.json("runs")["runs"]
    run = home.json("resume", runs[0]["runId"], "--yes") if runs else home.json(*MINE)
    assert run["state"] == "completed"
    assert findings_of(home, run["path"]) == expected
    assert home.json("verify", run["runId"])["problems"] == []
    assert run["assertions"] == []
    wait_for(lambda: not any(map(is_running, children)))
    assert marked_processes(run["runId"]) == []
