"""The asynchronous client, for asyncio and Trio."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Self

import anyio
from anyio.abc import UNIXSocketStream
from anyio.to_thread import run_sync

from minerd_client import _messages
from minerd_client._async_connection import AsyncConnection
from minerd_client._connect import connect_or_start
from minerd_client._messages import CallerState, ConnectionLost, Json
from minerd_client._operations import Operations
from minerd_client.client import _read_progress
from minerd_protocol import _dicts as dicts
from minerd_protocol.base import Params, Progress
from minerd_protocol.daemon import AttachParams
from minerd_protocol.errors import MinerError
from minerd_protocol.methods import Method, R

# A cancelled call waits this long to hear that its research child is gone.
_CANCELLATION_SECONDS = 15


class AsyncClient(Operations):
    """This is like `Client`, but it connects in `async with`, and calls may overlap.

    `on_progress` is a plain function. To make a call from it, start a task.
    """

    _connection: AsyncConnection

    def __init__(
        self,
        *,
        environment: Mapping[str, str] | None = None,
        cwd: str | None = None,
        start: bool = True,
        agent: AttachParams | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        environment = os.environ if environment is None else environment
        self._connect = partial(connect_or_start, environment, start=start)
        self._caller = CallerState(environment, cwd, agent.model_dump() if agent else None)
        self._on_progress = on_progress
        self._reconnecting = anyio.Lock()
        self._closed = False

    async def invoke(self, method: Method[..., R], params: Params) -> R:
        name, caller = method.name, self._caller
        sent = caller.outgoing(name, params.model_dump(mode="json", exclude_unset=True))
        try:
            result = await self._deliver(name, sent)
        except MinerError as error:
            caller.explain(error)
            raise
        except anyio.get_cancelled_exc_class():
            if cancellation := _messages.cancellation(name, sent):
                with (
                    anyio.move_on_after(_CANCELLATION_SECONDS, shield=True),
                    suppress(ConnectionLost, MinerError),
                ):
                    await self._connection.call("research.cancel", cancellation)
            raise
        return method.result.model_validate(caller.incoming(name, result))

    async def _deliver(self, name: str, sent: Json) -> Json:
        lost = None
        for _ in range(_messages.attempts(name)):
            with suppress(ConnectionLost):
                async with self._reconnecting:
                    # Of the calls that lost one connection, the first makes the next.
                    if self._connection is lost and not self._closed:
                        await self._connection.aclose()
                        self._connection = await self._open(again=True)
                lost = self._connection
                return await lost.call(name, sent)
        raise _messages.gave_up()

    async def _open(self, *, again: bool) -> AsyncConnection:
        connected = await run_sync(partial(self._connect, await_restart=again))
        connected.setblocking(False)
        connection = AsyncConnection(await UNIXSocketStream.from_socket(connected), self._progress)
        try:
            for method, params in self._caller.greeting:
                self._caller.greeted(method, await connection.call(method, params))
        except BaseException:
            await connection.aclose()
            raise
        return connection

    def _progress(self, sent: dicts.Progress) -> None:
        if self._on_progress:
            self._on_progress(_read_progress(sent))

    async def __aenter__(self) -> Self:
        # A daemon that is dying can still take the connection.
        for _ in range(_messages.attempts("daemon.hello")):
            with suppress(ConnectionLost):
                self._connection = await self._open(again=False)
                return self
        raise _messages.gave_up()

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        await self._connection.aclose()
