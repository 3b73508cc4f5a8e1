"""The daemon heals itself, or says exactly what to do."""

import json
import os
import shutil
import socket

import pytest

import minerd
import minerd_protocol
from support.home import confirmed, is_running, record
from support.waiting import wait_for


def pid_of(home, command="start", **how):
    words = ["status"] if command == "status" else ["daemon", command]
    return home.json(*words, **how)["daemon"]["pid"]


@pytest.mark.parametrize("command", ["status", "start", "stop"])
def test_a_daemon_whose_socket_was_deleted_binds_again(home, command):
    first = home.daemon().pid
    home.socket.unlink()
    assert pid_of(home, command) == first
    assert home.socket.exists() == (command != "stop")


def test_after_a_logout_it_listens_in_the_state_folder_and_is_found_after_the_next_login(home):
    del home.env["MINERD_HOME"]
    (runtime := home.path / "run").mkdir(0o700)
    home.env["XDG_RUNTIME_DIR"] = str(runtime)
    first = pid_of(home)
    shutil.rmtree(runtime)
    daemon = home.json("status")["daemon"]
    assert daemon["socket"] == str(home.path / ".local/state/minerd/minerd.sock")
    assert not runtime.exists()
    runtime.mkdir(0o700)
    assert pid_of(home) == daemon["pid"] == first


def test_a_deleted_lock_is_taken_again(home):
    first, lock = home.daemon(), home.minerd / "state/minerd.lock"
    lock.unlink()
    wait_for(lambda: lock.exists() and lock.read_text())
    assert f"(pid {first.pid}) is already running" in home.spawn("minerd").communicate()[1]


def test_one_that_was_superseded_ends_and_leaves_its_successors_socket(home):
    first = home.daemon()
    first.suspend()
    shutil.rmtree(home.minerd)
    second = home.daemon()
    first.resume()
    wait_for(lambda: not is_running(first))
    assert home.raw().call("daemon.status")["result"]["daemon"]["pid"] == second.pid != first.pid


def test_a_suspended_daemon_is_named_by_every_command(home):
    daemon = home.daemon()
    daemon.suspend()
    commands = ["status"], ["doctor"], ["daemon", "stop"], ["daemon", "restart"], ["runs"]
    try:
        for client in [home.spawn("miner", *words) for words in commands]:
            said = "".join(client.communicate())
            assert f"(pid {daemon.pid}) is suspended" in said
            assert f"kill -CONT {daemon.pid}" in said
            assert client.returncode
    finally:
        daemon.resume()
    assert pid_of(home, "status") == daemon.pid


@pytest.fixture
def installation(home):
    """A copy of the daemon's code, which the test may upgrade."""
    folder = home.path / "installed"
    for package in minerd, minerd_protocol:
        shutil.copytree(package.__path__[0], folder / package.__name__)
    home.env["PYTHONPATH"] += f"{os.pathsep}{folder}"
    home.add_corrections()
    return folder


def upgrade(installation):
    (installation / "minerd/new_in_this_version.py").touch()


@pytest.mark.cold
def test_an_idle_daemon_gives_way_to_an_upgrade(home, installation):
    first = home.daemon()
    upgrade(installation)
    assert record(home.mine())["state"] == "completed"
    assert not is_running(first)


@pytest.mark.cold
def test_a_busy_one_says_so_takes_no_new_run_and_ends_with_its_work(home, installation):
    first = home.daemon()
    home.hold_next_worker()
    run = home.json("mine", "--all-projects", "--yes", "--detach")
    worker = home.held_worker()
    upgrade(installation)
    refusal = home.refusal("mine", "--all-projects", "--yes")
    assert f"upgraded while its daemon (pid {first.pid})" in refusal["message"]
    assert "was upgraded" in home.miner("status").stdout
    (installation / "minerd/search/finding.py").unlink()
    assert home.refusal("search", "--all-projects", "tag")["message"] == refusal["message"]
    worker.resume()
    wait_for(lambda: not is_running(first))
    assert record(run["path"])["state"] == "completed"


def test_an_older_daemon_that_notices_nothing_is_replaced_by_the_client_once_idle(home):
    home.add_corrections(1)
    home.customize("import minerd_protocol; minerd_protocol.VERSION = '0.1.0'")
    older = pid_of(home)
    with home.client("pi", os.getpid(), start=False) as agent:
        run = confirmed(agent)
        assert pid_of(home) == older
        assert "was upgraded" in home.miner("status").stdout
        agent.run_cancel(run=run.run_id)
    assert pid_of(home) != older


def test_the_pipelined_requests_of_a_client_that_has_left_are_not_computed(home):
    daemon = home.daemon()
    asked = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "run.list"}) + "\n"
    last = json.dumps({"jsonrpc": "2.0", "method": "run.show", "params": {"run": "x"}}) + "\n"
    daemon.suspend()
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(home.socket))
        client.sendall((asked * 1000 + last).encode())
    daemon.resume()

    def refused():  # Each lacks a handshake, which the log tells.
        return [event["method"] for event in home.log() if event["event"] == "request.failed"]

    wait_for(lambda: "run.show" in refused())
    assert refused().count("run.list") == 16


def test_a_watch_that_fails_is_reported(home):
    home.add_corrections(1)
    home.customize("""
        import watchfiles
        def watch(*_, **__):
            raise OSError("OS file watch limit reached. about []")
            yield
        watchfiles.watch = watch
    """)
    wait_for(lambda: "max_user_watches" in home.miner("sources").stdout)
    (check,) = (c for c in home.json("doctor")["checks"] if c["name"] == "watching")
    assert (check["status"], str(home.source) in check["detail"]) == ("warning", True)


def test_a_run_whose_folder_is_deleted_says_that_and_advises_no_resume(home):
    home.add_corrections()
    home.hold_next_worker()
    client = home.spawn("miner", "mine", "--all-projects", "--yes")
    worker = home.held_worker()
    shutil.rmtree(home.workdir)
    worker.resume()
    said = client.communicate()[1]
    assert "folder was deleted or moved" in said
    assert "miner resume" not in said


def test_no_run_is_put_into_a_source(home):
    home.add_corrections(1)
    (link := home.path / "link").symlink_to(home.source)
    before, earlier = sorted(home.source.rglob("*")), home.mine()
    for words in ["mine", "--all-projects"], ["reuse", earlier, "Why?"]:
        refusal = home.refusal(*words, "--yes", "--workdir", link / "runs", status=None)
        assert "where minerd only reads" in refusal["message"]
    assert sorted(home.source.rglob("*")) == before
    home.miner("sources", "add", home.path)
    assert home.mine().parent == home.workdir


@pytest.mark.parametrize(
    ("pause", "setting", "said"),
    [
        (0.01, "analyst_deadline_seconds = 0.3", "had not answered after 0.3 seconds"),
        (0, "max_analyst_stderr_bytes = 5000", "more to stderr than max_analyst_stderr_bytes"),
    ],
)
def test_an_analyst_that_only_writes_to_stderr_is_ended(home, pause, setting, said):
    home.add_corrections(1)
    home.configure(setting)
    stuck = f"sh -c 'while :; do echo waiting >&2; sleep {pause}; done'"
    done = home.miner(
        "mine",
        "Why?",
        "--all-projects",
        "--yes",
        "--analyst",
        "command",
        "--command",
        stuck,
        status=1,
    )
    assert said in done.stderr
