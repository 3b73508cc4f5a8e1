"""`Client` and `AsyncClient` against the real daemon."""

import socket
import threading

import anyio
import pytest

from minerd_client import AsyncClient, Client, MinerError
from minerd_protocol import errors
from minerd_protocol.methods import METHODS
from support.home import confirmed


@pytest.fixture(params=["asyncio", "trio"])
def anyio_backend(request):
    return request.param


def test_every_method_but_the_handshake_is_a_method_of_both_clients():
    for name in METHODS.keys() - {"daemon.hello", "agent.attach"}:
        for client in (Client, AsyncClient):
            assert getattr(client, name.replace(".", "_")).method.name == name


def test_a_whole_run_reports_progress_and_gives_typed_findings(home):
    home.add_corrections()
    seen, held = [], []

    def note(progress):
        seen.append(progress)
        while held:
            held.pop().resume()

    with home.client(on_progress=note) as client:
        run = confirmed(client).run_id
        home.hold_next_worker()
        client.run_prepare(run=run)
        held.append(home.held_worker())
        assert client.run_watch(run=run).state == "completed"
        page = client.run_findings(run=run, limit=1, quotes=2)
    assert {"catalog", "cut"} <= {progress.phase for progress in seen}
    assert page.findings[0].occurrences == 3
    assert [item.session_id for item in page.findings[0].evidence] == ["week-2", "week-1"]


def test_errors_are_exception_classes_with_code_kind_and_hint(home):
    with pytest.raises(errors.DaemonUnavailable):
        home.client(start=False)
    with home.client() as client:
        with pytest.raises(errors.RunNotFound) as raised:
            client.run_show(run="abc")
        with pytest.raises(errors.InvalidParams):
            client.run_list(limit=0)
    assert (raised.value.code, raised.value.kind) == (3000, "run-not-found")
    assert "miner runs" in raised.value.hint


def test_an_error_from_a_newer_daemon_keeps_its_code_and_kind():
    error = MinerError.from_wire({"code": 9999, "message": "m", "data": {"kind": "new", "n": 1}})
    assert (type(error), error.code, error.kind, error.details) == (
        MinerError,
        9999,
        "new",
        {"n": 1},
    )


@pytest.mark.anyio
async def test_async_calls_overlap_and_a_cancelled_one_spoils_no_other(home):
    home.add_corrections()
    async with AsyncClient(environment=home.env) as client:
        run = (await client.run_open()).run_id
        selected = await client.run_select(run=run, selection={"allProjects": True})
        await client.run_confirm(run=run, coverage_id=selected.coverage_id)
        async with anyio.create_task_group() as abandoned:
            abandoned.start_soon(lambda: client.run_watch(run=run))
            assert (await client.run_show(run=run)).state == "confirmed"
            abandoned.cancel_scope.cancel()
        async with anyio.create_task_group() as group:
            group.start_soon(lambda: client.run_prepare(run=run))
            assert (await client.run_watch(run=run)).state == "completed"
        with pytest.raises(errors.RunNotFound):
            await client.run_show(run="zzz")


@pytest.mark.anyio
async def test_an_async_client_reconnects_after_the_daemon_is_killed(home):
    async with AsyncClient(environment=home.env) as client:
        first = (await client.daemon_status()).daemon.pid
        home.kill_daemon()
        assert (await client.daemon_status()).daemon.pid != first


@pytest.mark.anyio
async def test_the_refusal_of_an_abandoned_long_line_fails_no_other_call(home):
    home.configure("max_request_bytes = 10_000")
    async with AsyncClient(environment=home.env) as client:
        daemon = home.daemon()
        daemon.suspend()
        async with anyio.create_task_group() as abandoned:
            abandoned.start_soon(lambda: client.run_show(run="x" * 20_000))
            await anyio.wait_all_tasks_blocked()
            abandoned.cancel_scope.cancel()
        daemon.resume()
        assert (await client.run_list()).total == 0
        with pytest.raises(errors.LimitExceeded):
            await client.run_show(run="x" * 20_000)


@pytest.mark.parametrize("command", ["status", "stats", "--help"])
def test_a_command_loads_no_heavy_library(shared_home, command):
    shared_home.daemon()
    loaded = shared_home.miner(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    assert "click" in modules
    assert not modules & {"pydantic", "anyio", "rich", "minerd"}


def test_a_daemon_that_dies_during_the_handshake_is_replaced(home):
    home.configure("")
    dying = socket.create_server(str(home.socket), family=socket.AF_UNIX)

    def accept_and_die():
        with dying.accept()[0]:
            dying.close()

    threading.Thread(target=accept_and_die).start()
    with home.client() as client:
        assert client.daemon_status().runs == []
