"""The systemd units, socket activation and `miner doctor`."""

import plistlib
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support.home import BIN, confirmed, record
from support.raw import Raw
from support.waiting import wait_for

needs_systemd = pytest.mark.skipif(
    not (shutil.which("systemd-analyze") and shutil.which("systemd-socket-activate")),
    reason="systemd's tools are not installed",
)


def checks(home, **how):
    return {check["name"]: check for check in home.json("doctor", **how)["checks"]}


@needs_systemd
def test_the_installed_units_pass_systemds_own_check_whatever_the_paths(home):
    odd = home.path / 'my "100%" home'
    units = home.json("service", "install", "--no-enable", env={"MINERD_HOME": str(odd)})["units"]
    (runtime := home.path / "run").mkdir(0o700)
    verified = subprocess.run(
        ["systemd-analyze", "--user", "verify", "--recursive-errors=yes", *units],
        env=home.env | {"XDG_RUNTIME_DIR": str(runtime)},
        capture_output=True,
        text=True,
    )
    assert (verified.returncode, verified.stderr) == (0, "")
    service, listener = (
        home.path / ".config/systemd/user" / f"minerd.{n}" for n in ("service", "socket")
    )
    assert f'ExecStart="{BIN}/minerd"' in service.read_text()
    assert f"ListenStream={odd}/minerd.sock".replace("%", "%%") in listener.read_text()


def test_without_systemd_install_says_what_is_left_to_do_and_uninstall_undoes_it(home):
    home.env["PATH"] = str(BIN)
    assert "enable --now minerd.socket" in home.miner("service", "install").stdout
    assert checks(home)["service"]["status"] == "ok"
    assert len(home.json("service", "uninstall")["removed"]) == 4
    assert list((home.path / ".config/systemd/user").iterdir()) == []


@needs_systemd
def test_an_activated_daemon_is_ready_only_after_recovery_and_leaves_the_socket(home):
    home.add_corrections(1)
    with home.client() as client:
        run = confirmed(client)
        home.kill_daemon()
    home.socket.unlink()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
        notices.bind(str(home.path / "notify"))
        service = activator(home, home.socket, {"NOTIFY_SOCKET": str(home.path / "notify")})
        with home.raw() as raw:
            assert notices.recv(100) == b"READY=1"
            assert record(run.path)["state"] == "interrupted"
            assert raw.call("daemon.status")["result"]["daemon"]["pid"] == service.pid
    assert home.json("resume", "last", "--yes")["state"] == "completed"
    home.miner("daemon", "stop")
    assert service.wait() == 0
    assert home.socket.exists()


def test_doctor_gives_a_remedy_for_each_thing_that_is_wrong(home):
    home.env["PATH"] = str(BIN)
    found = checks(home)
    assert {name: check["status"] for name, check in found.items()} == {
        **dict.fromkeys(("daemon", "socket", "versions"), "ok"),
        **dict.fromkeys(("sources", "pi"), "warning"),
    }
    assert "miner sources add" in found["sources"]["remedy"]
    assert "npm install" in found["pi"]["remedy"]
    home.minerd.chmod(0o777)
    home.configure("wrokers = 1")
    found = checks(home, status=1)
    assert found["socket"]["remedy"] == f"chmod 700 {home.minerd}"
    assert found["daemon"]["remedy"] == "Did you mean workers?"


@needs_systemd
def test_a_client_without_the_runtime_folder_reaches_the_service(home):
    del home.env["MINERD_HOME"]
    (runtime := home.path / "run/minerd").mkdir(0o700, parents=True)
    session = {"XDG_RUNTIME_DIR": str(runtime.parent)}
    home.miner("service", "install", "--no-enable", env=session)
    (home.path / ".local/state/minerd/minerd.lock").unlink()
    service = activator(home, runtime / "minerd.sock", session)
    assert home.json("daemon", "start")["daemon"]["pid"] == service.pid


@needs_systemd
def test_the_service_takes_over_from_a_clients_daemon_once_that_is_idle(home):
    del home.env["MINERD_HOME"]
    home.add_corrections(1)
    (runtime := home.path / "run/minerd").mkdir(0o700, parents=True)
    session, first = {"XDG_RUNTIME_DIR": str(runtime.parent)}, home.daemon()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices, home.client() as client:
        notices.bind(str(home.path / "notify"))
        run = confirmed(client)
        notified = session | {"NOTIFY_SOCKET": str(home.path / "notify")}
        service = activator(home, runtime / "minerd.sock", notified)
        with Raw(runtime / "minerd.sock") as waiting:
            assert notices.recv(100) == notices.recv(100) == b"READY=1"  # It has asked once.
            assert home.json("status", env=session)["daemon"]["pid"] == first.pid
            client.run_cancel(run=run.run_id)
            assert waiting.call("daemon.status")["result"]["daemon"]["pid"] == service.pid


def activator(home, path, variables):
    passed = [f"--setenv={name}={value}" for name, value in (home.env | variables).items()]
    service = home.spawn("systemd-socket-activate", "-l", path, *passed, BIN / "minerd")
    wait_for(lambda: "Listening" in service.stderr.readline())
    return service


def test_doctor_asks_for_a_new_unit_in_place_of_one_that_restricts_children(home):
    unit = Path(home.json("service", "install", "--no-enable")["units"][0])
    assert checks(home)["service"]["status"] == "ok"
    unit.write_text(unit.read_text().replace("UMask=0077", "NoNewPrivileges=yes"))
    assert "tar and snaps" in checks(home)["service"]["detail"]


def test_the_launchd_agent_starts_this_daemon_and_is_removed_again(home):
    home.env["PATH"] = str(BIN)
    assert "launchctl bootstrap gui/" in home.miner("service", "install", "--launchd").stdout
    (path,) = (home.path / "Library/LaunchAgents").iterdir()
    agent, first = plistlib.loads(path.read_bytes()), home.daemon()
    assert (path.stem, agent["RunAtLoad"]) == (agent["Label"], True)
    assert checks(home)["service"]["detail"] == f"installed for {BIN}/minerd"
    variables = {"MINERD_HOME": ""} | agent["EnvironmentVariables"]
    service = home.spawn(*agent["ProgramArguments"], env=variables)
    assert "daemon.started" in service.stderr.readline()
    assert home.daemon().pid == service.pid != first.pid
    assert home.json("service", "uninstall")["removed"] == [str(path)]
