"""SIGKILL at seeded random moments. CRASH_MOMENTS=1000 runs the long version."""

import os
import random
import time
from contextlib import suppress

import psutil
import pytest

from support.archive import held
from support.history import Session
from support.home import findings, is_running, marked_processes
from support.proposals import CHORE, RULE, repository, run_proposing, tree
from support.waiting import wait_for

# A run has two fifths of the moments, and applying, the archive and the index a fifth each.
FIFTH = int(os.environ.get("CRASH_MOMENTS", 15)) // 5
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


def kill_during(home, command, seed, duration):
    """Kills the daemon, a worker or the client. Returns the children that the daemon had."""
    daemon, client = home.daemon(), home.spawn("miner", *command)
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
    return children


def seconds_for(home, command):
    home.daemon()
    started = time.monotonic()
    assert home.spawn("miner", *command).wait() == 0
    return time.monotonic() - started


@pytest.fixture(scope="module")
def undisturbed(shared_home):
    """The source, the findings, and how long a run takes."""
    write_history(shared_home)
    shared_home.daemon()
    started = time.monotonic()
    folder = shared_home.mine(*MINE[3:])
    return shared_home.source, findings_of(shared_home, folder), time.monotonic() - started


@pytest.mark.parametrize("seed", range(2 * FIFTH))
def test_a_run_killed_anywhere_resumes_to_the_same_findings(undisturbed, home, seed):
    source, expected, duration = undisturbed
    home.env["PI_CODING_AGENT_SESSION_DIR"] = str(source)
    children = kill_during(home, MINE, seed, duration)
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


@pytest.mark.parametrize("seed", range(FIFTH))
def test_a_change_killed_anywhere_is_made_once_and_can_be_undone(home, seed):
    project = repository(home.path / "shop", {"AGENTS.md": b"- Keep prices in cents.\r\n"})
    before, run = (
        tree(project),
        run_proposing(home, [project], RULE, CHORE, harnesses=["claude-code"]),
    )
    command = "apply", run, 1, 2, "--yes"

    def undo_all():
        for _ in range(2):
            home.miner("undo", "last")
        assert tree(project) == before

    duration, applied = seconds_for(home, command), tree(project)
    undo_all()
    kill_during(home, command, seed, duration)
    assert (project / "AGENTS.md").read_bytes() in (before["AGENTS.md"], applied["AGENTS.md"])
    home.miner(*command)
    assert tree(project) == applied
    with home.client() as client:
        assert [each.mark.status for each in client.run_findings(run=run).findings] == [
            "applied"
        ] * 2
    undo_all()


@pytest.mark.parametrize("seed", range(FIFTH))
def test_a_sync_killed_anywhere_keeps_each_copy_and_the_next_completes_it(home, seed):
    home.configure("archive_settle_seconds = 86400")
    write_history(home)
    duration = seconds_for(home, ["archive", "on", "--yes"])
    old = {path: path.read_bytes() for path in home.source.iterdir()}
    new = {path: data + data.splitlines(keepends=True)[-1] for path, data in old.items()}
    for path, data in new.items():
        path.write_bytes(data)
    kill_during(home, ["archive", "sync"], seed, duration)
    assert all(held(home, path) in (old[path], new[path]) for path in old)
    status = home.json("archive", "sync")
    assert (status["sessions"], status["earlierVersions"], status["problems"]) == (24, 0, [])
    assert {path: held(home, path) for path in new} == new


SEARCH = "search", "--all-projects", "changelog OR feature", "--limit", 1000


@pytest.fixture(scope="module")
def searched(undisturbed, shared_home):
    """The source, every hit, and how long the first search takes."""
    duration = seconds_for(shared_home, [*SEARCH[:-1], 1])
    return undisturbed[0], places_of(shared_home.json(*SEARCH)), duration


def places_of(found):
    return sorted((hit["source"], hit["line"], hit["text"]) for hit in found["hits"])


@pytest.mark.parametrize("seed", range(FIFTH))
def test_an_index_killed_anywhere_comes_to_have_each_hit_once(searched, home, seed):
    source, expected, duration = searched
    home.env["PI_CODING_AGENT_SESSION_DIR"] = str(source)
    kill_during(home, [*SEARCH[:-1], 1], seed, duration)  # All hits would fill its pipe.
    assert len(expected) == 24 * 24
    assert places_of(home.json(*SEARCH)) == expected
