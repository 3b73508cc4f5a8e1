"""Finds the daemon's socket, and connects to a daemon that answers."""

import json
import os
import socket
import time
from collections.abc import Mapping
from contextlib import suppress

from minerd_client import _messages
from minerd_client._messages import ConnectionLost, Json
from minerd_protocol import _lock
from minerd_protocol._places import Places
from minerd_protocol.errors import DaemonUnavailable, MinerError, NotPrivate

_RESTART_SECONDS = 10
_ANSWER_SECONDS = 3
# A daemon that is not suspended may be recovering from a crash, or be short of memory.
_SLOW_ANSWER_SECONDS = 20
# It holds the lock with no socket while it starts or stops, and for a second after that is deleted.
_UNREACHABLE_SECONDS = 8
_RETRY_SECONDS = 0.05
# A service that points at an older installation would come back as it was, without end.
_replaced: set[str] = set()


def connect_or_start(
    environment: Mapping[str, str], *, start: bool, await_restart: bool = False
) -> socket.socket:
    """`await_restart` gives a daemon that someone else is restarting the time to come back."""
    places = Places(environment)
    deadline = time.monotonic() + (_RESTART_SECONDS if await_restart and not start else 0)
    while not (connection := connect(places)) and time.monotonic() < deadline:
        time.sleep(_RETRY_SECONDS)
    if not connection and not start:
        raise DaemonUnavailable(f"minerd is not running (no socket answers at {places.socket}).")
    if not connection:
        from minerd_client._launch import launch

        return launch(places, environment)
    try:
        daemon = _ask(connection, places, "daemon.status")["daemon"]
        if start and _messages.is_older(daemon["version"]) and places.lock not in _replaced:
            _have_it_give_way(connection, places)
    except BaseException:
        connection.close()
        raise
    return connection


def connect(places: Places) -> socket.socket | None:
    """None if no daemon runs, and none would be started by connecting."""
    deadline = time.monotonic() + _UNREACHABLE_SECONDS
    while (path := _lock.held_for(places)) is not None:
        if connection := _connect(path):
            return connection
        if time.monotonic() > deadline:
            raise _stray(places, f"holds {places.lock}, but has no socket")
        time.sleep(_RETRY_SECONDS)
    if connection := _connect(places.socket):
        return connection
    for note in places.service_socket, places.lock:
        with suppress(OSError), open(note, "rb") as file:
            if connection := _connect(os.fsdecode(file.read())):
                return connection
    return None


def _connect(path: str) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        # The handshake carries the environment, which is for this user's daemon alone.
        if os.stat(path).st_uid != os.geteuid():
            connection.close()
            hint = "Set MINERD_HOME or XDG_RUNTIME_DIR to a folder of your own."
            raise NotPrivate(f"{path} belongs to another user.", hint)
        connection.connect(path)
    except OSError:
        connection.close()
        return None
    return connection


def _ask(connection: socket.socket, places: Places, method: str, **params: object) -> Json:
    """The only request on the connection, so nothing is read beyond its reply."""
    # A daemon that refuses the connection says why and closes, perhaps before this.
    with suppress(BrokenPipeError, ConnectionResetError):
        connection.sendall(_messages.request(0, method, params))
    reply, deadline = b"", time.monotonic() + _SLOW_ANSWER_SECONDS
    connection.settimeout(_ANSWER_SECONDS)
    while not reply.endswith(b"\n"):
        try:
            if not (more := connection.recv(1 << 16)):
                raise ConnectionLost
            reply += more
        except ConnectionResetError:
            raise ConnectionLost from None
        except TimeoutError:
            if time.monotonic() > deadline or not _may_yet_answer(places):
                raise _stray(places, "does not answer") from None
    connection.settimeout(None)
    return _messages.result(json.loads(reply))


def _have_it_give_way(connection: socket.socket, places: Places) -> None:
    """The first release does not notice an upgrade, and none notices one in another place."""
    with suppress(MinerError):  # It is at work, and is used until that has ended.
        _ask(connection, places, "daemon.stop", ifIdle=True)
        _replaced.add(places.lock)
        with suppress(ConnectionResetError):
            connection.recv(1)
        raise ConnectionLost


def _may_yet_answer(places: Places) -> bool:
    return _lock.holder(places) is not None and not _is_suspended(places)


def _is_suspended(places: Places) -> bool:
    import psutil

    with suppress(psutil.Error):
        process = _lock.holder(places)
        stopped = psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP
        return process is not None and process.status() in stopped
    return False


def _stray(places: Places, what: str) -> DaemonUnavailable:
    if (process := _lock.holder(places)) is None:
        hint = "Try again. If minerd is a service, see `systemctl --user status minerd`."
        return DaemonUnavailable(f"minerd {what}.", hint)
    name, pid = _lock.named(process), process.pid
    if _is_suspended(places):
        hint = f"Let it go on with `kill -CONT {pid}`, or end it with `kill -KILL {pid}`."
        return DaemonUnavailable(f"{name} is suspended.", hint, pid=pid)
    hint = f"End it with `kill {pid}`. Its runs can be resumed."
    return DaemonUnavailable(f"{name} {what}.", hint, pid=pid)
