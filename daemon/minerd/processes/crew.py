"""Workers that stay for all steps of a phase, so that what one has loaded serves the next step."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

import anyio

from minerd.base.concurrency import run_side_by_side
from minerd.base.exceptions import as_error
from minerd.processes.pool import TURN_SECONDS, Pool, Worker, started_worker

J = TypeVar("J")
R = TypeVar("R")


class Seat:
    """The place of one worker, which starts with the first job. A job must not rely on what an
    earlier one left, since the worker gives way to others who wait for a slot."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._busy = anyio.Lock()
        self._held = AsyncExitStack()
        self._worker: Worker | None = None

    async def call(self, function: Callable[[J], R], job: J) -> R:
        async with self._busy:
            if self._worker is None:
                await self._pool.slots.acquire_on_behalf_of(self)
                self._held.callback(self._pool.slots.release_on_behalf_of, self)
                starting = started_worker(self._pool.child_marker)
                self._worker = await self._held.enter_async_context(starting)
            await self._worker.send(function, job)
            result: R = await self._worker.receive()
            return result

    async def vacate(self) -> None:
        """Returns once its job is done, and its worker is reaped."""
        async with self._busy:
            self._worker = None
            await self._held.aclose()

    async def give_way(self) -> None:
        while True:
            await anyio.sleep(TURN_SECONDS)
            if self._worker and self._pool.slots.statistics().tasks_waiting:
                await self.vacate()


class Crew:
    """It does what a `Pool` does. The last seat gets the first of many jobs, and any lone one."""

    def __init__(self, seats: list[Seat]) -> None:
        self.seats = seats

    async def each(
        self,
        function: Callable[[J], R],
        jobs: Iterable[J],
        on_result: Callable[[J, R], Awaitable[None]],
    ) -> None:
        queue, free = deque(jobs), list(self.seats)

        async def lane() -> None:
            seat = free.pop()
            while queue:
                job = queue.popleft()
                await on_result(job, await seat.call(function, job))

        await run_side_by_side(len(free), lane)

    async def call(self, function: Callable[[J], R], job: J) -> R:
        return await self.seats[-1].call(function, job)


@asynccontextmanager
async def crew_of(pool: Pool) -> AsyncIterator[Crew]:
    """Every worker is reaped by the time the block ends."""
    seats = [Seat(pool) for _ in range(pool.size)]
    try:
        async with anyio.create_task_group() as tasks:
            for seat in seats:
                tasks.start_soon(seat.give_way)
            yield Crew(seats)
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise as_error(group) from None
    finally:
        with anyio.CancelScope(shield=True):
            for seat in seats:
                await seat.vacate()
