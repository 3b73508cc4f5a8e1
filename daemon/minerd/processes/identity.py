"""Tells one process from every other that had or will have its pid. All that differs between
Linux and macOS is here."""

import socket
import struct
import sys
from functools import cache
from pathlib import Path

import psutil

from minerd_protocol.lease import ProcessIdentity


@cache
def boot_id() -> str:
    if sys.platform == "linux":
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return str(int(psutil.boot_time()))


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
    try:
        if sys.platform != "linux":
            process = psutil.Process(pid)
            running = process.status() != psutil.STATUS_ZOMBIE
            return int(process.create_time() * 100) if running else None
        # psutil's start time moves with the clock; the kernel's ticks since boot do not.
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError, psutil.NoSuchProcess):
        return None
    return None if fields[0] in (b"Z", b"X") else int(fields[19])


def peer_credentials(connection: socket.socket) -> tuple[int, int]:
    """The pid and the uid at the other end."""
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        pid, uid, _ = struct.unpack("iII", credentials)
        return pid, uid
    # At level SOL_LOCAL: LOCAL_PEERPID, and LOCAL_PEERCRED's `struct xucred` (version, uid, …).
    return connection.getsockopt(0, 2), struct.unpack_from("II", connection.getsockopt(0, 1, 76))[1]
