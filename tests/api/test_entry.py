"""The guided entry's one confirmation, with and without dialogs."""

import re

import pytest

from minerd_protocol._wording.goals import STANDING_GOAL
from support.model import Model


@pytest.fixture
def model(home):
    home.add_corrections(2)
    with Model() as model:
        model.serve_to(home)
        yield model


@pytest.fixture
def agent(home, model):
    with home.client("host") as client:
        yield client


def begin(agent):
    guide = agent.agent_call(tool="miner_start").next_step
    selected = agent.agent_call(tool="miner_select", arguments={"allProjects": True})
    return guide, {"coverageId": re.search(r"coverageId (\w+)", selected.next_step)[1]}


def confirm(agent, arguments, **how):
    return agent.agent_call(tool="miner_confirm", arguments=arguments, **how)


def test_without_dialogs_a_plan_that_was_shown_needs_no_second_approval(agent, model):
    guide, arguments = begin(agent)
    assert guide.index(STANDING_GOAL) < guide.index("miner_confirm with analyst pi")
    arguments |= {"analyst": "pi", "goal": "Why?"}
    assert re.search(r"Cost +about .*prompts \(.*standard \(", confirm(agent, arguments).text, re.S)
    assert model.prompts == []
    done = confirm(agent, arguments | {"detail": "prompts", "confirmed": True})
    assert "(completed)" in done.text


def test_without_dialogs_the_models_word_approves_no_cost_that_it_has_not_seen(agent, model):
    assert "rule-based" in confirm(agent, begin(agent)[1] | {"confirmed": True}).text
    arguments = begin(agent)[1] | {"analyst": "pi"}
    confirm(agent, arguments)
    waiting = confirm(agent, arguments | {"detail": "full", "confirmed": True})
    assert ("miner_wait with confirmed" in waiting.next_step, model.prompts) == (True, [])
    done = agent.agent_call(tool="miner_wait", arguments={"confirmed": True})
    assert "(completed)" in done.text


def test_an_answer_approves_only_the_plan_that_it_was_given_for(home, agent, model):
    arguments = begin(agent)[1]
    asked = confirm(agent, arguments, dialogs=True).question
    other = arguments | {"detail": "full"}
    again = confirm(agent, other, dialogs=True, answers={asked.id: True}).question
    assert (again.kind, again.id != asked.id) == ("confirm", True)
    stopped = confirm(agent, other, dialogs=True, answers={again.id: False, "instead": "Stop"})
    assert (stopped.run_id, model.prompts, home.workdir.exists()) == (None, [], False)
