"""Accepts connections from this user, and serves each until it ends."""

import os
import socket
from contextlib import aclosing, suppress

import anyio
import anyio.lowlevel
import orjson
from anyio.abc import UNIXSocketStream

from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.base.settings import SettingsFile
from minerd.processes.identity import peer_credentials
from minerd.rpc.dispatch import Methods, receive, refusal
from minerd.rpc.peer import Peer
from minerd_protocol.errors import MinerError, NotPrivate

_RETRY_SECONDS = 0.1


class Server:
    def __init__(
        self,
        listener: socket.socket,
        methods: Methods,
        settings: SettingsFile,
        peers: set[Peer] | None = None,
    ) -> None:
        self._listener = listener
        self._methods = methods
        self._settings = settings
        self._accepting = anyio.CancelScope()
        self._waiting = anyio.CancelScope()
        self._connections = 0
        self._peers: set[Peer] = set() if peers is None else peers

    async def serve(self) -> None:
        """After `close`, returns once the requests in flight are answered."""
        async with anyio.create_task_group() as connections:
            with self._accepting:
                while True:
                    if connection := await self._accept():
                        self._connections += 1
                        connections.start_soon(self._serve, connection)

    def listen_at(self, listener: socket.socket) -> bool:
        """Returns whether it is a new one. The last is then closed."""
        if is_new := listener is not self._listener:
            self._listener = listener
            self._waiting.cancel()
        return is_new

    def close(self) -> None:
        self._accepting.cancel()
        for peer in self._peers:
            peer.reading.cancel()

    async def _accept(self) -> socket.socket | None:
        (listener := self._listener).setblocking(False)
        with anyio.CancelScope() as self._waiting:
            await anyio.wait_readable(listener)
        if listener is not self._listener:
            listener.close()
            return None
        try:
            connection, _ = listener.accept()
        except BlockingIOError:
            return None
        except OSError as error:  # Out of descriptors: the client waits in the backlog.
            log.warning("connection.unaccepted", **error_fields(as_error(error)))
            await anyio.sleep(_RETRY_SECONDS)
            return None
        connection.setblocking(False)
        if (objection := self._objection(connection)) is None:
            return connection
        log.warning("connection.refused", **error_fields(objection))
        with connection, suppress(OSError):
            connection.send(orjson.dumps(refusal(objection)) + b"\n")
        return None

    def _objection(self, connection: socket.socket) -> MinerError | None:
        settings = self._settings.current
        if peer_credentials(connection)[1] != os.geteuid():
            return NotPrivate("This daemon serves another user.", "Start a daemon of your own.")
        if self._connections >= settings.max_connections:
            return settings.exceeded("max_connections", "The number of connections")
        return None

    async def _serve(self, connection: socket.socket) -> None:
        try:
            async with await UNIXSocketStream.from_socket(connection) as stream:
                await self._converse(stream)
        except Exception as exception:  # One connection's fault must not end the others.
            log.error("connection.failed", **error_fields(as_error(exception)))
        finally:
            self._connections -= 1

    async def _converse(self, stream: UNIXSocketStream) -> None:
        requests = anyio.create_task_group()
        peer = Peer(stream, self._settings.current, requests)
        self._peers.add(peer)
        try:
            async with anyio.create_task_group() as watching:
                async with requests:
                    with peer.reading:
                        if not self._accepting.cancel_called:
                            await self._read(peer)
                    watching.start_soon(peer.await_hang_up)
                watching.cancel_scope.cancel()
        finally:
            self._peers.remove(peer)
            for action in peer.on_close:
                action()

    async def _read(self, peer: Peer) -> None:
        async with aclosing(peer.lines()) as lines:
            async for line in lines:
                if line is None:
                    limit = peer.settings.exceeded("max_request_bytes", "The request's line")
                    await peer.send(refusal(limit))
                elif line.strip():
                    await receive(line, peer, self._methods)
                # Quick requests finish before a pipelining client's next ones are counted.
                await anyio.lowlevel.checkpoint()
