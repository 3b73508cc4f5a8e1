"""Every call that only Linux has. Each caller has a portable way for where `AVAILABLE` is false.

`processes/keeper.py` loads this without any library, so it needs only the standard one.
"""

import os
import socket
import struct
import sys

# Tests turn it off, to take the portable way on Linux too.
AVAILABLE = sys.platform == "linux"

_M_ARENA_MAX = -8
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def boot_id() -> str:
    return _read("/proc/sys/kernel/random/boot_id").decode().strip()


def start_ticks(pid: int) -> int | None:
    """None if no such process runs. psutil's start time moves with the clock, and these do not."""
    try:
        fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if fields[0] in (b"Z", b"X") else int(fields[19])


def peer_credentials(connection: socket.socket) -> tuple[int, int]:
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, uid, _ = struct.unpack("iII", credentials)
    return pid, uid


def pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def given_environment() -> dict[bytes, bytes]:
    """As it was before Python added a locale to it."""
    pairs = (each.partition(b"=") for each in _read("/proc/self/environ").split(b"\0"))
    return {name: value for name, _, value in pairs if name}


def adopt_orphans() -> None:
    _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def signal_at_parents_death(number: int) -> None:
    _call("prctl", _PR_SET_PDEATHSIG, number, 0, 0, 0)


def flush_file_system(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if code := _call("syncfs", descriptor):
            raise OSError(code, os.strerror(code), folder)
    finally:
        os.close(descriptor)


def use_one_heap() -> None:
    _call("mallopt", _M_ARENA_MAX, 1)


def trim_heap() -> None:
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> int:
    """Returns the error's number, or 0. musl lacks glibc's calls for the heap."""
    import ctypes

    function = getattr(ctypes.CDLL(None, use_errno=True), name, None)
    failed = function and function(*map(ctypes.c_long, arguments)) == -1
    return ctypes.get_errno() if failed else 0


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
