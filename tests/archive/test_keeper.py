"""The daemon keeps the archive current with no command being run."""

import shutil

import pytest

from support.archive import add_claude, age, copy_of, folder_of, held
from support.history import Session
from support.home import BIN
from support.waiting import wait_for


def copied(home, path):
    return wait_for(lambda: held(home, path) == path.read_bytes())


def test_new_and_grown_sessions_are_copied_also_in_a_source_that_appears_later(home):
    home.configure("archive_settle_seconds = 0.05")
    home.miner("archive", "on", "--yes")
    session = Session().turn("one")
    assert copied(home, home.add(session))
    assert copied(home, home.add(session.turn("two")))


def test_a_failure_is_reported_even_if_the_daemons_own_sync_follows_at_once(home, client):
    path = home.add(Session().turn("one"))
    copy_of(home, path).mkdir(parents=True)
    assert [problem.path for problem in client.archive_on(confirmed=True).problems] == [str(path)]
    assert [problem.path for problem in client.archive_status().problems] == [str(path)]


def test_a_session_that_is_being_written_waits(home):
    home.configure("archive_settle_seconds = 3600")
    home.miner("archive", "on", "--yes")
    home.miner("daemon", "stop")
    busy, settled = home.add(Session().turn("one")), age(home.add(Session().turn("two")), 1)
    home.miner("daemon", "start")
    assert copied(home, settled)
    assert (held(home, busy), home.json("archive", "status")["waiting"]) == (None, 1)


def test_a_service_without_the_users_variables_follows_the_folders_that_they_moved(home):
    home.configure("archive_settle_seconds = 0.05")
    for profile in ("work", "private"):
        moved = {"CLAUDE_CONFIG_DIR": f"~/{profile}", "ANTHROPIC_API_KEY": "hunter2"}
        home.miner("archive", "on", "--yes", env=moved)
    assert "hunter2" not in (folder_of(home) / "on.json").read_text()
    home.kill_daemon()
    before = add_claude(home, config="work")
    home.spawn(BIN / "minerd")
    assert copied(home, before)
    assert copied(home, add_claude(home, config="private"))
    add_claude(home, config="third")
    third = {"CLAUDE_CONFIG_DIR": "~/third"}
    assert "third/projects is not archived" in home.miner("archive", env=third).stdout


def test_a_sync_that_fails_unasked_shows_in_doctor_and_is_tried_again(home):
    home.configure("archive_settle_seconds = 0.05")
    home.miner("archive", "on", "--yes")
    (obstacle := folder_of(home) / "sessions").write_text("")
    path = home.add(Session().turn("one"))
    wait_for(lambda: any(event["event"].startswith("archive.") for event in home.log()))
    (check,) = (c for c in home.json("doctor", status=None)["checks"] if c["name"] == "archive")
    assert "Not a directory" in check["detail"]
    obstacle.unlink()
    assert copied(home, path)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_starts_the_daemon_only_while_the_archive_is_on(home):
    home.miner("service", "install", "--no-enable")
    units = home.path / ".config/systemd/user"
    assert "WantedBy=timers.target" in (units / "minerd-archive.timer").read_text()
    lines = (units / "minerd-archive.service").read_text().splitlines()
    assert "ExecStart=systemctl --user start minerd.service" in lines
    (condition,) = (line for line in lines if line.startswith("Condition"))

    def holds():
        return home.spawn("systemd-analyze", "condition", condition).wait() == 0

    home.miner("status", status=3)
    assert not holds()
    home.miner("archive", "on", "--yes")
    assert holds()
    home.miner("archive", "off")
    assert not holds()
