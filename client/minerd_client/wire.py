"""A blocking connection that speaks plain dictionaries, on the standard library alone."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Self

from minerd_client import messages
from minerd_client.dial import dial
from minerd_client.messages import Json


class Connection:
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
        environment = os.environ if environment is None else environment
        self.on_progress = on_progress
        self._socket = dial(environment, start=start)
        self._lines = self._socket.makefile("rb")
        self._last_id = 0
        try:
            if handshake:
                self.call("daemon.hello", messages.hello(environment, cwd))
            if agent:
                self.call("agent.attach", agent)
        except BaseException:
            self.close()
            raise

    def call(self, method: str, params: Mapping[str, object] | None = None) -> Json:
        self._last_id += 1
        try:
            # A daemon that refuses the connection says why and closes, perhaps before this.
            with suppress(BrokenPipeError):
                self._socket.sendall(messages.request(self._last_id, method, params or {}))
            while (line := self._lines.readline()).endswith(b"\n"):
                message = json.loads(line)
                if "id" not in message:
                    if self.on_progress and message["method"] == "progress":
                        self.on_progress(message["params"])
                elif message["id"] in (self._last_id, None):
                    return messages.result(message)
        except ConnectionResetError:
            pass
        raise messages.connection_lost()

    def wait_closed(self) -> None:
        with suppress(ConnectionResetError):
            self._lines.read()

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
