"""The history tools in real Pi, through the MCP bridge, and in real Claude Code and Codex."""

import json
import re
import subprocess

import pytest
from mcp import Client, StdioServerParameters, types

from support.agent_programs import Provider
from support.history import Session
from support.home import BIN
from support.model import Model, Use
from support.offers import ALWAYS, offered
from support.pi_window import Window

HIT = re.compile(r"\[hit (\S+),")
SEARCH = Use("mcp__minerd__miner_search", query="zebra")


@pytest.fixture(autouse=True)
def _history(home):
    session = Session(str(home.path), id="earlier")
    home.add(session.turn("the zebra migration fails", "Pass --stripes."))


def test_in_pi_a_search_is_approved_once_and_leaves_out_the_asking_session(home):
    def script(prompt, number):
        if hit := HIT.search(prompt):
            return Use("miner_read_hit", hit=hit[1])
        return Use("miner_search", query="zebra") if prompt.startswith("zebra") else "Noted."

    with Model() as model:
        model.serve_to(home)
        model.script = script
        window = Window(home)
        assert "| Pass --stripes." in window.say("zebra, as asked in this session")
        window.say("zebra once more")
    (dialog,) = window.shown("confirm")
    assert "goes to their model" in dialog["message"]
    assert [len(HIT.findall(each)) for each in window.results] == [1, 0, 1, 0]
    assert offered(model.requests[-1]).keys() == ALWAYS | {"miner_read_hit"}


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_over_mcp_only_an_explicit_yes_approves(home, mode):
    forms, answers = [], [{}, {"agree": False}, {"agree": True}]

    async def user(context, params):
        forms.append(params)
        return types.ElicitResult(action="accept", content=answers.pop(0))

    bridge = StdioServerParameters(
        command=str(BIN / "miner"), args=["mcp"], env=home.env, cwd=home.path
    )
    async with Client(bridge, mode=mode, elicitation_callback=user) as client:

        async def search(**how):
            return (await client.call_tool("miner_search", {"query": "zebra"}, **how)).content[0]

        found = ["migration" in (await search()).text for _ in range(4)]
        assert "migration" not in (await search(meta={"threadId": "earlier"})).text
    assert found == [False, False, True, True]
    assert forms[0].requested_schema["required"] == ["agree"]
    question, terms = forms[0].message.splitlines()
    assert (str(home.path) in question, "their model" in terms) == (True, True)


def tool_output(home, provider, command, moves, **how):
    """Runs a real agent whose model makes these moves, and returns what it told that model last."""
    env = home.env | provider.set_up(command[0], home.path)
    provider.prompts.clear()
    provider.script = lambda prompt, number: dict(enumerate(moves, 1)).get(number, "Done.")
    how = how or {"stdin": subprocess.DEVNULL}
    done = subprocess.run(command, cwd=home.path, env=env, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.dumps(provider.requests[-1])


def test_codex_with_full_access_approves_nothing_unseen_and_does_not_find_itself(home):
    server = f'command="{BIN}/miner",args=["mcp"],required=true,env_vars=["MINERD_HOME"]'
    codex = ["codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access"]
    codex += ["-c", 'approval_policy="never"', "-c", f"mcp_servers.minerd={{{server}}}"]
    with Provider() as provider:
        refused = tool_output(home, provider, [*codex, "zebra first"], [SEARCH])
        assert ("miner access allow" in refused, "migration fails" in refused) == (True, False)
        home.miner("access", "allow", "--yes")
        found = tool_output(home, provider, [*codex, "zebra second"], [SEARCH])
    assert set(re.findall(r"\| (?:the )?zebra (\w+)", found)) == {"migration", "first"}


def test_claude_code_does_not_find_itself_even_after_a_clear(home):
    home.miner("access", "allow", "--yes")
    servers = {"mcpServers": {"minerd": {"command": f"{BIN}/miner", "args": ["mcp"]}}}
    claude = ["claude", "--mcp-config", json.dumps(servers), "--allowedTools", "mcp__minerd", "-p"]
    claude += ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    prompts = "".join(
        json.dumps({"type": "user", "message": {"role": "user", "content": text}}) + "\n"
        for text in ("zebra first", "/clear", "zebra second")
    )
    with Provider() as provider:
        found = tool_output(home, provider, claude, ["Noted.", SEARCH], input=prompts)
    assert set(re.findall(r"\| (?:the )?zebra (\w+)", found)) == {"migration", "first"}
