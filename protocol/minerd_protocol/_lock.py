"""Tells whether a daemon holds the user's lock, and which one, without its help. It blocks."""

import fcntl
import os
from contextlib import suppress
from typing import TYPE_CHECKING

from minerd_protocol._places import Places

if TYPE_CHECKING:
    import psutil


def held_for(places: Places) -> str | None:
    """The socket of the daemon that holds the lock, or None if none does."""
    with suppress(OSError), open(places.lock, "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return os.fsdecode(lock.read())
    return None


def holder(places: Places) -> "psutil.Process | None":
    """It is slow, but also finds one that is suspended, or of any earlier release."""
    import psutil

    path, found = os.path.realpath(places.lock), []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_candidate = process.pid != os.getpid() and process.uids().effective == os.geteuid()
            if is_candidate and any(file.path == path for file in process.open_files()):
                found.append((process.create_time(), process.pid, process))
    # A client, or a daemon that is about to be refused, has the file open for a moment.
    return min(found)[2] if found else None


def named(process: "psutil.Process | None") -> str:
    return f"minerd (pid {process.pid})" if process else "minerd"
