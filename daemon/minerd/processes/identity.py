"""Tells one process from every other that had or will have its pid."""

import errno
import os
import socket
import struct
import sys
from functools import cache

import psutil

from minerd.base import linux
from minerd_protocol.lease import ProcessIdentity


@cache
def boot_id() -> str:
    return linux.boot_id() if linux.AVAILABLE else str(int(psutil.boot_time()))


def identify(pid: int) -> ProcessIdentity | None:
    """None if no such process runs. A zombie does not run."""
    ticks = _start_ticks(pid)
    if ticks is None:
        return None
    return ProcessIdentity(host=socket.gethostname(), boot_id=boot_id(), pid=pid, start_ticks=ticks)


def is_running(process: ProcessIdentity) -> bool:
    return identify(process.pid) == process


def is_gone(process: ProcessIdentity) -> bool:
    """Proven gone. Of a process on another host nothing is proven."""
    try:
        return process.host == socket.gethostname() and not is_running(process)
    except OSError:
        return False


def ancestors(pid: int) -> list[int]:
    """The nearest first."""
    try:
        return [parent.pid for parent in psutil.Process(pid).parents()]
    except psutil.Error:
        return []


def _start_ticks(pid: int) -> int | None:
    if linux.AVAILABLE:
        return linux.start_ticks(pid)
    try:
        process = psutil.Process(pid)
        running = process.status() != psutil.STATUS_ZOMBIE
        return int(process.create_time() * 100) if running else None
    except psutil.NoSuchProcess:
        return None
    except psutil.AccessDenied:  # Callers take an OSError to mean that nothing is proven.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES)) from None


def peer_credentials(connection: socket.socket) -> tuple[int, int]:
    """The pid and the uid at the other end."""
    if sys.platform == "linux":  # No way is portable.
        return linux.peer_credentials(connection)
    # At level SOL_LOCAL: LOCAL_PEERPID, and LOCAL_PEERCRED's `struct xucred` (version, uid, …).
    return connection.getsockopt(0, 2), struct.unpack_from("II", connection.getsockopt(0, 1, 76))[1]
