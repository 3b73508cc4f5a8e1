"""Starts child processes. Whoever starts one has reaped it by the time the block ends."""

import os
import signal
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import Process

MARKER_VARIABLE = "MINERD_RUN"
GRACE_SECONDS = 5


@dataclass(frozen=True)
class ChildMarker:
    """What shows a process to be a run's child: the run's lock, and a marker in its environment
    for descendants that drop the descriptor."""

    lock: int | None  # None on a file system without locks.
    marker: str


@asynccontextmanager
async def child(
    command: Sequence[str],
    child_marker: ChildMarker | None,
    environment: Mapping[str, str] = os.environ,
    cwd: Path | None = None,
    streams: tuple[int, int, int] = (subprocess.PIPE, subprocess.PIPE, subprocess.DEVNULL),
) -> AsyncIterator[Process]:
    # Shielded, since a cancellation during the start would leave a process that nobody owns.
    with anyio.CancelScope(shield=True):
        process = await anyio.open_process(
            command,
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            cwd=cwd,
            env={**environment, MARKER_VARIABLE: child_marker.marker}
            if child_marker
            else environment,
            pass_fds=[child_marker.lock] if child_marker and child_marker.lock is not None else [],
            start_new_session=True,
            umask=0o077,
        )
    try:
        yield process
    finally:
        with anyio.CancelScope(shield=True):
            _signal_group(process, signal.SIGTERM)
            _signal_group(process, signal.SIGCONT)  # A suspended child would sit out the grace.
            with anyio.move_on_after(GRACE_SECONDS):
                await process.wait()
            _signal_group(process, signal.SIGKILL)
            await process.aclose()


def _signal_group(process: Process, number: signal.Signals) -> None:
    # Once the child is reaped, its pid may be a stranger's.
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, number)
