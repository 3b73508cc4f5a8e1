"""Small patterns of structured concurrency that several stages need."""

from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

import anyio

from minerd.base.exceptions import as_error


async def run_side_by_side(count: int, loop: Callable[[], Coroutine[Any, Any, None]]) -> None:
    await together(*[loop] * count)


async def together(*steps: Callable[[], Coroutine[Any, Any, object]]) -> None:
    """The first failure ends the others, and is raised alone."""
    try:
        async with anyio.create_task_group() as tasks:
            for step in steps:
                tasks.start_soon(step)
    except ExceptionGroup as group:
        raise as_error(group) from None


def cancel_on_disconnect(
    disconnected: anyio.Event, cancel: Callable[[], None] | None = None
) -> AbstractAsyncContextManager[None]:
    """Leaves the block early if the client hangs up, or else has `cancel` end the block's work."""
    return unless(disconnected.wait, cancel)


@asynccontextmanager
async def unless(
    happened: Callable[[], Awaitable[object]], cancel: Callable[[], None] | None = None
) -> AsyncIterator[None]:
    """Leaves the block early if `happened` returns, or else has `cancel` end the block's work."""

    async def watch() -> None:
        await happened()
        (cancel or tasks.cancel_scope.cancel)()

    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch)
            yield
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise as_error(group) from None


class KeyedLocks:
    """One lock for each key, so that work on one thing holds up no work on another."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, _Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def holding(self, key: Hashable | None) -> AsyncIterator[None]:
        """None stands for nothing that needs a lock."""
        lock = _Lock() if key is None else self._locks.setdefault(key, _Lock())
        async with lock.lock:
            yield


class _Lock:
    """anyio's own lock cannot be weakly referenced."""

    def __init__(self) -> None:
        self.lock = anyio.Lock()
