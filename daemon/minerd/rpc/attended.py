"""Work that is of no use once its client is gone, such as a download or a call to a model."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from minerd.base.exceptions import as_error
from minerd.rpc.dispatch import Call
from minerd_protocol.errors import DaemonUnavailable

T = TypeVar("T")


async def attended(call: Call, work: Callable[[], Awaitable[T]]) -> T:
    """Cancels the work, and so ends its children, if the client hangs up."""
    results: list[T] = []
    try:
        async with anyio.create_task_group() as tasks:

            async def end_with_client() -> None:
                await call.peer.gone.wait()
                tasks.cancel_scope.cancel()

            tasks.start_soon(end_with_client)
            results.append(await work())
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise as_error(group) from None
    if not results:
        raise DaemonUnavailable("The client hung up.")
    return results[0]
