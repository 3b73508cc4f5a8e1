"""Runs a command so that nothing it starts outlives it, or the daemon.

A marker cannot find a process that clears or overwrites its environment. The keeper is a subreaper,
so the kernel hands it every orphan below it, whatever session or environment that has.

It runs as a script in a client's environment, so it needs only the standard library.
"""

import os
import signal
import sys
import time
from collections.abc import Sequence

if __name__ == "__main__":  # It is started without site-packages.
    sys.path.append(os.path.abspath(f"{__file__}/../../.."))

from minerd.base import linux

# Less than the daemon gives the keeper itself.
_GRACE_SECONDS = 2
_NOT_EXECUTABLE, _KILLED_BY = 127, 128


def kept(command: Sequence[str]) -> list[str]:
    """Only Linux has subreapers. `command` starts with a path."""
    keeper = [sys.executable, "-I", "-S", __file__] if linux.AVAILABLE else []
    return [*keeper, *command]


def _keep(command: Sequence[str]) -> int:
    awaited = {signal.SIGCHLD, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    linux.adopt_orphans()
    linux.signal_at_parents_death(signal.SIGTERM)
    try:
        child = _spawn(command)
    except OSError as error:
        print(f"{command[0]} cannot be run: {error.strerror}", file=sys.stderr)
        return _NOT_EXECUTABLE
    try:
        while (status := _reap_for(child)) is None:
            if signal.sigwait(awaited) == signal.SIGTERM:
                _ask_to_end(child)
                return _KILLED_BY + signal.SIGTERM
        return status if status >= 0 else _KILLED_BY - status
    finally:
        # Each one that dies hands over its own children.
        while children := _children():
            for pid in children:
                os.kill(pid, signal.SIGKILL)
            for pid in children:
                os.waitpid(pid, 0)


def _spawn(command: Sequence[str]) -> int:
    return os.posix_spawn(
        command[0],
        list(command),
        linux.given_environment(),
        setpgroup=0,
        setsigmask=(),
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )


def _reap_for(child: int) -> int | None:
    """Reaps what has ended. Returns the child's status, if it is among them."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == child:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _ask_to_end(child: int) -> None:
    os.kill(child, signal.SIGTERM)
    os.kill(child, signal.SIGCONT)
    deadline = time.monotonic() + _GRACE_SECONDS
    while _reap_for(child) is None and (left := deadline - time.monotonic()) > 0:
        signal.sigtimedwait({signal.SIGCHLD}, left)


def _children() -> list[int]:
    """Those that may be signalled. Until they are reaped, their pids pass to nobody else."""
    found = []
    for pid in linux.pids():
        try:
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            os.kill(pid, 0)
        except (ChildProcessError, PermissionError):
            continue
        found.append(pid)
    return found


if __name__ == "__main__":
    sys.exit(_keep(sys.argv[1:]))
