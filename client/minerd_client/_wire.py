"""A blocking connection that speaks plain dictionaries, on the standard library alone."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Self

from minerd_client import _messages
from minerd_client._dial import dial
from minerd_client._messages import Conversation, Json, Lost
from minerd_protocol.errors import MinerError


class Connection:
    """With a handshake, it reconnects and repeats a request whose reply was lost."""

    def __init__(
        self,
        environment: Mapping[str, str] | None = None,
        cwd: str | None = None,
        *,
        start: bool = True,
        handshake: bool = True,
        agent: Json | None = None,
        on_progress: Callable[[Json], None] | None = None,
    ) -> None:
        self.on_progress = on_progress
        self._environment = os.environ if environment is None else environment
        self._start = start
        self._conversation = Conversation(self._environment, cwd, agent) if handshake else None
        self._last_id = 0
        self._closed = False
        # A daemon that is dying can still take the connection.
        for _ in range(_messages.attempts("daemon.hello")):
            with suppress(Lost):
                self._open(again=False)
                return
        raise _messages.connection_lost()

    def call(self, method: str, params: Mapping[str, object] | None = None) -> Json:
        if self._conversation is None:
            return self._deliver(method, params or {})
        sent = self._conversation.outgoing(method, params or {})
        try:
            return self._conversation.incoming(method, self._deliver(method, sent))
        except MinerError:
            raise
        except BaseException:  # Such as Ctrl-C.
            if withdrawal := _messages.withdrawal(method, sent):
                self._hang_up()  # Part of a line may have been read or sent.
                with suppress(MinerError):
                    self._deliver("research.cancel", withdrawal)
            raise

    def _deliver(self, method: str, sent: Mapping[str, object]) -> Json:
        for attempt in range(_messages.attempts(method) if self._conversation else 1):
            with suppress(Lost):
                if attempt and not self._closed:
                    self._hang_up()
                    self._open(again=True)
                return self._exchange(method, sent)
        raise _messages.connection_lost()

    def _open(self, *, again: bool) -> None:
        self._socket = dial(self._environment, start=self._start, patient=again)
        self._lines = self._socket.makefile("rb")
        try:
            for method, params in self._conversation.greeting if self._conversation else ():
                self._exchange(method, params)
        except BaseException:
            self._hang_up()
            raise

    def _exchange(self, method: str, params: Mapping[str, object]) -> Json:
        self._last_id += 1
        if self._lines.closed:
            raise Lost
        with suppress(ConnectionResetError):
            # A daemon that refuses the connection says why and closes, perhaps before this.
            with suppress(BrokenPipeError):
                self._socket.sendall(_messages.request(self._last_id, method, params))
            while (line := self._lines.readline()).endswith(b"\n"):
                message = json.loads(line)
                if "id" not in message:
                    if self.on_progress and message["method"] == "progress":
                        self.on_progress(message["params"])
                elif message["id"] in (self._last_id, None):
                    return _messages.result(message)
        raise Lost

    def wait_closed(self) -> None:
        with suppress(ConnectionResetError):
            self._lines.read()

    def close(self) -> None:
        self._closed = True
        self._hang_up()

    def _hang_up(self) -> None:
        self._lines.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
