"""A remedy is data. A terminal and an agent's tools each put it into their own words."""

import ast
import re
from pathlib import Path

import pytest

import minerd
import minerd_protocol
from minerd.api import routes
from minerd.api.remedies import for_tools
from minerd.api.tool_context import TOOL_FOR_COMMAND, TOOL_HANDLERS
from minerd_client.cli import main
from minerd_protocol._remedies import option
from minerd_protocol.errors import WrongState
from minerd_protocol.tools import TOOLS
from support.home import confirmed

routes.load_families()


def named_in_remedies(maker):
    for package in (minerd, minerd_protocol):
        for path in Path(package.__file__).parent.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                match node:
                    case ast.Call(ast.Name(name), [ast.Constant(str(named)), *_]) if name == maker:
                        yield named


def cli_commands(group=main, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield " ".join([*path, name]), command
        if hasattr(command, "list_commands"):
            yield from cli_commands(command, (*path, name))


def test_each_command_and_option_that_a_remedy_names_exists():
    commands = dict(cli_commands())
    flags = {flag for command in commands.values() for each in command.params for flag in each.opts}
    options = set(named_in_remedies("option"))
    assert {"task-tokens", "confirm"} <= options
    assert {f"--{name}" for name in options} <= flags
    assert {*named_in_remedies("command"), *TOOL_FOR_COMMAND} <= commands.keys()
    assert TOOL_HANDLERS.keys() == TOOLS.keys()
    assert [name for name in options if "--" in for_tools([option(name)])] == []


def test_a_tool_is_told_of_the_setting_where_it_has_no_such_parameter(home):
    home.add_corrections()
    with home.client("host") as client:
        client.agent_call(tool="miner_start")
        selected = client.agent_call(tool="miner_select", arguments={"allProjects": True})
        coverage = re.search(r"coverageId (\w+)", selected.next_step)[1]
        arguments = {"coverageId": coverage, "confirmed": True, "goal": "Why? " * 9000}
        refused = client.agent_call(tool="miner_confirm", arguments=arguments)
    assert refused.text.endswith(
        "Shorten the goal, or raise task_tokens in the user's config.toml."
    )


def test_a_path_that_looks_like_a_command_line_is_left_as_it_is(home):
    folder = home.workdir / "a RUN --max-cost_0123456789ab"
    folder.mkdir(parents=True)
    (folder / "lock").touch()
    assert f"`miner repair {folder}`" in home.refusal("show", folder)["hint"]
    with home.client("host") as client:
        refused = client.agent_call(tool="miner_inspect_run", arguments={"run": str(folder)})
    assert refused.text.splitlines() == [
        f"{folder}/run.json is missing.",
        "Restore it from a backup, or run miner_repair_folder.",
    ]


def test_a_program_gets_the_parts_and_a_terminal_the_run_that_it_named(home):
    home.add_corrections()
    with home.client() as client:
        run = confirmed(client).run_id
        with pytest.raises(WrongState) as refusal:
            client.run_report(run=run)
        assert home.refusal("report", "last")["hint"].startswith("`miner show last` shows")
    assert refusal.value.hint == "`miner show RUN` shows where the run stands."
    assert refusal.value.remedy == [
        {"command": "show", "arguments": [None]},
        {"text": " shows where the run stands."},
    ]
    assert refusal.value.details == {"state": "confirmed"}


def test_a_stopped_run_keeps_its_remedy_for_both(home):
    home.add_corrections(1)
    path = next(home.source.rglob("*.jsonl"))
    with home.client("host") as client:
        run = confirmed(client).run_id
        path.unlink()
        client.run_prepare(run=run)
        client.run_watch(run=run)
        home.miner("daemon", "restart")
        assert "as it is now: miner_resume_run." in client.agent_call(tool="miner_status").text
    watched = home.miner("watch", run, status=1).stderr
    assert f"as it is now: `miner resume {run} --agent host`." in watched
