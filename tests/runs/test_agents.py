"""Agents: one run each, owned until it ends or they are proven gone."""

import socket

import anyio
import pytest

from minerd_client import AsyncClient
from minerd_protocol import errors
from minerd_protocol.daemon import AttachParams
from support.coordinator import do_task, do_the_rest, prepared, report, write_answer
from support.home import confirmed, idle_process, is_running, record
from support.waiting import wait_for


@pytest.fixture(autouse=True)
def _history(home):
    home.add_corrections(2)


def test_a_second_start_is_refused_by_name_until_the_first_run_is_closed(home):
    with home.client("pi-1") as agent, home.client("pi-2") as neighbour:
        run = prepared(agent).run_id
        assert prepared(neighbour).run_id != run
        for start in (["mine", "--all-projects", "--yes"], ["reuse", run, "Another goal"]):
            refusal = home.refusal(*start, env={"PI_SESSION_ID": "pi-1"})
            assert (refusal["kind"], refusal["data"]["runId"]) == ("agent-busy", run)
        do_the_rest(agent, run)
        entry = agent.run_open().run_id
        with pytest.raises(errors.AgentBusy, match=entry):
            agent.run_open()
        agent.run_cancel(run=entry)
        assert agent.run_open().run_id != entry


def test_only_the_owner_records_or_finishes_but_anyone_reads_and_cancels(home):
    with home.client("owner") as owner, home.client("other") as other:
        run = prepared(owner).run_id
        task = owner.task_next(run=run)
        write_answer(task)
        attempt = {"run": run, "task": task.task_id, "attempt": task.attempt}
        for refused in (
            lambda: other.task_next(run=run),
            lambda: other.task_report(**attempt),
            lambda: other.task_fail(**attempt, reason="No"),
            lambda: other.run_finish(run=run, coverage_verified=True, workers_finished=True),
            lambda: other.run_resume(run=run),
        ):
            with pytest.raises(errors.NotOwner):
                refused()
        assert other.task_read(**attempt).delivered
        owner.task_report(**attempt)
    assert home.json("cancel", "last")["state"] == "cancelled"


def test_a_cancellation_keeps_the_slot_until_the_delegates_are_vouched_for(home):
    with home.client("owner") as owner:
        run = prepared(owner, delegates=True).run_id
        task = owner.task_next(run=run, delegate="scout")
        assert home.json("cancel", run, status=1)["state"] == "cancelling"
        home.miner("daemon", "restart")
        status = home.miner("status").stdout
        for shown in (
            "owner",
            "Held by",
            "waiting for --workers-finished",
            "T0001 attempt 1 (scout)",
        ):
            assert shown in status
        with pytest.raises(errors.AgentBusy):
            owner.run_open()
        with pytest.raises(errors.WrongState):
            report(owner, run, task, text="No findings.")
        home.miner("cancel", run, "--previous-runtime-stopped", status=1)
        cancelled = home.json("cancel", run, "--workers-finished")
        assert cancelled["state"] == "cancelled"
        assert [each["name"] for each in cancelled["assertions"]] == ["workersFinished"]
        assert owner.run_open()


def test_cancel_reports_only_after_the_children_are_reaped(home):
    home.hold_next_worker()
    with home.client() as client:
        run = confirmed(client)
        client.run_prepare(run=run.run_id)
        worker = home.held_worker()
        assert client.run_cancel(run=run.run_id).state == "cancelled"
        assert not worker.is_running()
        assert record(run.path)["lease"]["released"]
        assert client.run_cancel(run=run.run_id).state == "cancelled"


def test_a_small_run_finishes_while_a_large_one_is_stuck(home):
    home.hold_next_worker()
    with home.client("slow") as slow:
        run = confirmed(slow).run_id
        slow.run_prepare(run=run)
        worker = home.held_worker()
        assert record(home.mine("--agent", "quick"))["state"] == "completed"
        assert is_running(worker)
        assert home.refusal("daemon", "restart")["data"]["runIds"] == [run]
        worker.resume()
        assert slow.run_watch(run=run).state == "completed"


