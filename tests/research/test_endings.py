"""However research ends, all that its child started ends with it."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import anyio
import pytest

from minerd.research.service import MOST_CHILDREN
from minerd_client import AsyncClient
from minerd_protocol import PROTOCOL_VERSION, errors
from support.home import BIN, is_running
from support.model import Use
from support.research import (
    LEAVES_JOBS,
    all_started,
    in_turn,
    nothing_is_left,
    put_first_on_path,
    scratch_folders,
)
from support.waiting import wait_for


@pytest.fixture(autouse=True)
def _leaves_jobs(model):
    model.script = in_turn(LEAVES_JOBS, "Done.")


@pytest.fixture
def stand_in(home, model, tmp_path):
    """Leaves the same jobs for a fraction of Pi's start, where only the trigger differs."""
    call = json.dumps({"type": "tool_execution_start", "toolName": "bash", "args": {}})
    script = f"#!/bin/sh\necho '{call}'\n{LEAVES_JOBS.arguments['command']}"
    put_first_on_path(home, tmp_path, script)


def asking(home):
    return home.spawn(BIN / "miner", "research", "Why?", "--json")


def error_of(process):
    error = json.loads(process.communicate()[0])["error"]
    assert (process.returncode, error["kind"]) == (1, "research-cancelled")
    return error["message"]


def send(raw, id, method, **params):
    raw.send(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))


def half_closed(home, raw, *ids):
    hello = {"protocolVersion": PROTOCOL_VERSION, "cwd": str(home.path), "environment": home.env}
    raw.call("daemon.hello", **hello)
    for id in ids:
        send(raw, id, "research.ask", query="Why?", requestKey="one")
    raw.socket.shutdown(socket.SHUT_WR)
    return all_started(home)


def test_a_half_closed_caller_is_answered_and_its_repeat_starts_no_second_child(home, model):
    home.daemon()
    with home.raw() as raw:
        started = half_closed(home, raw, "first", "repeat")
        (home.path / "go").touch()
        assert [raw.read()["result"]["answer"] for _ in range(2)] == ["Done."] * 2
        assert nothing_is_left(home, started)
        assert raw.read() is None
    assert len(model.requests) == 2


def test_a_half_closed_caller_that_then_goes_ends_it(home, stand_in):
    home.daemon()
    with home.raw() as raw:
        started = half_closed(home, raw, "first")
    wait_for(lambda: nothing_is_left(home, started))


def test_ctrl_c_returns_once_nothing_is_left_and_a_terminal_shows_activity_as_text(home, model):
    command = f": '[bold]\x1b[2J'; {LEAVES_JOBS.arguments['command']}"
    model.script = in_turn(Use("bash", command=command))
    terminal = home.terminal("research", "Why?")
    terminal.expect_exact("$ : '[bold]\\x1b[2J'")
    started = all_started(home)
    terminal.sendintr()
    terminal.expect_exact("The research was cancelled.")
    assert nothing_is_left(home, started)
    assert terminal.wait() == 1


def test_a_killed_cli_ends_it(home, stand_in):
    process = asking(home)
    started = all_started(home)
    process.kill()
    wait_for(lambda: nothing_is_left(home, started))


def test_it_shows_in_status_takes_no_slot_and_can_be_cancelled_by_its_id(home, stand_in):
    with home.client("host") as one, home.client("host") as other, ThreadPoolExecutor() as pool:
        asked = pool.submit(one.research_ask, query="Why?")
        started = all_started(home)
        (shown,) = home.json("status")["research"]
        assert (shown["query"], shown["agentId"], shown["toolCalls"]) == ("Why?", "host", 1)
        other.run_cancel(run=other.run_open().run_id)
        assert shown["researchId"] in home.refusal("daemon", "restart")["message"]
        home.miner("research", "--cancel", shown["researchId"])
        assert nothing_is_left(home, started)
        assert isinstance(asked.exception(), errors.ResearchCancelled)
        assert not other.research_cancel(research_id=shown["researchId"]).cancelled


def test_a_cancellation_that_overtakes_its_request_still_holds(home, model):
    with home.client() as client:
        client.research_cancel(request_key="early")
        with pytest.raises(errors.ResearchCancelled):
            client.research_ask(query="Why?", request_key="early")
    assert model.requests == []


@pytest.mark.anyio
async def test_a_cancelled_task_takes_its_child_along_and_the_client_goes_on(home):
    seen = []
    where = {"environment": home.env, "cwd": str(home.path)}
    async with AsyncClient(**where, on_progress=seen.append) as client:
        async with anyio.create_task_group() as group:
            group.start_soon(lambda: client.research_ask(query="Why?"))
            started = await anyio.to_thread.run_sync(all_started, home)
            group.cancel_scope.cancel()
        assert nothing_is_left(home, started)
        assert (await client.daemon_status()).research == []
    said = [(each.done, each.activity.split()[0]) for each in seen]
    assert said == [(0, "starting"), (0, "waiting"), (1, "$")]


@pytest.mark.anyio
async def test_beyond_the_most_children_a_question_waits_its_turn(home, tmp_path):
    put_first_on_path(home, tmp_path, f"#!/bin/sh\ntouch {tmp_path}/$$.started\nsleep 600")
    seen = []

    def started():
        return len(list(tmp_path.glob("*.started")))

    def waiting():
        return [each.research_id for each in seen if "other research" in each.activity]

    async def ask():
        with suppress(errors.ResearchCancelled):
            await client.research_ask(query="Why?")

    where = {"environment": home.env, "cwd": str(home.path)}
    async with (
        AsyncClient(**where, on_progress=seen.append) as client,
        anyio.create_task_group() as group,
    ):
        for _ in range(MOST_CHILDREN + 1):
            group.start_soon(ask)
        await anyio.to_thread.run_sync(wait_for, lambda: waiting() and started() == MOST_CHILDREN)
        (last,) = waiting()
        other = next(each.research_id for each in seen if each.research_id != last)
        await client.research_cancel(research_id=other)
        await anyio.to_thread.run_sync(wait_for, lambda: started() == MOST_CHILDREN + 1)
        group.cancel_scope.cancel()
    assert scratch_folders(home) == []


def test_stopping_the_daemon_ends_it_and_the_caller_starts_no_other(home, stand_in):
    process = asking(home)
    started = all_started(home)
    home.miner("daemon", "stop")
    assert nothing_is_left(home, started)
    assert "daemon was stopped" in error_of(process)
    assert not home.socket.exists()


def test_a_killed_daemon_takes_the_child_along_and_the_next_clears_up_without_a_repeat(home, model):
    process = asking(home)
    started = all_started(home)
    process.send_signal(signal.SIGSTOP)  # It would start the next daemon at once.
    home.kill_daemon()
    wait_for(lambda: not any(map(is_running, started)))
    (folder,) = scratch_folders(home)
    # What a keeper would leave if it were killed too.
    orphan = home.spawn("sleep", "600", env={"MINERD_RUN": f"research:{folder.name}"})
    process.send_signal(signal.SIGCONT)
    assert "daemon died" in error_of(process)
    assert orphan.poll() is not None
    assert (scratch_folders(home), len(model.requests)) == ([], 1)
