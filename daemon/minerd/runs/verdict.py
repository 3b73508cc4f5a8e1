"""Tells from the kernel whether a run's previous runtime has stopped. All of it blocks."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from minerd.processes.identity import is_running
from minerd.processes.marked import end_marked
from minerd.runs.folder import try_lock
from minerd.runs.record import RunRecord
from minerd_protocol._wording.formats import plural
from minerd_protocol.lease import PreviousRuntime, ProcessIdentity

RELEASED = "its daemon let go of it cleanly"

# A process that is dying loses its environment and its name a moment before its descriptors.
_LOCK_PATIENCE_SECONDS = 1
_POLL_SECONDS = 0.02


@dataclass
class RuntimeCheck:
    runtime: PreviousRuntime
    lock: int | None = None  # The run's lock, if it was free. The caller closes it.
    daemon_runs: bool = False


def judge(folder: Path, record: RunRecord, me: ProcessIdentity) -> RuntimeCheck:
    """Ends the marked orphans of a dead daemon on the way. `me` must not hold the run."""
    lease, daemon = record.lease, record.lease.daemon
    verdict: Literal["stopped", "alive", "unknown"] = "stopped"
    patience = 0
    if lease.released:
        reasons = [RELEASED]
    elif daemon.host != me.host:
        verdict, reasons = "unknown", [f"the run is held on another host, {daemon.host}"]
    elif daemon.boot_id != me.boot_id:
        reasons = ["the machine has restarted since"]
    else:
        try:
            if daemon != me and is_running(daemon):
                reasons = [f"the daemon that holds the run still runs (pid {daemon.pid})"]
                return RuntimeCheck(PreviousRuntime(verdict="alive", reasons=reasons), None, True)
            ended, survivors = end_marked(record.marker)
        except OSError as error:
            verdict, reasons = "unknown", [f"processes cannot be looked at: {error.strerror}"]
        else:
            patience = _LOCK_PATIENCE_SECONDS
            reasons = [f"the daemon (pid {daemon.pid}) {'let go' if daemon == me else 'is gone'}"]
            if survivors:
                verdict = "alive"
                reasons.append(f"its children could not be ended (pids {survivors})")
            elif ended:
                reasons.append(f"minerd ended {plural(ended, 'orphan')} with the run's marker")
            else:
                reasons.append("no process has the run's marker")
    try:
        lock = _lock_within(folder, patience)
    except OSError as error:
        if error.filename:  # The folder is at fault, not locking as such.
            raise
        reasons.append(f"the run's lock cannot be tested: {error.strerror}")
        verdict = "alive" if verdict == "alive" else "unknown"
        return RuntimeCheck(PreviousRuntime(verdict=verdict, reasons=reasons))
    reasons.append(
        "some process holds the run's lock" if lock is None else "the run's lock is free"
    )
    verdict = "alive" if lock is None else verdict
    return RuntimeCheck(PreviousRuntime(verdict=verdict, reasons=reasons), lock)


def _lock_within(folder: Path, seconds: float) -> int | None:
    deadline = time.monotonic() + seconds
    while (lock := try_lock(folder)) is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return lock
