"""Sources, coverage and confirmation, through the daemon."""

import shutil
from pathlib import Path

import pytest

from minerd_protocol.errors import NotOwner, StaleCoverage, WrongState
from support.history import Session
from support.home import confirmed, record
from support.waiting import wait_for


def test_with_no_history_it_says_where_it_looked_and_how_to_add_a_source(home):
    complaint = home.miner("mine", "--yes", status=1).stderr
    assert f"{home.source} (Pi's default folder; does not exist)" in complaint
    assert "miner sources add DIR" in complaint


def test_a_project_without_history_points_to_those_that_have_some(home):
    home.add_corrections()
    assert "`miner projects`" in home.refusal("mine", "--yes")["hint"]
    (project,) = home.json("projects")["projects"]
    assert (project["path"], project["sessions"]) == ("/home/dev/shop", 3)


def test_each_caller_gets_its_own_sources_and_added_ones_outlive_the_daemon(home):
    home.add_corrections()
    Session().turn("Hello").write(home.path / "other/s.jsonl")
    elsewhere = {"PI_CODING_AGENT_SESSION_DIR": "other"}
    assert home.json("preview", "--all-projects", env=elsewhere)["sessions"] == 1
    assert home.json("preview", "--all-projects")["sessions"] == 3
    home.miner("sources", "add", "other")
    home.miner("daemon", "restart")
    found = home.json("sources")["sources"]
    assert [source["sessions"] for source in found if source["exists"]] == [3, 1]
    missing = home.miner("sources").stdout.partition("Also looked for, and not there:")[2]
    assert ".codex/sessions" in missing
    assert "other" not in missing.replace(str(home.path), "")
    home.miner("sources", "remove", "other")
    assert home.json("preview", "--all-projects")["sessions"] == 3
    assert "not a folder" in home.refusal("sources", "add", "nowhere", status=2)["message"]


def test_coverage_is_totals_in_the_callers_zone_and_never_a_list_of_sessions(home):
    home.add(Session(start="2026-03-10T23:30:00Z", id="late-night").turn("Hello"))
    arguments = "preview", "--project", "/home/dev", "--until", "2026-03-10"
    assert home.json(*arguments)["lastDate"] == "2026-03-10"
    assert home.json(*arguments, env={"TZ": "Asia/Tokyo"})["sessions"] == 0
    assert "late-night" not in home.miner(*arguments).stdout + str(home.json(*arguments))


def test_the_catalog_follows_appends_and_may_be_deleted_at_any_time(home):
    session = Session().turn("Hello")
    home.add(session, "s.jsonl")
    assert home.json("preview", "--all-projects")["lastDate"] == "2026-03-10"
    (catalog,) = (home.minerd / "cache").rglob("*.sqlite")
    wait_for(
        lambda: (
            home.add(Session("/home/dev/watched"), "new.jsonl")
            and b"watched" in catalog.read_bytes()
        )
    )
    home.add(session.at("2026-04-01T12:00:00Z").turn("Again"), "s.jsonl")
    shutil.rmtree(home.minerd / "cache")
    assert home.json("preview", "--all-projects")["lastDate"] == "2026-04-01"


def test_the_callers_own_session_and_those_of_connected_agents_are_excluded(home):
    home.add_corrections()
    own = {"PI_SESSION_ID": "week-0"}
    with home.client("week-1"):
        coverage = home.json("preview", "--all-projects", env=own)
    assert (coverage["sessions"], coverage["excluded"]) == (1, 2)
    assert home.json("preview", "--all-projects", env=own)["sessions"] == 2


def test_an_unsupported_format_blocks_confirmation_unless_skipped_and_the_summary_says_so(home):
    home.add_corrections()
    home.add(Session(start="2026-05-01T12:00:00Z", version=4).turn("Hello"))
    assert "--skip-unsupported" in home.refusal("mine", "--all-projects", "--yes")["hint"]
    assert "unsupported" not in (home.mine("--until", "2026-04") / "summary.md").read_text()
    summary = (home.mine("--skip-unsupported") / "summary.md").read_text()
    assert "1 session in an unsupported format was skipped" in summary


def test_a_changed_timeframe_needs_fresh_confirmation_and_keeps_the_exclusions(home):
    home.add_corrections()
    with home.client() as client:
        run = client.run_open().run_id
        selection = {"allProjects": True, "excludeSessions": ["week-2"]}
        first = client.run_select(run=run, selection=selection)
        client.run_confirm(run=run, coverage_id=first.coverage_id)
        second = client.run_select(run=run, selection={"allProjects": True, "since": "2026-03-05"})
        assert (first.coverage.sessions, second.coverage.sessions) == (2, 1)
        with pytest.raises(WrongState):
            client.run_prepare(run=run)
        with pytest.raises(StaleCoverage):
            client.run_confirm(run=run, coverage_id=first.coverage_id)
        client.run_confirm(run=run, coverage_id=second.coverage_id)
        client.run_prepare(run=run)
        assert client.run_watch(run=run).tasks.done == 1
        assert client.run_verify(run=run).ok


def test_only_the_owner_confirms_and_prepares(home):
    home.add_corrections()
    with home.client("owner") as owner, home.client("other") as other, pytest.raises(NotOwner):
        other.run_prepare(run=confirmed(owner).run_id)


def test_what_is_appended_after_confirmation_is_left_out(home):
    session = Session().turn("Before the confirmation")
    home.add(session, "s.jsonl")
    with home.client() as client:
        run = confirmed(client)
        home.add(session.turn("After the confirmation"), "s.jsonl")
        client.run_prepare(run=run.run_id)
        assert client.run_watch(run=run.run_id).state == "completed"
    assert "After" not in Path(run.path, "plan/T0001/snippet.md").read_text()


def test_any_other_change_after_confirmation_is_refused_and_leaves_no_cut(home):
    path = home.add(Session().turn("Before the confirmation"))
    with home.client() as client:
        run = confirmed(client)
        path.write_bytes(path.read_bytes().replace(b"Before", b"Behind"))
        client.run_prepare(run=run.run_id)
        ended = client.run_watch(run=run.run_id)
    assert (ended.state, ended.failure.kind) == ("blocked", "source-changed")
    assert str(path) in ended.failure.message
    assert not list(Path(run.path).glob("*plan*"))


def test_the_last_workdir_is_only_a_suggestion(home):
    home.add_corrections()
    home.mine("--workdir", "elsewhere")
    with home.client() as client:
        assert client.run_open().suggestions.workdir == str(home.path / "elsewhere")
    assert home.mine().parent == home.workdir


def test_a_preference_that_can_be_neither_read_nor_saved_only_warns(home):
    home.add_corrections()
    home.daemon()
    (home.minerd / "state/preferences.json").mkdir()
    warnings = home.miner("mine", "--all-projects", "--yes").stderr
    assert f"proposing {home.workdir}" in warnings
    assert "was not remembered" in warnings
    assert record(next(home.workdir.iterdir()))["state"] == "completed"


def test_an_exclusion_that_fits_nothing_is_pointed_out(home):
    home.add_corrections()
    excluded = "--exclude", "week-0", "--exclude", "wek-1", "--exclude-project", "/home/dev/sop"
    assert (
        "exclusion of /home/dev/sop, wek-1"
        in home.miner("preview", "--all-projects", *excluded).stdout
    )
