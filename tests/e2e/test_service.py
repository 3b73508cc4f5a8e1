"""The systemd units, socket activation and `miner doctor`."""

import shutil
import socket
import subprocess

import pytest

from support.home import BIN, confirmed, record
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
        passed = [f"--setenv={name}={value}" for name, value in home.env.items()]
        passed.append(f"--setenv=NOTIFY_SOCKET={home.path / 'notify'}")
        service = home.spawn("systemd-socket-activate", "-l", home.socket, *passed, BIN / "minerd")
        wait_for(lambda: "Listening" in service.stderr.readline())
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
