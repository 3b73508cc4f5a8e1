"""One connection: lines in, lines out, and a client that stops reading dropped."""

import json
import select
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress

import anyio
import orjson
from anyio.abc import SocketAttribute, SocketStream, TaskGroup

from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.base.settings import Settings
from minerd.processes.identity import peer_credentials

_CHUNK = 1 << 16
_HANG_UP_POLL_SECONDS = 0.2


class Peer:
    def __init__(self, stream: SocketStream, settings: Settings, tasks: TaskGroup) -> None:
        self.settings = settings
        self.tasks = tasks
        self.caller: Caller | None = None  # Set by the handshake.
        self.in_flight = 0
        self.gone = anyio.Event()
        self.unawaited = 0  # Requests for a reply that were read after it had hung up.
        self.reading = anyio.CancelScope()
        # Run in order once the client is gone and its requests have ended.
        self.on_close: list[Callable[[], object]] = []
        self._stream = stream
        self._sending = anyio.Lock(fast_acquire=True)

    async def lines(self) -> AsyncGenerator[bytes | None]:
        """None stands for a line over the limit, whose bytes are discarded as they come."""
        pending, overlong = bytearray(), False
        with suppress(anyio.BrokenResourceError):
            async for chunk in self._stream:
                *whole, rest = chunk.split(b"\n")
                for end in whole:
                    if not overlong:
                        pending += end
                        fits = len(pending) <= self.settings.max_request_bytes
                        yield bytes(pending) if fits else None
                    pending, overlong = bytearray(), False
                if not overlong:
                    pending += rest
                    if len(pending) > self.settings.max_request_bytes:
                        pending, overlong = bytearray(), True
                        yield None
        # A client that only closed its sending side still waits for its replies.
        if self.has_hung_up():
            self.gone.set()
        elif pending:
            yield bytes(pending)

    async def await_hang_up(self) -> None:
        """After the last line. The socket then stays readable, so the event loop cannot tell."""
        while not self.has_hung_up():  # noqa: ASYNC110
            await anyio.sleep(_HANG_UP_POLL_SECONDS)
        self.gone.set()

    @property
    def pid(self) -> int:
        return peer_credentials(self._stream.extra(SocketAttribute.raw_socket))[0]

    def has_hung_up(self) -> bool:
        poller = select.poll()
        poller.register(self._stream.extra(SocketAttribute.raw_socket), select.POLLHUP)
        return bool(poller.poll(0))

    @property
    def backed_up(self) -> bool:
        return self._sending.locked()

    async def send(self, message: object) -> None:
        """Never raises: a reply to a client that is gone is simply lost."""
        data = _encode(message)
        async with self._sending:
            try:
                for start in range(0, 0 if self.gone.is_set() else len(data), _CHUNK):
                    with anyio.fail_after(self.settings.client_stall_seconds):
                        await self._stream.send(data[start : start + _CHUNK])
            except TimeoutError:
                log.warning("connection.dropped", setting="client_stall_seconds")
                self.gone.set()
                self.reading.cancel()
            except (anyio.BrokenResourceError, anyio.ClosedResourceError):
                self.gone.set()


def _encode(message: object) -> bytes:
    try:
        return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # A path that is not UTF-8, or a number past 64 bits.
        return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"
