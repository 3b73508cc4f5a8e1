"""The blocking client."""

import threading
from collections.abc import Callable, Mapping
from typing import Self

from minerd_client._connection import Connection
from minerd_client._operations import Operations
from minerd_protocol import _dicts as dicts
from minerd_protocol.base import Params, Progress
from minerd_protocol.daemon import AttachParams
from minerd_protocol.methods import Method, R
from minerd_protocol.research import Activity


def _read_progress(sent: dicts.Progress) -> Progress:
    return (Activity if sent["phase"] == "research" else Progress).model_validate(sent)


class Client(Operations):
    """Connects at once, starting the daemon unless `start` is false. Calls go one at a time.
    If the connection drops, it reconnects and repeats the request, which is always harmless.

    `environment` and `cwd` default to this process's; they name the daemon, the history and the
    time zone. With `agent`, runs belong to that agent. Every failure is a MinerError.
    """

    def __init__(
        self,
        *,
        environment: Mapping[str, str] | None = None,
        cwd: str | None = None,
        start: bool = True,
        agent: AttachParams | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self._lock = threading.RLock()  # `on_progress` may make calls of its own.
        self._connection = Connection(
            environment, cwd, start=start, agent=agent.model_dump() if agent else None
        )
        if on_progress:
            self._connection.on_progress = lambda sent: on_progress(_read_progress(sent))

    def invoke(self, method: Method[..., R], params: Params) -> R:
        with self._lock:
            sent = params.model_dump(mode="json", exclude_unset=True)
            return method.result.model_validate(self._connection.request(method.name, sent))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
