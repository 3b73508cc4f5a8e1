"""An anyio connection that speaks plain dictionaries, with any number of calls in flight."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

import anyio
from anyio.abc import SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from minerd_client import _messages
from minerd_client._messages import ConnectionLost, Json
from minerd_protocol import _dicts as dicts

_BROKEN = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.IncompleteRead)


class AsyncConnection:
    """Whichever caller is waiting reads for all, so there is no background task to own."""

    def __init__(
        self, stream: SocketStream, on_progress: Callable[[dicts.Progress], None] | None
    ) -> None:
        self._stream = stream
        self._lines = BufferedByteReceiveStream(stream)
        self._on_progress = on_progress
        self._sending = anyio.Lock()
        self._reading = False
        self._arrival = anyio.Event()
        self._replies: dict[int, Json | None] = {}
        # These are the lengths of the lines that have no reply yet, abandoned ones included.
        self._sizes: dict[int, int] = {}
        self._last_id = 0

    async def call(self, method: str, params: Mapping[str, object]) -> Json:
        id = self._last_id = self._last_id + 1
        line = _messages.request(id, method, params)
        self._replies[id] = None
        try:
            async with self._sending:
                self._sizes[id] = len(line)
                # The write is shielded, since half a line would spoil the next request.
                with anyio.CancelScope(shield=True), suppress(*_BROKEN):
                    await self._stream.send(line)
            while (reply := self._replies[id]) is None:
                await (self._arrival.wait() if self._reading else self._read_one())
            return _messages.result(reply)
        finally:
            del self._replies[id]

    async def _read_one(self) -> None:
        self._reading = True
        try:
            message = json.loads(await self._lines.receive_until(b"\n", sys.maxsize))
        except _BROKEN:
            raise ConnectionLost from None
        finally:
            self._reading = False
            self._arrival.set()
            self._arrival = anyio.Event()
        if "id" not in message:
            if self._on_progress and message["method"] == "progress":
                self._on_progress(message["params"])
            return
        # A reply without an id refuses a line unread, and only the longest can have been too long.
        id = message["id"] or max(self._sizes, key=self._sizes.__getitem__, default=0)
        self._sizes.pop(id, None)
        if id in self._replies:
            self._replies[id] = message

    async def aclose(self) -> None:
        await self._stream.aclose()
