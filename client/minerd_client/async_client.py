"""The asynchronous client, for asyncio and Trio."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Self

from anyio.abc import UNIXSocketStream
from anyio.to_thread import run_sync

from minerd_client import messages
from minerd_client.async_wire import AsyncConnection
from minerd_client.dial import dial
from minerd_client.messages import Json
from minerd_client.operations import Operations
from minerd_protocol.base import Params, Progress
from minerd_protocol.daemon import AttachParams
from minerd_protocol.methods import Method, R


class AsyncClient(Operations):
    """Like `Client`, but it connects in `async with`, and calls may overlap."""

    def __init__(
        self,
        *,
        environment: Mapping[str, str] | None = None,
        cwd: str | None = None,
        start: bool = True,
        agent: AttachParams | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self._environment = os.environ if environment is None else environment
        self._hello = messages.hello(self._environment, cwd)
        self._start = start
        self._agent = agent
        self._on_progress = on_progress

    async def invoke(self, method: Method[..., R], params: Params) -> R:
        sent = params.model_dump(mode="json", exclude_unset=True)
        return method.result.model_validate(await self._connection.call(method.name, sent))

    def _progress(self, sent: Json) -> None:
        if self._on_progress:
            self._on_progress(Progress.model_validate(sent))

    async def __aenter__(self) -> Self:
        connected = await run_sync(partial(dial, self._environment, start=self._start))
        connected.setblocking(False)
        stream = await UNIXSocketStream.from_socket(connected)
        self._connection = AsyncConnection(stream, self._progress)
        try:
            await self._connection.call("daemon.hello", self._hello)
            if self._agent:
                await self._connection.call("agent.attach", self._agent.model_dump())
        except BaseException:
            await self._connection.aclose()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connection.aclose()
