"""The `command` analyst, and what all model analysts share."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from support.history import Session
from support.home import findings, marked_processes, record
from support.waiting import wait_for

INSTANT = shlex.join([sys.executable, "-m", "support.instant_analyst"])


@pytest.fixture(autouse=True)
def _short_pauses(home):
    home.configure("backoff_seconds = 0.01")


@pytest.fixture
def prompts(home):
    """Gives the prompts that were sent since it was last called."""
    log = home.path / "prompts.jsonl"
    log.touch()
    home.daemon()
    home.env["PROMPT_LOG"] = str(log)
    with log.open() as lines:
        yield lambda: [json.loads(line) for line in lines.readlines()]


def mine(home, command=INSTANT, goal="What recurs?", *more, **how):
    arguments = goal, "--all-projects", "--yes", "--analyst", "command", "--command", command
    return home.json("mine", *arguments, *more, **how)


def test_the_answer_names_published_findings_and_forks_count_once(home, prompts):
    parent = Session().turn("Release it").turn("you forgot the release notes")
    home.add(parent, "parent.jsonl")
    for number in range(3):
        home.add(parent.fork().human(f"Thanks {number}"))
    home.add_corrections(1, "/home/dev/blog")
    folder = Path(mine(home)["path"])
    assert sum("you forgot the release notes" in prompt for prompt in prompts()[:-1]) == 1
    document = json.loads((folder / "findings.json").read_text())
    assert document["answer"] == "The changelog, above all (R1/S0001/F1)."
    assert document["findings"][0]["occurrences"] == 2
    summary = (folder / "summary.md").read_text()
    assert summary.startswith("# What recurs?")
    assert "above all (finding 1, 2 times in 2 sessions)." in summary
    assert "rule-based" not in summary


def test_the_same_question_pays_only_for_changed_tasks_and_synthesis(home, prompts):
    home.add_corrections(2)
    first = mine(home)
    assert len(prompts()) == 3
    home.add(Session(start="2026-01-05T12:00:00Z").turn("Go").turn("you forgot an older thing"))
    second = mine(home, INSTANT, "What recurs?", "--workdir", "elsewhere")
    assert ["an older thing" in prompt for prompt in prompts()] == [True, True]
    assert (second["estimate"]["tasks"], second["estimate"]["reused"]) == (1, 2)
    assert findings(second["path"])[0]["occurrences"] == 3
    for run in (first, second):
        assert home.json("verify", run["runId"])["ok"]
    assert mine(home, goal="Another question?")["estimate"]["reused"] == 0
    assert mine(home, f"{INSTANT} --other")["estimate"]["reused"] == 0
    for run in home.json("runs")["runs"]:
        home.miner("delete", run["runId"], "--confirm", run["runId"])
    assert mine(home)["estimate"]["reused"] == 0


def test_no_shell_runs_and_a_missing_program_is_refused_before_the_run(home, prompts):
    home.add_corrections(1)
    assert mine(home, f"{INSTANT} $(touch planted) ; touch planted")["state"] == "completed"
    assert not (home.path / "planted").exists()
    assert "not a program" in mine(home, "no-such-program", status=1)["error"]["message"]
    assert "needs a command" in mine(home, "", status=2)["error"]["message"]
    assert "--analyst pi" in mine(home, INSTANT, "Goal", "--model", "m", status=2)["error"]["hint"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("cat >/dev/null; echo No findings.; echo it broke >&2; exit 3", "status 3: it broke"),
        ("head -c 10 >/dev/null; echo No findings.", "before it had read the whole prompt"),
        ("cat >/dev/null; yes", "max_output_bytes"),
    ],
)
def test_the_answer_of_a_command_that_failed_is_never_accepted(home, script, reason):
    home.add(Session().turn("Say it", "A long answer that fills more than a pipe. " * 1900))
    run = mine(home, shlex.join(["sh", "-c", script]), status=1)
    assert (run["state"], run["tasks"]) == ("blocked", {"total": 1, "done": 0})
    assert reason in run["failure"]["message"]


def test_a_command_that_leaves_even_a_short_prompt_unread_is_not_believed(home):
    home.add_corrections(1)
    assert "before it had read" in mine(home, "echo No findings.", status=1)["failure"]["message"]
    assert "--analyst command" in home.refusal("resume", "last", status=2)["hint"]


def test_tasks_that_keep_failing_do_not_shut_out_the_rest(home, prompts):
    for number in range(12):
        home.add(Session(f"/p{number:02}").turn(f"Say {'no' if number < 10 else 'yes'} {number}"))
    picky = shlex.join(["sh", "-c", "grep 'Say yes' >/dev/null && echo No findings. || echo junk"])
    run = mine(home, picky, "Goal", "--concurrency", 1, status=1)
    assert "2 more were not tried" in run["failure"]["message"]
    resumed = home.json("resume", "last", "--analyst", "command", "--command", picky, status=1)
    assert resumed["tasks"]["done"] == 2


def test_a_bad_config_or_a_deleted_folder_does_not_keep_a_run_from_being_cancelled(home):
    home.add_corrections(1)
    run = mine(home, "sh -c 'touch started; sleep 600'", "Goal", "--detach")
    wait_for((home.path / "started").exists)
    home.configure("wrokers = 1")
    shutil.rmtree(run["path"])
    assert home.json("cancel", run["runId"][:6])["state"] == "cancelled"
    assert (home.json("status")["runs"], marked_processes(run["runId"])) == ([], [])


def test_background_jobs_of_a_command_end_with_the_run(home, prompts):
    home.add_corrections(1)
    run = mine(home, shlex.join(["sh", "-c", f"setsid sleep 600 & exec {INSTANT}"]))
    assert run["state"] == "completed"
    assert marked_processes(run["runId"]) == []


def test_cancel_kills_a_child_that_ignores_sigterm_and_shows_the_clean_up(home):
    home.add_corrections(1)
    run = mine(home, "sh -c 'trap \"\" TERM; touch started; sleep 600'", "Goal", "--detach")
    wait_for((home.path / "started").exists)
    cancelling = home.spawn("miner", "cancel", run["runId"], "--json")
    wait_for(lambda: "reaping children" in home.miner("status").stdout)
    assert json.loads(cancelling.communicate()[0])["state"] == "cancelled"
    assert marked_processes(run["runId"]) == []


def test_an_answer_that_a_crash_left_uncommitted_is_checked_and_not_paid_for_again(home, prompts):
    home.add_corrections(2)
    failing_synthesis = f"tee prompt.$$ | {INSTANT} && ! grep -q Merges: prompt.$$"
    run = mine(home, shlex.join(["sh", "-c", failing_synthesis]), status=1)
    task = Path(run["path"], "analyze/T0002")
    (task / "accepted.json").unlink()
    (task / "analysis.md").rename(task / "attempt-1.md")
    Path(run["path"], "synthesis/R1/round.json").unlink()
    prompts()
    home.miner("resume", "last", "--analyst", "command", "--command", INSTANT)
    assert ["Merges:" in prompt for prompt in prompts()] == [True]
    assert record(run["path"])["tasks"]["done"] == 2
