"""The two things that systemd and a service tell each other: a socket, and readiness."""

import os
import socket
from contextlib import suppress

_FIRST_DESCRIPTOR = 3


class Supervisor:
    def __init__(self) -> None:
        # Taken out of the environment, so that no child takes them to be meant for it.
        pid, count = (os.environ.pop(name, "") for name in ("LISTEN_PID", "LISTEN_FDS"))
        self._notify = os.environ.pop("NOTIFY_SOCKET", "")
        self.listener = None
        if pid == str(os.getpid()) and count == "1":
            self.listener = socket.socket(fileno=_FIRST_DESCRIPTOR)
            self.listener.set_inheritable(False)

    def ready(self) -> None:
        if self._notify:
            address = f"\0{self._notify[1:]}" if self._notify[0] == "@" else self._notify
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
                channel.sendto(b"READY=1", address)
