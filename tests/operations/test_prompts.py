"""Whole runs at detail `prompts`."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from minerd.operations.verify import verify
from minerd_protocol._wording.goals import STANDING_GOAL
from minerd_protocol.errors import InvalidParams
from support.coordinator import do_the_rest, prepared, report
from support.history import Session
from support.home import findings, record

COMMAND = ["env", "PROMPT_LOG=/dev/null", sys.executable]
INSTANT = (
    "--analyst",
    "command",
    "--command",
    shlex.join([*COMMAND, "-m", "support.instant_analyst"]),
)


@pytest.fixture
def home(shared_home):
    shared_home.add_corrections(3)
    for day in (20, 21):
        failing = Session(start=f"2026-03-{day}T12:00:00Z").human("Run it.")
        failing.bash("python a.py", "bash: python: command not found", 127).bash("python3 a.py")
        shared_home.add(failing.assistant("It ran."))
    yield shared_home
    for folder in (shared_home.source, shared_home.workdir):
        shutil.rmtree(folder, ignore_errors=True)


def failures(folder):
    return [finding for finding in findings(folder) if finding["id"].startswith("R0/")]


def test_the_standing_goal_also_has_the_failures_that_the_analyst_never_saw(home):
    with home.client() as client:
        run = prepared(client, goal=STANDING_GOAL, detail="prompts")
        do_the_rest(client, run.run_id)
        folder = Path(run.path)
        [failure] = failures(folder)
        shown = home.miner("show", folder, failure["id"]).stdout

    assert (run.tasks.total, run.cut.tokens < run.cut.standard_tokens) == (1, True)
    assert "command not found" not in (folder / "plan/T0001/snippet.md").read_text()
    assert (failure["kind"], failure["sessions"]) == ("tool-failure", 2)
    assert findings(folder)[-1] == failure
    assert "command not found" in shown
    assert "python" in (folder / "summary.md").read_text().partition("## Tool failures")[2]
    assert verify(folder).problems == []
    (folder / "plan" / failure["evidence"][0]["task"] / "snippet.md").write_text("Forged")
    assert "was changed" in verify(folder).problems[0]


def test_reuse_narrows_a_cut_without_its_sources_and_then_needs_neither(home):
    wide = home.mine()
    shutil.rmtree(home.source)

    run = home.json("reuse", wide, "What recurs?", "--detail", "prompts", *INSTANT, "--yes")
    shutil.rmtree(wide)

    folder = Path(run["path"])
    assert (run["state"], run["options"]["detail"]) == ("completed", "prompts")
    assert verify(folder).problems == []
    assert not failures(folder)
    assert findings(folder)[0]["sessions"] == 3
    with home.client() as client:
        turns = client.run_context(run=run["runId"], finding=findings(folder)[0]["id"])
        assert [turn.speaker for turn in turns.exchanges[0].turns][:3] == [
            "human",
            "assistant",
            "human",
        ]
        with pytest.raises(InvalidParams, match="cannot be made into"):
            client.run_reuse(run=run["runId"], goal="More?", detail="standard")


def test_again_pays_only_for_the_new_sessions(home):
    first = home.mine("Why?", "--detail", "prompts", *INSTANT)
    home.add(Session(start="2026-04-20T12:00:00Z").turn("Something new."))

    second = Path(home.json("again", first, "--yes")["path"])

    assert (record(second)["tasks"]["total"], record(second)["estimate"]["reused"]) == (2, 1)
    assert verify(second).problems == []


def test_a_paste_that_a_model_takes_for_a_correction_is_a_request_and_verifies(home):
    home.add(Session(start="2026-03-01T12:00:00Z").turn("See:\n```\nFAIL the total is off\n```"))
    with home.client() as client:
        run = prepared(client, detail="prompts")
        task = client.task_next(run=run.run_id)
        Path(task.output_path).write_text(
            '## Seen once\n- [E1] "the total is off" (correction) Sums'
        )
        report(client, run.run_id, task)
        do_the_rest(client, run.run_id)

    [finding] = findings(Path(run.path))
    assert (finding["kind"], finding["evidence"][0]["pasted"]) == ("request", True)
    assert verify(Path(run.path)).problems == []
