"""The daemon as a process."""

import json
import signal
import stat

import psutil
import pytest

from support.history import Session
from support.home import confirmed, is_running, record


def test_status_and_stop_start_no_daemon(home):
    assert "not running" in home.miner("status", status=3).stderr
    assert home.refusal("daemon", "stop", status=3)["kind"] == "no-daemon"
    assert not home.minerd.exists()


@pytest.mark.cold
def test_twenty_clients_at_once_get_one_daemon(home):
    clients = [home.spawn("miner", "daemon", "start", "--json") for _ in range(20)]
    pids = {json.loads(client.communicate()[0])["daemon"]["pid"] for client in clients}
    assert len(pids) == 1
    assert [event["event"] for event in home.whole_log()] == ["daemon.started", "daemon.stopped"]


def test_a_second_daemon_is_refused_and_leaves_the_first_serving(home):
    first = home.daemon()
    second = home.spawn("minerd")
    assert "already running" in second.communicate()[1]
    assert second.returncode == 1
    assert home.json("status")["daemon"]["pid"] == first.pid


def test_a_killed_daemons_socket_is_taken_over(home):
    first = home.daemon()
    home.kill_daemon()
    home.miner("status", status=3)
    assert home.json("daemon", "start")["daemon"]["pid"] != first.pid


@pytest.mark.cold
def test_stop_returns_once_the_daemon_is_gone_and_restart_gives_a_new_one(home):
    first = home.daemon()
    assert home.json("daemon", "restart")["daemon"]["pid"] != first.pid
    assert not is_running(first)
    home.miner("daemon", "stop")
    assert not home.socket.exists()
    assert "daemon.stopped" in home.miner("daemon", "logs").stdout


@pytest.mark.cold
def test_the_socket_and_all_state_are_private(home):
    home.add_corrections()
    home.mine()
    for path in [home.minerd, *home.minerd.rglob("*"), home.workdir, *home.workdir.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


@pytest.mark.cold
def test_a_socket_folder_that_others_can_write_is_refused(home):
    home.minerd.mkdir()
    home.minerd.chmod(0o777)
    assert f"chmod 700 {home.minerd}" in home.refusal("projects")["hint"]
    assert not home.socket.exists()


def test_a_home_too_long_for_a_socket_gives_the_remedy(home):
    error = home.refusal("projects", env={"MINERD_HOME": str(home.path / ("x" * 120))})
    assert "shorter path" in error["hint"]


def test_without_minerd_home_the_xdg_folders_are_used_and_found_from_cron(home):
    del home.env["MINERD_HOME"]
    (home.path / "run").mkdir(0o700)
    started = home.json("daemon", "start", env={"XDG_RUNTIME_DIR": str(home.path / "run")})
    assert started["daemon"]["socket"] == str(home.path / "run/minerd/minerd.sock")
    assert (home.path / ".local/state/minerd/minerd.log").exists()
    assert home.json("status")["daemon"] == started["daemon"]


def test_sigterm_reaps_all_children_and_leaves_the_run_interrupted(home):
    home.hold_next_worker()
    home.add_corrections()
    process = home.spawn("minerd")
    assert "daemon.started" in process.stderr.readline()
    with home.client() as client:
        run = confirmed(client)
        client.run_prepare(run=run.run_id)
        worker = home.held_worker()
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 0
    assert not psutil.pid_exists(worker.pid)
    assert record(run.path)["state"] == "interrupted"
    assert record(run.path)["lease"]["released"]


def test_neither_the_log_nor_the_catalog_holds_session_text_or_the_environment(home):
    session = Session().human("PLANTED no, that's wrong").bash("PLANTED", "error: PLANTED", 1)
    path = home.add(session.provider_error("429 PLANTED").message("user", content=[{"PLANTED": 1}]))
    path.write_bytes(path.read_bytes() + b'{"PLANTED\n')
    folder = home.mine("PLANTED goal", env={"API_KEY": "PLANTED"})
    home.miner("show", "last", "PLANTED", status=1)
    home.miner("daemon", "stop")
    assert "PLANTED" in (folder / "plan/T0001/snippet.md").read_text()
    for file in filter(lambda file: file.is_file(), home.minerd.rglob("*")):
        assert b"PLANTED" not in file.read_bytes(), file


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("worker = 2", "Did you mean workers?"),
        ("workers = 0", "workers in"),
        ('detail = "all"', "'conversation', 'standard' or 'full'"),
        ("detail = full", "line 1"),
    ],
)
def test_a_bad_setting_is_named(home, text, named):
    home.configure(text + "\n")
    assert named in home.miner("projects", status=1).stderr


def test_a_changed_config_takes_effect_without_a_restart_however_it_is_saved(home):
    assert home.json("preview")["concurrency"] == 4
    (home.minerd / "config.toml").write_bytes("\ufeff# Größe\r\n\r\nconcurrency = 7\r\n".encode())
    assert home.json("preview")["concurrency"] == 7
