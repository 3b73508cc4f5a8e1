"""What the kernel proves about a previous runtime, with real processes."""

import fcntl
import os
import signal
from pathlib import Path

import psutil
import pytest

from support.coordinator import prepared
from support.home import (
    Home,
    confirmed,
    edit_lease,
    idle_process,
    is_running,
    record,
)


@pytest.fixture
def crashed(home):
    """A confirmed run whose daemon was killed."""
    home.add_corrections(1)
    with home.client() as client:
        run = confirmed(client)
        home.kill_daemon()
    return run


def verdict(home, run):
    shown = home.json("show", run.run_id)
    assert shown["state"] == "interrupted"
    assert shown["previousRuntime"] == record(run.path)["previousRuntime"]
    return shown["previousRuntime"]["verdict"], "; ".join(shown["previousRuntime"]["reasons"])


def test_the_daemon_marks_what_was_in_flight_before_it_answers_and_resumes_nothing(home, crashed):
    home.miner("daemon", "start")
    assert record(crashed.path)["state"] == "interrupted"
    assert record(crashed.path)["previousRuntime"]["verdict"] == "stopped"
    assert "--yes" in home.refusal("resume", "last", status=2)["hint"]
    resumed = home.json("resume", "last", "--yes", "--previous-runtime-stopped", status=2)
    assert "exact id" in resumed["error"]["message"]
    resumed = home.json("resume", crashed.run_id, "--yes", "--previous-runtime-stopped")
    assert (resumed["state"], resumed["lease"]["epoch"], resumed["assertions"]) == (
        "completed",
        2,
        [],
    )


def test_a_bystander_with_the_recorded_pid_means_stopped_and_gets_no_signal(home, crashed):
    bystander = idle_process(home, env={"MINERD_RUN": "0123456789ab:1"})
    edit_lease(crashed.path, pid=bystander.pid)
    assert verdict(home, crashed)[0] == "stopped"
    assert bystander.communicate("\n") == ("", "")
    assert bystander.returncode == 0


def test_an_earlier_boot_means_stopped(home, crashed):
    edit_lease(crashed.path, bootId="an-earlier-boot")
    assert verdict(home, crashed) == (
        "stopped",
        "the machine has restarted since; the run's lock is free",
    )


def test_another_host_is_unknown_until_asserted_and_the_assertion_is_recorded(home, crashed):
    edit_lease(crashed.path, host="another-host")
    assert verdict(home, crashed)[0] == "unknown"
    id = crashed.run_id
    for command in (
        ["resume", id, "--yes"],
        ["resume", id, "--yes", "--workers-finished"],
        ["cancel", id],
        ["delete", id, "--confirm", id],
    ):
        assert home.refusal(*command)["data"]["assertion"] == "previousRuntimeStopped"
    assert home.json("resume", id, "--yes", "--previous-runtime-stopped")["state"] == "completed"
    (assertion,) = record(crashed.path)["assertions"]
    assert (assertion["name"], assertion["epoch"]) == ("previousRuntimeStopped", 1)


def test_a_held_lock_means_alive_and_no_assertion_overrides_it(home, crashed):
    id = crashed.run_id
    with open(Path(crashed.path, "lock")) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert verdict(home, crashed)[0] == "alive"
        edit_lease(crashed.path, host="another-host")
        for command in (["resume", id, "--yes"], ["cancel", id]):
            refusal = home.refusal(*command, "--previous-runtime-stopped", "--workers-finished")
            assert refusal["kind"] == "runtime-alive"
    edit_lease(crashed.path, host=os.uname().nodename)
    assert verdict(home, crashed)[0] == "stopped"


def test_a_suspended_orphan_is_ended_before_the_verdict_is_stopped(home):
    home.hold_next_worker()
    home.add_corrections(1)
    with home.client() as client:
        run = confirmed(client)
        client.run_prepare(run=run.run_id)
        worker = home.held_worker()
        home.kill_daemon()
    assert worker.status() == psutil.STATUS_STOPPED
    assert verdict(home, run)[0] == "stopped"
    assert not is_running(worker)


def test_a_marked_descendant_without_the_lock_is_killed_if_it_ignores_sigterm(home, crashed):
    stubborn = idle_process(
        home,
        env={"MINERD_RUN": f"{crashed.run_id}:1"},
        preexec_fn=lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN),
    )
    assert "ended 1 orphan" in verdict(home, crashed)[1]
    assert stubborn.wait() == -signal.SIGKILL


def test_a_daemon_started_by_a_runs_child_drops_the_marker(home):
    started = home.json("daemon", "start", env={"MINERD_RUN": "0123456789ab:1"})
    assert "MINERD_RUN" not in psutil.Process(started["daemon"]["pid"]).environ()


def test_two_daemons_with_different_homes_cannot_both_own_a_run(home):
    home.add_corrections(1)
    with home.client() as client, Home(preloaded=True) as other:
        other.customize(home.env.get("CUSTOM_CODE", ""))
        run = prepared(client)
        before = record(run.path)
        for command in (["resume", run.path, "--previous-runtime-stopped"], ["cancel", run.path]):
            assert other.refusal(*command)["kind"] == "runtime-alive"
        assert "another daemon" in other.refusal("task", "next", run.path)["message"]
        assert record(run.path) == before
        home.miner("daemon", "stop")
        assert other.json("task", "next", run.path)["taskId"] == "T0001"
        assert record(run.path)["lease"]["daemon"]["pid"] == other.daemon().pid
        assert "another daemon" in home.refusal("task", "next", run.path)["message"]


def test_a_daemon_whose_run_was_taken_by_another_host_writes_no_more(home):
    home.add_corrections(1)
    with home.client() as client:
        run = prepared(client)
    path = Path(run.path, "run.json")
    edit_lease(run.path, host="another-host")
    path.write_text(taken := path.read_text().replace('"epoch": 1', '"epoch": 2'))
    assert home.refusal("task", "next", run.run_id)["kind"] == "lease-lost"
    assert home.json("status")["runs"] == []
    home.miner("daemon", "stop")
    assert path.read_text() == taken
