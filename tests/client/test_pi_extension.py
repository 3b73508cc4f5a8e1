"""The extension in real Pi."""

import json
import re
from pathlib import Path

import pytest

from minerd.cut.tokens import estimate_tokens
from minerd_client.cli.hosts.pi import EXTENSION
from support.coordinator import prepared
from support.home import BIN, edit_lease, findings, is_running, record
from support.model import Model
from support.offers import ALWAYS, offered
from support.pi_window import Window, assistant
from support.waiting import wait_for


@pytest.fixture
def model(home):
    home.add_corrections(2)
    with Model() as model:
        model.serve_to(home)
        model.script = assistant(analyst="coordinator")
        yield model


def only_run(home):
    (run,) = home.json("runs")["runs"]
    return run


def waiting_coordinator(home, model):
    """A window whose run has its first task open."""
    window = Window(home)
    model.script = assistant("miner_read_task", analyst="coordinator")
    assert "T0001 (analysis), attempt 1" in window.say("start miner")
    model.script = assistant()
    return window


def test_with_no_daemon_pi_starts_none_and_prompts_grow_by_little(home, model):
    Window(home).say("hello")
    assert offered(model.requests[0]).keys() == ALWAYS
    assert estimate_tokens(json.dumps(offered(model.requests[0]))) < 750
    assert "miner" not in model.requests[0]["messages"][0]["content"].replace(str(home.path), "")
    assert not home.minerd.exists()


def test_a_whole_run_from_a_plain_request_to_the_finish(home, model):
    window = Window(home)
    assert "The changelog, above all" in window.say("start miner")
    run = only_run(home)
    assert (run["state"], run["coverage"]["sessions"]) == ("completed", 2)
    assert run["lease"]["agent"]["id"] == window.session["sessionId"]
    assert run["lease"]["agent"]["process"]["pid"] == window.process.pid
    assert findings(run["path"])[0]["occurrences"] == 2
    (dialog,) = window.shown("confirm")
    assert "Sessions     2" in dialog["message"]
    assert "week-0" not in "".join([dialog["message"], *window.results[:3]])
    assert any("miner: " in (event.get("statusText") or "") for event in window.shown("setStatus"))
    entries = map(json.loads, Path(window.session["sessionFile"]).read_bytes().splitlines())
    pointers = [entry["data"] for entry in entries if entry["type"] == "custom"]
    assert pointers == [{"runId": run["runId"], "path": run["path"]}]
    window.say("hello")
    assert offered(model.requests[-1]).keys() == ALWAYS


def test_the_command_opens_the_same_entry_and_only_the_user_can_confirm(home, model):
    model.script = assistant(analyst="signals", confirmed=True)
    window = Window(home)
    window.user = lambda dialog: False
    assert "Declined" in window.say("/miner")
    assert home.json("runs")["runs"] == []
    assert home.json("status")["runs"] == []
    window.user = lambda dialog: dialog.get("options", [False])[0]
    assert "wants to change the plan" in window.say("/miner")
    assert "already has run" in window.say("start miner")
    assert "already has run" in window.command("/miner")
    assert "is cancelled" in window.command("/miner cancel")


def test_the_installed_model_is_proposed_and_one_dialog_has_the_cost(home, model):
    model.script = assistant(goal="Why so slow?")
    window = Window(home)
    window.user = lambda dialog: dialog.get("options", [True])[0]
    assert "The changelog, above all" in window.say("start miner")
    (sizes,), (dialog,) = window.shown("select"), window.shown("confirm")
    assert [option.split()[0] for option in sizes["options"]] == ["prompts", "standard"]
    assert re.search(r"Analyst +pi \(scripted/large\).*Cost +about \$", dialog["message"], re.S)
    assert only_run(home)["options"]["detail"] == "prompts"


def test_two_windows_share_the_daemon_and_leave_out_each_others_sessions(home, model):
    model.script = assistant(analyst="signals")
    windows = [Window(home), Window(home)]
    for window in windows:
        window.say("go on")
    for window in windows:
        window.send(type="prompt", message="start miner")
    for window in windows:
        window.until(type="agent_settled")
    runs = home.json("runs")["runs"]
    assert [(r["state"], r["coverage"]["sessions"], r["coverage"]["excluded"]) for r in runs] == [
        ("completed", 2, 2)
    ] * 2
    assert len({run["lease"]["agent"]["id"] for run in runs}) == 2


