"""An anyio connection that speaks plain dictionaries, with any number of calls in flight."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

import anyio
from anyio.abc import SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from minerd_client import _messages
from minerd_client._messages import Json, Lost

_BROKEN = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.IncompleteRead)


class AsyncConnection:
    """Whichever caller is waiting reads for all, so there is no background task to own."""

    def __init__(self, stream: SocketStream, on_progress: Callable[[Json], None] | None) -> None:
        self._stream = stream
        self._lines = BufferedByteReceiveStream(stream)
        self._on_progress = on_progress
        self._sending = anyio.Lock()
        self._reading = False
        self._arrival = anyio.Event()
        self._replies: dict[int, Json | None] = {}
        self._sizes: dict[int, int] = {}
        self._last_id = 0

    async def call(self, method: str, params: Mapping[str, object]) -> Json:
        id = self._last_id = self._last_id + 1
        line = _messages.request(id, method, params)
        self._replies[id], self._sizes[id] = None, len(line)
        try:
            async with self._sending:
                # Shielded, since half a line would spoil the next request.
                with anyio.CancelScope(shield=True), suppress(*_BROKEN):
                    await self._stream.send(line)
            while (reply := self._replies[id]) is None:
                await (self._arrival.wait() if self._reading else self._read_one())
            return _messages.result(reply)
        finally:
            del self._replies[id], self._sizes[id]

    async def _read_one(self) -> None:
        self._reading = True
        try:
            message = json.loads(await self._lines.receive_until(b"\n", sys.maxsize))
        except _BROKEN:
            raise Lost from None
        finally:
            self._reading = False
            self._arrival.set()
            self._arrival = anyio.Event()
        if "id" not in message:
            if self._on_progress and message["method"] == "progress":
                self._on_progress(message["params"])
        elif message["id"] is None:  # Refused unread, which only the longest line can have been.
            waiting = [id for id, reply in self._replies.items() if reply is None]
            self._replies[max(waiting, key=self._sizes.__getitem__)] = message
        elif message["id"] in self._replies:
            self._replies[message["id"]] = message

    async def aclose(self) -> None:
        await self._stream.aclose()
