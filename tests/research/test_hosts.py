"""`context_get` in real Pi and over MCP."""

import threading

import anyio
import pexpect
import pytest
from mcp import Client, StdioServerParameters

from minerd_client.cli.hosts.pi import EXTENSION
from minerd_protocol import PROMPT_MARK
from support.gists import SILENCE
from support.home import BIN, is_running
from support.model import Use
from support.offers import ALWAYS, offered
from support.pi_window import Window
from support.research import LEAVES_JOBS, all_started, in_turn, nothing_is_left, with_child
from support.waiting import wait_for


def test_pi_runs_calls_side_by_side_and_neither_they_nor_sharing_load_the_mining_tools(home, model):
    both_asking = threading.Barrier(2, timeout=30)
    both = Use("context_get", each=[{"query": "north"}, {"query": "south"}])
    host = in_turn(Use("miner_share", link="not a link"), both, "Noted.")

    def script(prompt, number):
        if not prompt.startswith(PROMPT_MARK):
            return host(prompt, number)
        both_asking.wait()
        return "Cold." if "\nnorth\n" in prompt else "Warm."

    model.script = script
    window = Window(home, "--no-session")
    window.say("look both ways")
    last = model.requests[-1]
    assert [each["content"] for each in last["messages"][-2:]] == ["Cold.", "Warm."]
    assert offered(last).keys() == ALWAYS
    widgets = [event.get("widgetLines") or [] for event in window.shown("setWidget")]
    assert max(sum("Researching" in line for line in lines) for lines in widgets) == 2
    assert widgets[-1] == []
    assert window.request("get_session_stats")["data"]["cost"] == pytest.approx(5 * 0.012)
    window.process.kill()


def test_in_pis_terminal_esc_ends_the_child_and_an_answer_is_a_row_that_expands(home, model):
    query = "Where is \x1b[2J the cache? " + "Look everywhere. " * 20
    host = in_turn(*[Use("context_get", query=query)] * 2, "Noted.")
    model.script = with_child(LEAVES_JOBS, host)
    words = ["--no-session", "-e", str(EXTENSION), "first"]
    environment = home.env | {"TERM": "xterm"}
    with pexpect.spawn("pi", words, cwd=home.path, env=environment, dimensions=(40, 60)) as pi:
        pi.expect(r"Where is \\x1b\[2J the cache\? [A-Za-z. ]+…".encode())
        pi.expect_exact("$ sleep 600")
        started = all_started(home)
        pi.send("\x1b")
        pi.expect_exact("The research was cancelled.")
        wait_for(lambda: nothing_is_left(home, started))
        model.script = with_child("Under the \x1b[2Jstairs.", host)
        pi.send("second\r")
        pi.expect_exact("Noted.")
        assert b"Answered in" in pi.before
        assert b"stairs" not in pi.before
        pi.send("\x0f")
        pi.expect_exact("Under the \\x1b[2Jstairs.")


@pytest.mark.anyio
async def test_over_mcp_it_reports_activity_and_a_cancellation_ends_a_child_or_a_download(
    home, model, github
):
    model.script = in_turn(LEAVES_JOBS, "In the cellar.")
    home.env["MINERD_GITHUB_API"] = github.api.url
    bridge = StdioServerParameters(
        command=str(BIN / "miner"), args=["mcp"], env=home.env, cwd=home.path
    )
    at_work = anyio.Event()

    async def note(progress, total, message):
        if message.startswith("$ sleep"):
            at_work.set()

    async with Client(bridge) as client:
        (tool,) = (each for each in (await client.list_tools()).tools if each.name == "context_get")
        assert list(tool.input_schema["properties"]) == tool.input_schema["required"] == ["query"]

        async def call():
            return await client.call_tool(tool.name, {"query": "Where?"}, progress_callback=note)

        async with anyio.create_task_group() as group:
            group.start_soon(call)
            await at_work.wait()
            started = all_started(home)
            group.cancel_scope.cancel()
        await anyio.to_thread.run_sync(wait_for, lambda: nothing_is_left(home, started))
        assert (await call()).content[0].text == "In the cellar."

        async with anyio.create_task_group() as group:
            group.start_soon(client.call_tool, "miner_share", {"link": github.answer(SILENCE)})
            await anyio.to_thread.run_sync(wait_for, lambda: github.api.requests)
            (worker,) = home.daemon().children()
            group.cancel_scope.cancel()
        await anyio.to_thread.run_sync(wait_for, lambda: not is_running(worker), 10)
