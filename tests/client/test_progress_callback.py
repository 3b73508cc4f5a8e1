"""`on_progress` may use the client that calls it."""

import anyio
import pytest

from minerd_client import AsyncClient
from minerd_protocol.errors import DaemonUnavailable, RunNotFound
from support.home import confirmed
from support.waiting import wait_for


@pytest.fixture
def run(home):
    """This run is held in its cut, so that whoever watches it is sent progress."""
    home.add_corrections()
    with home.client() as client:
        run = confirmed(client).run_id
        home.hold_next_worker()
        client.run_prepare(run=run)
    home.held_worker()
    return run


def watched(home, run, act):
    """Watches the run, and acts on its first progress. Returns the final state."""
    acts = [act]
    with home.client(on_progress=lambda _: acts and acts.pop()(client)) as client:
        state = client.run_watch(run=run).state
    assert acts == []
    return state


def test_a_call_from_it_gets_its_own_result_or_refusal(home, run):
    def act(client):
        assert client.run_show(run=run).state == "preparing"
        with pytest.raises(RunNotFound):
            client.run_show(run="zzz")
        home.held_worker().resume()

    assert watched(home, run, act) == "completed"


def test_the_outer_reply_is_kept_if_it_comes_during_a_call_from_it(home, run):
    def act(client):
        home.held_worker().resume()
        wait_for(lambda: client.run_show(run=run).state == "completed")
        client.daemon_status()

    assert watched(home, run, act) == "completed"


def test_the_outer_request_is_repeated_if_a_call_from_it_had_to_reconnect(home, run):
    def act(client):
        worker = home.held_worker()
        home.kill_daemon()
        worker.kill()
        client.daemon_status()

    assert watched(home, run, act) == "interrupted"


def test_closing_the_client_from_it_ends_the_outer_call(home, run):
    with pytest.raises(DaemonUnavailable):
        watched(home, run, lambda client: client.close())
    home.held_worker().resume()


@pytest.mark.anyio
async def test_an_async_client_is_called_from_it_through_a_task(home, run):
    states = []

    async def look():
        states.append((await client.run_show(run=run)).state)
        worker.resume()

    def note(_):
        if looks:
            tasks.start_soon(looks.pop())

    looks, worker = [look], home.held_worker()
    async with (
        AsyncClient(environment=home.env, on_progress=note) as client,
        anyio.create_task_group() as tasks,
    ):
        states.append((await client.run_watch(run=run)).state)
    assert states == ["preparing", "completed"]