@pytest.mark.parametrize("delegates", [False, True])
def test_a_dead_agents_run_is_interrupted_and_another_agent_resumes_it(home, delegates):
    process = idle_process(home)
    with home.client("first", process.pid) as first:
        run = prepared(first, delegates=delegates)
        do_task(first, run.run_id)
        abandoned = first.task_next(run=run.run_id)
    assert home.json("status")["runs"][0]["state"] == "analyzing"  # Gone from the socket only.
    process.kill()
    wait_for(lambda: record(run.path)["state"] == "interrupted")
    with home.client("second") as second:
        resume = {"run": run.run_id, "analyst": "coordinator", "confirmed_run_id": run.run_id}
        if delegates:
            with pytest.raises(errors.AssertionNeeded):
                second.run_resume(**resume, previous_runtime_stopped=True)
        resumed = second.run_resume(**resume, workers_finished=delegates)
        assert (resumed.lease.epoch, resumed.lease.agent.id) == (2, "second")
        with pytest.raises(errors.StaleAttempt):
            report(second, run.run_id, abandoned, text="No findings.")
        assert do_the_rest(second, run.run_id) == ["T0002", "R1/S0001"]


def test_a_live_agents_id_cannot_be_taken_by_another_process(home):
    with home.client("pi", idle_process(home).pid) as agent:
        prepared(agent)
    with pytest.raises(errors.NotOwner):
        home.client("pi", idle_process(home).pid)


def test_a_coordinator_carries_on_across_a_killed_daemon_with_its_open_attempt(home):
    with home.client("owner") as owner:
        run = prepared(owner).run_id
        task = owner.task_next(run=run)
        write_answer(task)
        home.kill_daemon()
        assert report(owner, run, task).findings == 1
        assert owner.run_show(run=run).lease.epoch == 2
        assert do_the_rest(owner, run) == ["T0002", "R1/S0001"]


@pytest.mark.anyio
async def test_the_async_client_reconnects_once_for_all_its_calls(home):
    with home.client("owner") as owner:
        run = prepared(owner).run_id
    async with AsyncClient(environment=home.env, agent=AttachParams(agent_id="owner")) as client:
        home.kill_daemon()
        async with anyio.create_task_group() as calls:
            for _ in range(5):
                calls.start_soon(lambda: client.task_next(run=run))
        status = await client.daemon_status()
    assert [(agent.connections, agent.run_id) for agent in status.agents] == [(1, run)]
    assert len(status.runs[0].open_attempts) == 1


def test_a_write_under_an_old_lease_is_refused_even_from_the_same_agent_id(home):
    with home.client("pi") as old, home.client("pi") as new:
        run = prepared(old).run_id
        new.run_resume(run=run, analyst="coordinator")
        with pytest.raises(errors.LeaseLost):
            old.task_next(run=run)
        assert new.task_next(run=run).task_id == "T0001"


def test_a_dropped_connection_loses_not_even_an_intake(home):
    with home.client() as client:
        run = client.run_open().run_id
        client._connection._socket.shutdown(socket.SHUT_RDWR)
        assert client.run_select(run=run, selection={"allProjects": True}).coverage.sessions == 2


def test_every_request_may_be_repeated(home):
    def twice(call, **params):
        first, second = call(**params), call(**params)
        assert (first.run_id if hasattr(first, "run_id") else first) == (
            second.run_id if hasattr(second, "run_id") else second
        )
        return second

    with home.client("owner") as client:
        run = twice(client.run_open, request_key="open").run_id
        selected = client.run_select(run=run, selection={"allProjects": True})
        choice = {"analyst": "coordinator", "delegates": True}
        twice(client.run_confirm, run=run, coverage_id=selected.coverage_id, **choice)
        twice(client.run_prepare, run=run)
        client.run_watch(run=run, until="prepared")
        task = twice(client.task_next, run=run, request_key="first")
        twice(client.task_fail, run=run, task=task.task_id, attempt=task.attempt, reason="Too long")
        assert twice(client.run_resume, run=run, request_key="resume", **choice).lease.epoch == 2
        task = client.task_next(run=run)
        write_answer(task)
        assert twice(client.task_report, run=run, task=task.task_id, attempt=2).tasks.done == 1
        do_the_rest(client, run)
        twice(client.run_finish, run=run, coverage_verified=True, workers_finished=True)
        twice(client.run_reuse, run=run, goal="Again", request_key="reuse")
        assert client.run_list().total == 2


def test_a_blocked_run_keeps_the_slot_and_status_shows_it(home):
    with home.client("owner") as owner:
        run = prepared(owner).run_id
        done = owner.task_next(run=run)
        report(owner, run, done, text="No findings.")
        with pytest.raises(errors.StaleAttempt, match="another text"):
            report(owner, run, done, text=write_answer(done))
        owner.task_fail(run=run, task=owner.task_next(run=run).task_id, attempt=1, reason="Full")
        home.miner("daemon", "restart")
        status = owner.daemon_status()
        assert ([each.state for each in status.runs], status.agents[0].run_id) == (["blocked"], run)
        owner.run_cancel(run=run)
        assert owner.daemon_status().runs == []