def test_cancel_works_during_preparation_while_the_assistant_is_busy(home, model):
    home.hold_next_worker()
    window = Window(home)
    window.send(type="prompt", message="start miner")
    window.until(method="confirm")
    worker = home.held_worker()
    assert "is cancelled" in window.command("/miner cancel")
    assert only_run(home)["state"] == "cancelled"
    assert not is_running(worker)


def test_a_reload_keeps_ownership_and_resumes_nothing(home, model):
    window = waiting_coordinator(home, model)
    before, calls = record(only_run(home)["path"]), len(model.requests)
    window.request("prompt", message="/test-reload")
    assert "T0001 attempt 1" in window.command("/miner status")
    assert (record(only_run(home)["path"]), len(model.requests)) == (before, calls)
    assert "(completed)" in window.say("go on")


def test_a_branch_change_cancels_the_run(home, model):
    window = waiting_coordinator(home, model)
    assert "the branch changed" in window.command("/test-rewind")
    assert only_run(home)["state"] == "cancelled"


def test_a_restart_of_the_daemon_in_mid_run_loses_nothing(home, model):
    window = waiting_coordinator(home, model)
    home.kill_daemon()
    assert "(completed)" in window.say("go on")
    assert only_run(home)["lease"]["epoch"] == 2
    assert home.json("show", "last", "tasks")["tasks"][0]["attempts"] == 1


def test_a_killed_pi_is_proven_gone_and_another_window_resumes_its_run(home, model):
    waiting_coordinator(home, model).process.kill()
    wait_for(lambda: only_run(home)["state"] == "interrupted")
    window = Window(home)
    window.user = lambda dialog: dialog["options"][-1] if "options" in dialog else True
    assert "(completed)" in window.say("/miner resume")
    assert window.shown("input") == []
    assert only_run(home)["lease"]["agent"]["id"] == window.session["sessionId"]


def test_where_proof_is_impossible_cancel_asks_for_the_id_and_each_assertion(home, model):
    with home.client() as client:
        run = prepared(client, delegates=True)
        client.task_next(run=run.run_id)
        home.kill_daemon()
    edit_lease(run.path, host="another-host")
    window = Window(home)
    for typed, outcome in ((run.run_id[:6], "not the run's id"), (run.run_id, "is cancelled")):
        answers = {"input": typed, "confirm": True}
        window.user = lambda dialog, answers=answers: (
            answers.get(dialog["method"]) or dialog["options"][0]
        )
        assert outcome in window.command("/miner cancel")
    assert [dialog["title"] for dialog in window.shown("confirm")] == [
        "Has the earlier runtime stopped?",
        "Have all of its delegates stopped?",
    ]
    assert len(record(run.path)["assertions"]) == 2


def test_delete_has_the_id_typed_and_a_broken_folder_leads_to_repair(home, model):
    kept, broken = home.mine(), home.mine()
    (broken / "run.json").unlink()
    window = Window(home)
    picks = iter([-1, 0])
    window.user = lambda dialog: dialog["options"][next(picks)] if "options" in dialog else True
    assert f"Moved it to {home.workdir}/set-aside" in window.command("/miner runs")
    for typed, remains in (("yes", True), (record(kept)["runId"], False)):
        window.user = lambda dialog, typed=typed: dialog.get("options", [typed])[0]
        window.command("/miner delete")
        assert kept.exists() == remains


def test_setup_installs_the_extension_which_then_finds_minerd_off_the_path(home, model):
    settings = home.path / ".pi/agent/settings.json"
    home.miner("setup", "pi")
    home.miner("setup", "pi")
    assert len(json.loads(settings.read_text())["packages"]) == 1
    home.env["PATH"] = ":".join(p for p in home.env["PATH"].split(":") if p != str(BIN))
    assert "no active run" in Window(home, extension=None).command("/miner status")
    home.miner("setup", "pi", "--remove")
    assert not json.loads(settings.read_text()).get("packages")


def test_without_a_ui_pi_waits_for_its_tools_and_then_exits(home, model):
    home.daemon()
    model.script = assistant(analyst="signals", confirmed=True)

    def printed(prompt):
        return "".join(home.spawn("pi", "-e", EXTENSION, "--print", prompt).communicate())

    assert "Noted." in printed("start miner")
    assert only_run(home)["state"] == "completed"
    assert "no active run" in printed("/miner status")
    printed("/miner runs that failed lately")
    assert [run["state"] for run in home.json("runs")["runs"]] == ["completed"] * 2
