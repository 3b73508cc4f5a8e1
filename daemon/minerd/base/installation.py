"""Tells whether minerd's files have changed under this process. It blocks."""

import os

import minerd
import minerd_protocol
from minerd_protocol.errors import InternalError, MinerError, SystemFailure, VersionMismatch


def _stamps(folder: str) -> int:
    stamp = 0
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                info = entry.stat()
                stamp ^= hash((entry.path, info.st_size, info.st_mtime_ns))
            elif entry.name != "__pycache__":
                stamp ^= _stamps(entry.path)
    return stamp


def _stamp() -> int | None:
    try:
        return _stamps(minerd.__path__[0]) ^ _stamps(minerd_protocol.__path__[0])
    except OSError:
        return None


_AT_START = _stamp()


def has_changed() -> bool:
    return _stamp() != _AT_START


def outdated() -> VersionMismatch:
    return VersionMismatch(
        f"minerd was upgraded while its daemon (pid {os.getpid()}) was at work.",
        "The new version takes over once that work has ended, and `miner status` shows it. "
        "To interrupt it, run `miner daemon stop`.",
    )


def explained(error: MinerError) -> MinerError:
    """What is loaded from now on, and every new worker, need not fit what was loaded before."""
    is_unforeseen = isinstance(error, InternalError | SystemFailure)
    return outdated() if is_unforeseen and has_changed() else error
