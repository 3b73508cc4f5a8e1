"""A blocking connection that speaks plain dictionaries, on the standard library alone."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import BinaryIO, Self, cast

from minerd_client import _messages
from minerd_client._connect import connect_or_start
from minerd_client._messages import CallerState, ConnectionLost, Json
from minerd_protocol import _dicts as dicts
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
        agent: Mapping[str, object] | None = None,
        on_progress: Callable[[dicts.Progress], None] | None = None,
    ) -> None:
        self.on_progress = on_progress
        self.environment = os.environ if environment is None else environment
        self._start = start
        self._caller = CallerState(self.environment, cwd, agent) if handshake else None
        self._last_id = 0
        # More than one request is open only while `on_progress` makes a call of its own.
        self._replies: dict[int, Json | None] = {}
        self._closed = False
        # A daemon that is dying can still take the connection.
        for _ in range(_messages.attempts("daemon.hello")):
            with suppress(ConnectionLost):
                self._open(again=False)
                return
        raise _messages.gave_up()

    @property
    def call(self) -> dicts.Call:
        """This is `request`, with its params and its result typed by the method's name."""
        return cast(dicts.Call, self.request)

    def request(self, method: str, params: Mapping[str, object] | None = None) -> Json:
        if self._caller is None:
            return self._deliver(method, params or {})
        sent = self._caller.outgoing(method, params or {})
        try:
            return self._caller.incoming(method, self._deliver(method, sent))
        except MinerError as error:
            self._caller.explain(error)
            raise
        except BaseException:  # This is Ctrl-C, as a rule.
            if cancellation := _messages.cancellation(method, sent):
                self._hang_up()  # Part of a line may have been read or sent.
                with suppress(MinerError):
                    self._deliver("research.cancel", cancellation)
            raise

    def _deliver(self, method: str, sent: Mapping[str, object]) -> Json:
        for attempt in range(_messages.attempts(method) if self._caller else 1):
            with suppress(ConnectionLost):
                if attempt and not self._closed:
                    self._hang_up()
                    self._open(again=True)
                return self._exchange(method, sent)
        raise _messages.gave_up()

    def _open(self, *, again: bool) -> None:
        self._socket = connect_or_start(self.environment, start=self._start, await_restart=again)
        self._lines = self._socket.makefile("rb")
        try:
            if caller := self._caller:
                for method, params in caller.greeting:
                    caller.greeted(method, self._exchange(method, params))
        except BaseException:
            self._hang_up()
            raise

    def _exchange(self, method: str, params: Mapping[str, object]) -> Json:
        id = self._last_id = self._last_id + 1
        lines = self._lines  # A call from `on_progress` may close these, and connect anew.
        if lines.closed:
            raise ConnectionLost
        self._replies[id] = None
        try:
            # A daemon that refuses the connection says why and closes, perhaps before this.
            with suppress(BrokenPipeError, ConnectionResetError):
                self._socket.sendall(_messages.request(id, method, params))
            while (reply := self._replies[id]) is None:
                self._take(_read_message(lines), id)
            return _messages.result(reply)
        finally:
            del self._replies[id]

    def _take(self, message: Json, latest_id: int) -> None:
        if "id" in message:
            # A reply without an id refuses the line that was just sent.
            if (id := message["id"] or latest_id) in self._replies:
                self._replies[id] = message
        # `on_progress` is not called from within itself, which might never end.
        elif self.on_progress and message["method"] == "progress" and len(self._replies) == 1:
            self.on_progress(message["params"])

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


def _read_message(lines: BinaryIO) -> Json:
    with suppress(ConnectionResetError):
        if not lines.closed and (line := lines.readline()).endswith(b"\n"):
            message: Json = json.loads(line)
            return message
    raise ConnectionLost
