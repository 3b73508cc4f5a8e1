"""A bare `miner mine` on a terminal."""

import re

import pexpect
import pytest

from minerd_protocol._wording.goals import STANDING_GOAL
from support.history import Session
from support.model import Model, without_agent_programs


@pytest.fixture
def home(home):
    without_agent_programs(home)
    home.add_corrections()
    return home


@pytest.fixture
def model(home):
    home.env["PATH"] += ":/usr/bin"  # For `env`, which starts Pi.
    with Model() as model:
        model.serve_to(home)
        yield model


def answer(terminal, *exchanges):
    for question, typed in exchanges:
        terminal.expect_exact(question)
        terminal.expect(r": $")
        terminal.sendline(typed)


def plan_shown(terminal):
    terminal.expect_exact("Go ahead?")
    return terminal.before


def ended(terminal):
    terminal.expect(pexpect.EOF)
    return terminal.wait()


def test_two_presses_of_enter_put_the_standing_goal_to_the_installed_model(home, model):
    terminal = home.terminal("mine")
    terminal.expect_exact("Goal: ")
    terminal.send("\n\n")  # The second comes before the plan, and so confirms nothing.
    plan = plan_shown(terminal)
    assert re.search(r"Sessions +3 .*Analyst +pi \(scripted/large\).*  signals ", plan, re.S)
    assert re.search(r"Cost +about \$0\.\d+, stopping at \$1\.00", plan)
    terminal.sendline("perhaps")
    terminal.expect_exact("Type one of yes, no, change, signals")
    plan_shown(terminal)
    assert (model.prompts, home.workdir.exists()) == ([], False)
    terminal.sendline("")
    assert ended(terminal) == 0
    assert "3 times in 3 sessions" in terminal.before
    run = home.json("show", "last")
    assert (run["goal"], run["options"]["detail"]) == (STANDING_GOAL, "prompts")
    assert f"about {run['estimate']['inputTokens']:,} in" in plan


def test_another_goal_asks_for_the_size_and_a_bad_model_is_asked_for_again(home, model):
    given = "--all-projects --since 2026 --workdir w --name n --workers 1 --concurrency 1"
    terminal = home.terminal("mine", "Why?", *given.split())
    terminal.expect(r"1  prompts \([\d,]+ tokens, \$.*2  standard \([\d,]+ tokens, \$")
    answer(terminal, ("Detail [", "1"), ("Go ahead?", "c"), ("Analyst [pi", ""))
    answer(terminal, ("Model [", "no/such"), ("Detail [prompts", ""))
    terminal.expect_exact("Pi cannot use no/such")
    answer(terminal, ("Analyst [pi", ""), ("Model [", "scripted/small"))
    assert re.search(r"scripted/small.*your prompts.*Cost +unknown", plan_shown(terminal), re.S)
    terminal.sendline("signals")
    assert "will not interpret your goal" in plan_shown(terminal)
    terminal.sendline("y")
    assert ended(terminal) == 0
    assert "'Why?' --analyst pi" in terminal.before
    (run,) = home.json("runs")["runs"]
    assert (run["analyst"], run["options"]["detail"], model.prompts) == ("signals", "standard", [])


def test_change_something_leads_through_the_other_questions_one_at_a_time(home):
    home.add_corrections(cwd="/home/dev/blog")
    terminal = home.terminal("mine")
    terminal.expect_exact("Goal: ")
    terminal.sendline("")
    assert re.search(r"Projects +all.*Cost +free.*install pi", plan_shown(terminal), re.S)
    terminal.sendline("change something")
    answer(
        terminal,
        ("Analyst [signals", ""),
        ("Project (a number, a folder or all) [all", "/mistyped"),
        ("Project (a number, a folder or all) [all", "2"),
        ("Timeframe (", "03/04/2026"),
        ("Timeframe (", "2020 to 2021"),
        ("Detail [standard", "conversation"),
        (f"Folder for runs [{home.workdir}", "~/elsewhere"),
        ("Name of this run [", "a/b"),
        ("Name of this run [", "spring"),
        ("Analysis tasks at once [4", ""),
        ("Worker processes [", "1"),
        ("Project (a number, a folder or all) [/home/dev/shop", ""),  # No session was left.
        ("Timeframe (", "2026-03-09 to 2026-03-16"),
    )
    assert re.search(r"/home/dev/shop\s.*Sessions +2 .*at most 1", plan_shown(terminal), re.S)
    terminal.sendline("")
    assert ended(terminal) == 0
    assert "2 times in 2 sessions" in terminal.before
    assert [path.name[:7] for path in (home.path / "elsewhere").iterdir()] == ["spring_"]
    assert home.json("show", "last")["options"]["detail"] == "conversation"


def test_declining_in_any_way_leaves_no_run(home):
    given = "--analyst command --command /bin/false --detail full --agent a"
    for keys in ("n\n", "\x03", "\x04"):
        terminal = home.terminal("mine", "Goal", *given.split())
        assert "Other analysts" not in plan_shown(terminal)
        terminal.send(keys)
        assert ended(terminal) == 1
        assert home.json("status")["runs"] == []
    assert not home.workdir.exists()


def test_sessions_in_an_unknown_format_are_skipped_only_on_the_users_word(home):
    home.add(Session(start="2026-05-01T12:00:00Z", version=4).turn("Hello"))
    terminal = home.terminal("mine", "Why?")
    answer(terminal, ("Go on without them?", ""))
    assert (ended(terminal), "--skip-unsupported" in terminal.before) == (1, True)
    terminal = home.terminal("mine", "Why?")
    answer(terminal, ("Go on without them?", "y"))
    assert re.search(r"Unsupported +1 session", plan_shown(terminal))
    terminal.sendline("")
    assert ended(terminal) == 0
