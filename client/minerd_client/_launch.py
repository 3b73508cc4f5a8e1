"""Starts the daemon as a process of its own, and waits for it to say that it is ready."""

import fcntl
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress

from minerd_client._connect import connect
from minerd_protocol._places import Places
from minerd_protocol.errors import AlreadyRunning, DaemonUnavailable, MinerError

_STARTS = 5


def launch(places: Places, environment: Mapping[str, str]) -> socket.socket:
    try:
        places.make_state_folder()
        start_lock = os.open(f"{places.lock}.start", os.O_RDONLY | os.O_CREAT, 0o600)
    except OSError as error:
        hint = "Check that path and its permissions, or set MINERD_HOME."
        raise DaemonUnavailable(f"minerd cannot start: {error}.", hint) from None
    try:
        # The daemon's own lock decides. This one only spares a crowd from starting one each.
        fcntl.flock(start_lock, fcntl.LOCK_EX)
        for _ in range(_STARTS):
            if connection := connect(places):
                return connection
            with suppress(AlreadyRunning):
                _spawn(environment)
        raise DaemonUnavailable("minerd ends as soon as it starts.", "See `miner daemon logs`.")
    finally:
        os.close(start_lock)


def _spawn(environment: Mapping[str, str]) -> None:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "minerd", "--announce"],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    assert process.stdout is not None
    with process.stdout:
        last_line = process.stdout.read().decode(errors="replace").strip().rpartition("\n")[2]
    try:
        announcement = json.loads(last_line)
    except ValueError:
        hint = "Run `minerd` in a terminal to see why."
        raise DaemonUnavailable(f"minerd ended as it started. {last_line}", hint) from None
    if "error" in announcement:
        raise MinerError.from_wire(announcement["error"])
