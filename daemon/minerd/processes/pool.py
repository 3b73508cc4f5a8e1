"""Runs jobs in worker processes, which share the daemon's slots and exit when the jobs are done."""

import pickle
import sys
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.to_thread import run_sync

from minerd.base.concurrency import run_side_by_side
from minerd.processes import frames
from minerd.processes.children import ChildMarker, child
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import MinerError, SystemFailure

J = TypeVar("J")
R = TypeVar("R")

# -P keeps the current folder off the import path.
_WORKER = (sys.executable, "-P", "-m", "minerd.app.worker")
# While others wait for a slot, a worker gives its own up after this long and queues again.
TURN_SECONDS = 1.0


@dataclass(frozen=True)
class Pool:
    slots: anyio.CapacityLimiter
    size: int
    child_marker: ChildMarker | None = None

    async def each(
        self,
        function: Callable[[J], R],
        jobs: Iterable[J],
        on_result: Callable[[J, R], Awaitable[None]],
    ) -> None:
        """Raises the first MinerError, once every worker is reaped. `function` is sent by name."""
        queue = deque(jobs)
        waiting: set[anyio.CancelScope] = set()

        async def lane() -> None:
            while queue:
                with anyio.CancelScope() as wait:
                    waiting.add(wait)
                    await self.slots.acquire()
                waiting.discard(wait)
                if wait.cancelled_caught:
                    return
                try:
                    if queue:
                        await take_turn()
                finally:
                    self.slots.release()

        async def hand_out(worker: Worker) -> J:
            job = queue.popleft()
            if not queue:
                for wait in waiting:  # Nothing is left for them to wait for.
                    wait.cancel()
            await worker.send(function, job)
            return job

        async def take_turn() -> None:
            async with started_worker(self.child_marker) as worker:
                turn_ends = anyio.current_time() + TURN_SECONDS
                begun = [await hand_out(worker)] if queue else []
                while begun:
                    result = await worker.receive()
                    others_wait = self.slots.statistics().tasks_waiting > len(waiting)
                    # The worker goes on while its result is stored.
                    if queue and not (others_wait and anyio.current_time() > turn_ends):
                        begun.append(await hand_out(worker))
                    await on_result(begun.pop(0), result)

        await run_side_by_side(min(self.size, len(queue)), lane)

    async def call(self, function: Callable[[J], R], job: J) -> R:
        """Runs one job in one worker."""
        results: list[R] = []

        async def keep(_: J, result: R) -> None:
            results.append(result)

        await self.each(function, [job], keep)
        return results[0]


@asynccontextmanager
async def started_worker(child_marker: ChildMarker | None) -> AsyncIterator["Worker"]:
    async with child(_WORKER, child_marker) as process:
        yield Worker(process)


class Worker:
    def __init__(self, process: Process) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self._process = process
        self._requests = process.stdin
        self._replies = BufferedByteReceiveStream(process.stdout)

    async def send(self, function: Callable[[Any], Any], job: object) -> None:
        # If the worker is gone, `receive` says how it ended.
        with suppress(anyio.BrokenResourceError, ConnectionError):
            await self._requests.send(await run_sync(frames.encode, (function, job)))

    async def receive(self) -> Any:
        try:
            (length,) = frames.HEADER.unpack(await self._replies.receive_exactly(8))
            reply = await self._replies.receive_exactly(length)
        except (anyio.IncompleteRead, anyio.BrokenResourceError, ConnectionError):
            code = await self._process.wait()
            how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
            hint = remedy("If memory ran out, try again with fewer {}.", option("workers"))
            raise SystemFailure(f"A worker {how} before it finished.", hint) from None
        # Unpickling may import a module, which reads the disk.
        result, error = await run_sync(pickle.loads, reply)
        if error is not None:
            raise MinerError.from_wire(error)
        return result
