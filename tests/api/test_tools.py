"""The agent tools as the daemon runs them, for a host with no dialogs."""

import re

import pytest

from support.coordinator import do_task, prepared
from support.home import confirmed


@pytest.fixture
def agent(home):
    home.add_corrections(2)
    with home.client("host") as client:
        yield client


def call(client, tool, **arguments):
    result = client.agent_call(tool=tool, arguments=arguments)
    return f"{result.text}\n{result.next_step}"


def test_a_refusal_names_tools_and_their_arguments_never_the_command_line(agent):
    call(agent, "miner_start")
    said = [call(agent, "miner_select", projects=["/nowhere"]), call(agent, "miner_select", x=1)]
    coverage = re.search(r"coverageId (\w+)", call(agent, "miner_select", allProjects=True))[1]
    confirmation = {"coverageId": coverage, "confirmed": True}
    for wrong in ({"analyst": "command"}, {"model": "m"}, {"maxCost": 1}):
        said.append(call(agent, "miner_confirm", **confirmation, **wrong))
    call(agent, "miner_confirm", **confirmation, analyst="coordinator")
    said += [
        call(agent, "miner_next_task", delegate="scout"),
        call(agent, "miner_report_output", task="T0001", attempt=9, text="No findings."),
        call(agent, "miner_finish", coverageVerified=True, workersFinished=True),
        call(agent, "miner_inspect_run", run="nothing"),
    ]
    assert "pass allProjects" in said[0]
    assert [text for text in said if re.search(r"--[a-z]|`miner |rpc\.discover", text)] == []


def test_a_resume_that_names_no_analyst_keeps_the_one_that_the_run_had(agent):
    run = prepared(agent).run_id
    do_task(agent, run)
    call(agent, "miner_abort")
    assert "miner_next_task" in call(agent, "miner_resume_run", run=run, confirmed=True)


def test_another_sessions_run_is_shown_but_not_handed_over(home, agent):
    run = prepared(agent).run_id
    with home.client("other") as other:
        assert "no active run" in call(other, "miner_wait")
        assert "belongs to another session" in call(other, "miner_wait", run=run)


def test_a_run_that_lost_its_daemon_before_the_cut_is_named_and_confirmed_afresh(home, agent):
    run = confirmed(agent, goal="The first goal", workdir="custom")
    home.kill_daemon()
    assert f"Your run {run.run_id} is interrupted" in call(agent, "miner_next_task")
    coverage = re.search(r"coverageId (\w+)", call(agent, "miner_resume_run"))[1]
    shown = call(agent, "miner_confirm", coverageId=coverage)
    assert "The first goal" in shown
    assert run.path in shown
    assert "(completed)" in call(agent, "miner_confirm", coverageId=coverage, confirmed=True)
    assert "you forgot to update the changelog" in call(agent, "miner_inspect_run", part="T0001")
