"""Finds and ends the processes that carry a run's marker. No other process is ever signalled."""

import os
import signal
import time
from contextlib import suppress

import psutil

from minerd.processes.children import GRACE_SECONDS, MARKER_VARIABLE

# Processes that are not our children send no signal when they end.
_POLL_SECONDS = 0.02


def find_marked(marker: str) -> list[psutil.Process]:
    """Among the processes whose environment can be read. Raises OSError if none can be listed."""
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if pid != os.getpid() and process.environ().get(MARKER_VARIABLE) == marker:
                found.append(process)
    return found


def end_marked(marker: str) -> tuple[int, list[int]]:
    """Blocks. Returns how many there were, and the pids of any that even SIGKILL did not end."""
    seen: set[int] = set()
    for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        deadline, signalled = time.monotonic() + GRACE_SECONDS, set()
        while (remaining := find_marked(marker)) and time.monotonic() < deadline:
            for process in (process for process in remaining if process.pid not in signalled):
                signalled.add(process.pid)
                for number in signals:
                    # psutil refuses if the pid has passed to another process meanwhile.
                    with suppress(psutil.Error):
                        process.send_signal(number)
            time.sleep(_POLL_SECONDS)
        seen |= signalled
        if not remaining:
            break
    return len(seen), [process.pid for process in remaining]
