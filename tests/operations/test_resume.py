"""Resuming does only what is missing, and overwrites nothing unasked."""

import shutil
from pathlib import Path

import pytest

from support.coordinator import do_task, do_the_rest, prepared, write_answer
from support.history import Session
from support.home import confirmed, findings, record

AS_COORDINATOR = "--analyst", "coordinator"


@pytest.fixture
def client(home):
    home.add_corrections()
    with home.client() as client:
        yield client


def test_a_cancelled_run_keeps_its_id_goal_and_results_and_needs_no_source(home, client):
    run = prepared(client, delegates=True)
    do_task(client, run.run_id)
    home.miner("cancel", run.run_id)
    shutil.rmtree(home.source)
    resumed = home.json("resume", run.run_id, *AS_COORDINATOR, "--concurrency", 2)
    assert (resumed["runId"], resumed["goal"]) == (run.run_id, "What recurs?")
    assert (resumed["options"]["delegates"], resumed["options"]["concurrency"]) == (False, 2)
    with home.client() as fresh:
        assert do_the_rest(fresh, run.run_id) == ["T0002", "T0003", "R1/S0001"]
    before = record(run.path)
    assert home.json("resume", run.run_id)["state"] == "completed"
    assert record(run.path) == before


def test_signals_can_finish_what_a_coordinator_began_and_the_summary_says_who_did_what(
    home, client
):
    run = prepared(client)
    do_task(client, run.run_id)
    assert home.json("resume", run.run_id)["analyst"] == "coordinator"
    home.miner("resume", run.run_id, "--analyst", "signals")
    summary = Path(run.path, "summary.md").read_text()
    assert "used no model" not in summary
    assert "`coordinator`: 1 task" in summary
    assert "`signals`: 2 tasks" in summary
    assert home.json("verify", run.run_id)["ok"]


def test_without_a_cut_the_sources_are_covered_afresh_with_the_same_exclusions(home, client):
    run = client.run_open().run_id
    selected = client.run_select(
        run=run, selection={"allProjects": True, "excludeSessions": ["week-0"]}
    )
    client.run_confirm(run=run, coverage_id=selected.coverage_id, goal="Kept", detail="full")
    client.run_cancel(run=run)
    home.add(Session().turn("A new session"))
    resumed = home.json("resume", run, "--yes")
    assert (resumed["coverage"]["sessions"], resumed["coverage"]["excluded"]) == (3, 1)
    assert (resumed["state"], resumed["goal"], resumed["options"]["detail"]) == (
        "completed",
        "Kept",
        "full",
    )


def test_a_run_at_work_is_not_resumed(home, client):
    assert home.refusal("resume", confirmed(client).run_id, "--yes")["kind"] == "run-active"


def test_an_edited_result_waits_for_review_and_is_accepted_only_if_it_passes(home, client):
    run = prepared(client)
    while do_task(client, run.run_id):
        pass
    published = Path(run.path, "analyze/T0002/analysis.md")
    original = published.read_text()
    published.write_text(original.replace("you forgot", "you never wanted"))
    finish = "finish", run.run_id, "--coverage-verified", "--workers-finished"
    for command in (finish, ("resume", run.run_id, *AS_COORDINATOR)):
        (doubt,) = home.refusal(*command)["data"]["review"]
        assert (doubt["taskId"], doubt["path"]) == ("T0002", str(published))
    accept = "resume", run.run_id, *AS_COORDINATOR, "--accept", "T0002"
    assert "The quote is not in" in home.refusal(*accept)["message"]
    assert "never wanted" in published.read_text()
    published.write_text(original.replace("is forgotten", "is always late"))
    home.miner(*accept)
    with home.client() as fresh:
        assert fresh.task_next(run=run.run_id).attempt == 2  # The synthesis rested on the old text.
        assert do_the_rest(fresh, run.run_id) == ["R1/S0001"]
    assert "always late" in published.read_text()


@pytest.mark.parametrize(
    ("decision", "left"), [("--accept", ["T0002"]), ("--set-aside", ["T0001", "T0002"])]
)
def test_a_file_that_was_never_reported_is_neither_counted_nor_overwritten(
    home, client, decision, left
):
    run = prepared(client)
    task = client.task_next(run=run.run_id)
    Path(task.output_path).write_text(written := "Unreported.\n\n" + write_answer(task))
    resume = "resume", run.run_id, *AS_COORDINATOR
    assert home.refusal(*resume)["data"]["assertion"] == "workersFinished"
    assert "never reported" in home.refusal(*resume, "--workers-finished")["message"]
    home.miner(*resume, "--workers-finished", decision, "T0003", status=2)
    home.miner(*resume, "--workers-finished", decision, "T0001")
    with home.client() as fresh:
        assert do_the_rest(fresh, run.run_id) == [*left, "T0003", "R1/S0001"]
    assert written in [path.read_text() for path in Path(run.path).glob("analyze/T0001/*.md")]


def test_a_commit_that_a_crash_kept_from_being_published_is_completed_not_redone(home, client):
    run = prepared(client)
    do_task(client, run.run_id)
    home.kill_daemon()
    folder = Path(run.path, "analyze/T0001")
    (folder / "analysis.md").rename(folder / "attempt-1.md")
    assert do_the_rest(client, run.run_id) == ["T0002", "T0003", "R1/S0001"]
    assert findings(run.path)[0]["occurrences"] == 3


def test_a_run_that_is_moved_while_it_waits_goes_on_at_its_new_place(home, client):
    run = prepared(client)
    do_task(client, run.run_id)
    moved = shutil.move(run.path, home.path / "renamed")
    assert do_the_rest(client, str(moved)) == ["T0002", "T0003", "R1/S0001"]
    assert home.json("show", run.run_id)["path"] == str(moved)
