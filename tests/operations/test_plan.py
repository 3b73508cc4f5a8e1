"""`run.plan`, and the confirmation of what it shows."""

import json
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from minerd_protocol._wording.goals import STANDING_GOAL
from minerd_protocol.errors import InvalidParams, StaleCoverage, WrongState
from support.agent_programs import Provider
from support.harnesses import Codex
from support.home import is_running
from support.model import without_agent_programs
from support.waiting import wait_for

COMMAND = shlex.join([sys.executable, "-m", "support.instant_analyst"])


@pytest.fixture
def home(home):
    without_agent_programs(home)
    home.add_corrections(2)
    home.configure(f"command = {json.dumps(COMMAND)}")
    home.env["PROMPT_LOG"] = str(home.path / "prompts")
    return home


def selected(client):
    run = client.run_open().run_id
    coverage = client.run_select(run=run, selection={"allProjects": True}).coverage_id
    return {"run": run, "coverage_id": coverage}


def started(client, ids, plan):
    client.run_confirm(**ids, plan_id=plan.plan_id)
    client.run_prepare(run=ids["run"])
    return client.run_watch(run=ids["run"], until="prepared")


def trial_cuts(home):
    return list(home.minerd.glob("state/trial-cuts/*"))


def test_a_plan_keeps_and_sends_nothing_and_its_run_is_the_one_that_was_priced(home):
    with home.client() as client:
        ids = selected(client)
        plan = client.run_plan(**ids)
        assert (plan.goal, plan.options.detail, plan.sizes) == (STANDING_GOAL, "prompts", [])
        assert [each.name for each in (plan.analyst, *plan.alternatives)] == ["command", "signals"]
        assert (trial_cuts(home), home.workdir.exists()) == ([], False)
        assert not (home.path / "prompts").exists()
        run = started(client, ids, plan)
        assert (run.estimate, run.awaits_approval) == (plan.size.estimate, False)
        assert (run.cut.tokens, run.path) == (plan.size.tokens, plan.path)
        assert client.run_watch(run=run.run_id).state == "completed"

        # The second plan counts on the first run's analyses, which are gone by its confirmation.
        ids, sent = selected(client), (home.path / "prompts").read_text()
        plan = client.run_plan(**ids)
        assert (plan.size.estimate.tasks, plan.size.estimate.reused) == (0, 1)
        client.run_delete(run=run.run_id, confirmed=True, confirmed_run_id=run.run_id)
        assert started(client, ids, plan).awaits_approval
        assert (home.path / "prompts").read_text() == sent


def test_another_goal_has_both_sizes_and_only_the_latest_plan_is_confirmed_unchanged(home):
    with home.client() as client:
        ids = selected(client)
        rules = client.run_plan(**ids, analyst="signals")
        assert (rules.goal, rules.size, rules.options.detail) == (None, None, "standard")
        both = client.run_plan(**ids, goal="Why?")
        assert [size.detail for size in both.sizes] == ["prompts", "standard"]
        plan = client.run_plan(**ids, goal="Why?", detail="standard")
        assert (plan.size, plan.sizes) == (both.sizes[1], [])
        with pytest.raises(StaleCoverage):
            client.run_confirm(**ids, plan_id=rules.plan_id)
        with pytest.raises(InvalidParams, match="without detail"):
            client.run_confirm(**ids, plan_id=plan.plan_id, detail="full")
        assert started(client, ids, plan).estimate == plan.size.estimate


def test_the_settings_come_before_the_plans_own_defaults(home):
    home.configure('analyst = "coordinator"\ndetail = "conversation"')
    with home.client() as client:
        plan = client.run_plan(**selected(client), goal="Why?")
    assert (plan.analyst.name, plan.size.detail, plan.sizes) == ("coordinator", "conversation", [])
    assert (plan.size.tasks, plan.size.estimate) == (2, None)


def test_a_program_that_cannot_work_is_passed_over_and_the_plan_says_why(home):
    (program := home.path / "bin/pi").parent.mkdir()
    program.write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o755)
    home.env["PATH"] += f":{program.parent}"
    with home.client() as client:
        plan = client.run_plan(**selected(client))
    assert [each.name for each in (plan.analyst, *plan.alternatives)] == ["command", "signals"]
    assert "pi is installed, but cannot work. Pi did not say" in plan.warnings[0]


def test_a_session_that_was_rewritten_is_selected_afresh(home):
    with home.client() as client:
        ids = selected(client)
        (home.source / "shop/week-0.jsonl").unlink()
        with pytest.raises(StaleCoverage, match="week-0"):
            client.run_plan(**ids)
        assert trial_cuts(home) == []


@pytest.mark.parametrize("ending", ["cancel", "crash"])
def test_a_trial_cut_that_is_cut_short_leaves_no_text_behind(home, ending):
    with home.client() as client, home.client() as other, ThreadPoolExecutor(1) as pool:
        ids = selected(client)
        home.hold_next_worker(of_a_run=False)
        planning = pool.submit(client.run_plan, **ids)
        worker = home.held_worker()
        assert trial_cuts(home)
        if ending == "cancel":
            other.run_cancel(run=ids["run"])
            assert isinstance(planning.exception(), WrongState)
        else:
            home.kill_daemon()
            worker.kill()
            home.daemon()
        wait_for(lambda: not trial_cuts(home) and not is_running(worker))
    assert not home.workdir.exists()


def test_the_program_that_wrote_the_history_is_proposed_and_needs_no_flags(home):
    home.configure("")
    shutil.rmtree(home.source)
    session = Codex().turn("you forgot to update the changelog again")
    session.write(home.path / ".codex/sessions/rollout.jsonl")
    with Provider() as provider:
        for name in ("claude", "codex"):
            home.env |= provider.set_up(name, home.path)
        with home.client() as client:
            plan = client.run_plan(**selected(client))
        offered = [each.name for each in (plan.analyst, *plan.alternatives)]
        assert (offered, provider.prompts) == (["codex", "claude", "signals"], [])
        run = home.json("mine", "--all-projects", "--yes", "--analyst", "codex")
    assert (run["goal"], run["options"]["detail"]) == (STANDING_GOAL, "prompts")
