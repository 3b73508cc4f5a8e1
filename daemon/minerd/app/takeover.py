"""Has the service follow a daemon that a client started, where failing would disable it."""

import socket
import time
from contextlib import suppress

from minerd.app.systemd import Supervisor
from minerd.rpc.transport import Endpoint
from minerd_protocol import _lock
from minerd_protocol._places import Places
from minerd_protocol.errors import AlreadyRunning

_STOP_IF_IDLE = b'{"jsonrpc":"2.0","id":1,"method":"daemon.stop","params":{"ifIdle":true}}\n'
_PAUSE_SECONDS = 2


def take_over(places: Places, supervisor: Supervisor) -> Endpoint:
    """Blocks until the other is idle. Meanwhile the lock leads clients to that one."""
    while True:
        if (other := _lock.held_for(places)) is None:
            with suppress(AlreadyRunning):
                return Endpoint(places, supervisor.listener)
            continue
        supervisor.ready()  # Or systemd would give up on a long wait.
        with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
            connection.settimeout(_PAUSE_SECONDS)
            connection.connect(other)
            connection.sendall(_STOP_IF_IDLE)
            if b'"result"' in connection.recv(1 << 16):
                connection.recv(1)  # It closes as it ends.
                continue
        time.sleep(_PAUSE_SECONDS)
