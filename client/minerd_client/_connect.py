"""Finds the daemon's socket and connects to it."""

import os
import socket
import time
from collections.abc import Mapping

from minerd_protocol._places import Places
from minerd_protocol.errors import DaemonUnavailable, NotPrivate

_RESTART_SECONDS = 10
_RETRY_SECONDS = 0.05


def connect_or_start(
    environment: Mapping[str, str], *, start: bool, await_restart: bool = False
) -> socket.socket:
    """`await_restart` gives a daemon that someone else is restarting the time to come back."""
    places = Places(environment)
    deadline = time.monotonic() + (_RESTART_SECONDS if await_restart and not start else 0)
    while not (connection := connect(places)) and time.monotonic() < deadline:
        time.sleep(_RETRY_SECONDS)
    if connection:
        return connection
    if not start:
        raise DaemonUnavailable(f"minerd is not running (no socket answers at {places.socket}).")
    from minerd_client._launch import launch

    return launch(places, environment)


def connect(places: Places) -> socket.socket | None:
    if connection := _connect(places.socket):
        return connection
    try:
        with open(places.lock, "rb") as lock:
            return _connect(os.fsdecode(lock.read()))
    except OSError:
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
