import anyio
import psutil
import pytest

from minerd.processes import crew as crews
from minerd.processes.crew import crew_of
from minerd.processes.pool import Pool
from minerd_protocol.errors import MinerError

pytestmark = pytest.mark.anyio

PID = "__import__('os').getpid()"


async def test_a_seat_keeps_its_worker_from_step_to_step_until_the_block_ends():
    slots, seen = anyio.CapacityLimiter(2), set()

    async def keep(_, pid):
        seen.add(pid)

    async with crew_of(Pool(slots, 2)) as crew:
        await crew.each(eval, [PID] * 6, keep)
        assert {await seat.call(eval, PID) for seat in crew.seats} == seen
    assert len(seen) == 2
    assert not any(map(psutil.pid_exists, seen))
    assert slots.borrowed_tokens == 0


async def test_an_idle_worker_gives_way_and_its_seat_is_filled_again(monkeypatch):
    monkeypatch.setattr(crews, "TURN_SECONDS", 0.01)
    pool = Pool(anyio.CapacityLimiter(1), 1)
    async with crew_of(pool) as crew:
        first = await crew.call(eval, PID)
        assert await pool.call(abs, -1) == 1
        assert not psutil.pid_exists(first)
        assert await crew.call(abs, -2) == 2


async def test_a_failure_ends_every_worker():
    slots, pids = anyio.CapacityLimiter(2), []

    async def work():
        async with crew_of(Pool(slots, 2)) as crew:
            pids.append(await crew.seats[0].call(eval, PID))
            await crew.call(int, "no number")

    with pytest.raises(MinerError):
        await work()
    assert not psutil.pid_exists(pids[0])
    assert slots.borrowed_tokens == 0
