"""The offer of the archive, and the date that it names."""

from datetime import UTC, datetime, timedelta

import pexpect
import pytest

from minerd.harnesses.claude_code import retention
from support.archive import add_claude, age, held, set_cleanup

HINT = "miner archive on"


@pytest.mark.parametrize(
    ("own", "project", "managed", "days"),
    [
        (None, None, None, 30),
        (90, None, None, 90),
        (90, 7, None, 7),
        (None, 365, None, 30),
        (90, 7, 14, 14),
        (0, None, None, 30),
        ("forever", None, None, 30),
        (True, None, None, 30),
    ],
)
def test_claude_codes_settings_decide_how_long_it_keeps_a_session(
    tmp_path, monkeypatch, own, project, managed, days
):
    monkeypatch.setattr(retention, "_MANAGED", tmp_path / "etc")
    set_cleanup(tmp_path / "moved", own)
    set_cleanup(tmp_path / "shop/.claude", project, "settings.local.json")
    set_cleanup(tmp_path / "etc", managed, "managed-settings.json")
    found = retention.retention({"CLAUDE_CONFIG_DIR": str(tmp_path / "moved")}, tmp_path / "shop")
    assert (found.folder, found.days) == (tmp_path / "moved/projects", days)


def test_it_is_due_only_where_a_harness_will_delete_something(home, client):
    home.add_corrections(1)
    assert client.archive_offer().expiries == []
    path = age(add_claude(home), 50)
    add_claude(home)
    set_cleanup(home.path / ".claude", 3650)
    assert client.archive_offer().expiries == []
    set_cleanup(home.path / ".claude", 60)
    (expiry,) = client.archive_offer().expiries
    end = datetime.fromtimestamp(path.stat().st_mtime, UTC) + timedelta(days=60)
    assert (expiry.next_date, expiry.sessions, expiry.overdue) == (str(end.date()), 2, 0)
    assert client.archive_offer().expiries == []
    set_cleanup(home.path / ".claude", 30)
    assert "1 session is that old already" in home.miner("doctor").stdout


@pytest.mark.parametrize("first", ["mine --all-projects --yes", "service install --no-enable"])
def test_a_script_is_told_once_and_nothing_is_turned_on(home, first):
    add_claude(home)
    told = home.miner(*first.split(), "--json").stderr
    assert HINT in told
    assert "Your oldest will go on" in told
    assert HINT not in home.miner("mine", "--all-projects", "--yes").stderr
    assert not home.json("archive", "status")["on"]


@pytest.mark.parametrize("answer", ["y", ""])
def test_a_person_is_asked_once(home, answer):
    path = add_claude(home)
    with home.terminal("doctor") as terminal:
        terminal.expect("(?s)not redacted.*Turn the archive on")
        terminal.sendline(answer)
        terminal.expect(pexpect.EOF)
    assert held(home, path) == (path.read_bytes() if answer else None)
    with home.terminal("service", "install", "--no-enable") as terminal:
        terminal.expect(pexpect.EOF)
        assert "Turn the archive on" not in terminal.before
