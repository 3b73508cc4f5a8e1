"""`miner mcp`, driven by the SDK's client."""

import json
import re
import subprocess
from contextlib import asynccontextmanager

import psutil
import pytest
from mcp import Client, StdioServerParameters, types

from minerd_client._mcp_opening import STATELESS_REVISION
from minerd_protocol.tools import TOOLS, tool_list
from support.home import BIN, record
from support.pi_window import assistant
from support.proposals import RULE, repository, run_proposing, tree
from support.waiting import wait_for

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def host(home, **how):
    bridge = StdioServerParameters(
        command=str(BIN / "miner"), args=["mcp"], env=home.env, cwd=home.path
    )
    async with Client(bridge, **how) as client:
        yield client


async def call(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


async def play(client, script):
    said = "start miner"
    while not isinstance(move := script(said, 0), str):
        said = await call(client, move.name, **move.arguments)
    return said


async def test_it_offers_the_same_tools_and_the_entry_without_starting_a_daemon(home):
    async with host(home) as client:
        tools = (await client.list_tools()).tools
        assert "miner_start" in (await client.get_prompt("miner")).messages[0].content.text
    assert [tool.name for tool in tools] == list(TOOLS)
    fields = {name.lower() for tool in tools for name in tool.input_schema["properties"]}
    assert not [name for name in fields if "session" in name or "command" in name]
    assert not home.minerd.exists()


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_host_with_dialogs_has_the_user_confirm_a_whole_run(home, mode):
    home.add_corrections(2)
    asked = []

    async def user(context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={})

    async with host(home, mode=mode, elicitation_callback=user) as client:
        assert "The changelog, above all" in await play(client, assistant(analyst="coordinator"))
        assert "you forgot" in await call(client, "miner_inspect_run", run="last", part="summary")
    assert ["Sessions     2" in message for message in asked] == [True]


async def test_without_dialogs_the_model_must_relay_each_approval(home):
    home.add_corrections(2)
    async with host(home) as client:
        refusal = await play(client, assistant(analyst="signals"))
        assert "Sessions     2" in refusal
        assert "confirmed: true" in refusal
        await call(client, "miner_abort")
        done = await play(client, assistant(analyst="signals", confirmed=True))
        run = re.search(r"Run +(\w+) \(completed\)", done)[1]
        assert "(completed)" in await call(
            client, "miner_reuse_cut", run=run, goal="More", confirmed=True
        )
        assert "2 runs" in await call(client, "miner_browse_workdir")
        newest = home.json("show", "last")["runId"]
        assert "not confirmed" in await call(client, "miner_delete_run", run=newest, confirmed=True)
        typed = {"run": newest, "confirmed": True, "confirmedRunId": newest}
        assert "Deleted" in await call(client, "miner_delete_run", **typed)


async def test_each_bridge_is_one_agent_that_ends_with_its_process(home):
    home.add_corrections(2)
    script = assistant("miner_next_task", analyst="coordinator", confirmed=True)
    async with host(home) as second:
        async with host(home) as first:
            await play(first, script)
            run = home.json("show", "last")
            assert run["runId"] in await call(first, "miner_start")
            assert "no active run" in await call(second, "miner_status")
        wait_for(lambda: record(run["path"])["state"] == "interrupted")
        resume = {"run": run["runId"], "analyst": "coordinator", "confirmed": True}
        assert "miner_next_task" in await call(second, "miner_resume_run", **resume)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_change_is_written_only_when_the_user_picks_that(home, mode):
    project = repository(home.path / "shop")
    asking = {"run": run_proposing(home, [project], RULE), "finding": "1"}
    answers = [("decline", None), ("accept", {}), ("accept", {"answer": "No"})]

    async def user(context, params):
        assert f"+- {RULE}" in params.message
        action, content = answers.pop(0)
        return types.ElicitResult(action=action, content=content)

    async with host(home, mode=mode) as client:
        assert "Nothing was written" in await call(client, "miner_apply_finding", **asking)
        await call(client, "miner_apply_finding", **asking, confirmed=True)
    async with host(home, mode=mode, elicitation_callback=user) as client:
        while answers:
            assert "Declined" in await call(client, "miner_apply_finding", **asking)
        assert tree(project) == {}
        answers.append(("accept", {"answer": "Write it"}))
        assert "The user accepted" in await call(client, "miner_apply_finding", **asking)
    assert tree(project) == {"AGENTS.md": f"- {RULE}\n".encode()}


def test_the_opening_is_answered_without_the_sdk_exactly_as_the_sdk_would(home):
    meta = {"protocolVersion": STATELESS_REVISION, "clientCapabilities": {}}
    params = {"_meta": {f"io.modelcontextprotocol/{name}": each for name, each in meta.items()}}
    bridge = home.spawn("miner", "mcp", stdin=subprocess.PIPE)

    def ask(method, **more):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | more}
        print(json.dumps(request), file=bridge.stdin, flush=True)
        return bridge.stdout.readline()

    def has_the_sdk():
        return any("pydantic" in each.path for each in psutil.Process(bridge.pid).memory_maps())

    opening = ["server/discover", "tools/list", "prompts/list"]
    quick = list(map(ask, opening))
    assert not has_the_sdk()
    assert "miner_start" in ask("prompts/get", name="miner")
    assert has_the_sdk()
    assert [json.loads(ask(method)) for method in opening] == list(map(json.loads, quick))
    assert len(quick[1]) < 0.8 * len(tool_list().model_dump_json())


async def test_research_is_declared_destructive(home):
    async with host(home) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
    assert hints["context_get"].destructive_hint is True
    assert hints["miner_search"].read_only_hint is True


async def test_the_entry_leaves_out_a_session_by_its_id(home):
    home.add_corrections(3)
    async with host(home) as client:
        await call(client, "miner_start")
        said = await call(client, "miner_select", allProjects=True, exclude=["week-1"])
    assert re.search(r"Sessions +2 .*Excluded +1 session", said, re.S)


async def test_every_approval_of_a_run_begins_with_what_is_read_and_where_it_goes(home):
    home.add_corrections(2)
    run, asked = home.mine().name.rpartition("_")[2], []
    home.configure("command = 'sh -c \"cat >/dev/null; echo No findings.\"'")

    async def user(context, params):
        assert params.requested_schema["required"] == ["agree"]
        asked.append(params.message.split("\n")[:2])
        return types.ElicitResult(action="accept", content={"agree": True})

    async with host(home, elicitation_callback=user) as client:
        await call(client, "miner_run_again", run=run)
        await call(client, "miner_reuse_cut", run=run, goal="Why?", analyst="command")
    assert [first.partition(".")[0] for first, _ in asked] == ["2 sessions of all projects"] * 3
    assert [second.partition(".")[0] for _, second in asked] == [
        "It is free, and nothing leaves the machine",
        "Sent to command: cost to be shown first",
        "Sent to command: cost unknown",
    ]
