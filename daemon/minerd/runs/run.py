"""A run in memory: one that this daemon holds, or a view of one that it does not."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.processes.children import ChildMarker
from minerd.runs import states
from minerd.runs.record import RunRecord
from minerd.tasks.board import Board
from minerd_protocol.base import Progress
from minerd_protocol.errors import LeaseLost, NotOwner
from minerd_protocol.run import CutSize, Estimate, PlanParams, RunInfo, TaskCounts


@dataclass
class PlanOffer:
    """The plan that was last made, with the confirmation and the analyst that it stands for."""

    id: str
    request: PlanParams
    analyst: Analyst
    estimate: Estimate | None


@dataclass
class CoverageOffer:
    """The coverage that was last shown, and the files as they were then."""

    id: str
    pinned: bytes
    plan: PlanOffer | None = None
    # What trial cuts of these files came to, by all that bears on that.
    sizes: dict[Hashable, CutSize] = field(default_factory=dict)
    # What a host without dialogs was given to show its user.
    relayed: list[Estimate] = field(default_factory=list)
    approved: Estimate | None = None


class Run:
    def __init__(self, record: RunRecord, folder: Path | None = None, lock: int | None = None):
        self.record = record
        self.folder = folder
        self.lock = lock
        # Held by each request that changes the run, from its checks to its last write.
        self.mutex = anyio.Lock()
        self.work: anyio.CancelScope | None = None
        self.cancelling = False
        self.board: Board | None = None
        self.analyst: Analyst | None = None  # None for an external one after a restart.
        self.offer: CoverageOffer | None = None
        # What an intake that repeats a run brings to its confirmation.
        self.workdir: Path | None = None
        self.inherited: dict[str, bytes] = {}
        self.progress: Progress | None = None
        # The caller who is taking the run through its intake. One that no agent owns ends with it.
        self.client: Caller | None = None
        self._writing = anyio.Lock()
        self._changed = anyio.Event()

    @property
    def id(self) -> str:
        return self.record.run_id

    @property
    def path(self) -> Path:
        assert self.folder is not None
        return self.folder

    @property
    def child_marker(self) -> ChildMarker:
        return ChildMarker(self.lock, self.record.marker)

    @property
    def survives_restart(self) -> bool:
        """It waits for a coordinator or its delegates, so nothing is lost with the daemon."""
        record = self.record
        if record.state in ("analyzing", "synthesizing"):
            return record.has_external_analyst
        return record.state in ("blocked", "cancelling") and bool(record.open_attempts)

    @property
    def awaits_client(self) -> bool:
        return self.record.state in ("intake", "confirmed")

    @property
    def has_settings(self) -> bool:
        """It was confirmed before, or repeats a run that was."""
        return bool(self.folder or self.record.again_of)

    def info(self) -> RunInfo:
        info = self.record.info(self.folder)
        if self.cancelling:
            info.state = "cancelling"
        return info

    def check_owner(self, caller: Caller, epoch: int | None = None) -> None:
        lease = self.record.lease
        if epoch is not None and not lease.owner_epoch <= epoch <= lease.epoch:
            message = f"Run {self.id} changed hands: epoch {epoch} gave way to {lease.epoch}."
            raise LeaseLost(message, epoch=lease.epoch)
        if lease.agent and lease.agent.id != caller.agent_id:
            message = f"Run {self.id} belongs to agent {lease.agent.id}."
            raise NotOwner(message, agentId=lease.agent.id)

    def moved(self, event: states.Event | None, **changes: Any) -> RunRecord:
        state = states.after(self.record.state, event) if event else self.record.state
        return self.record.model_copy(update={"state": state, **changes})

    async def save(self, event: states.Event | None = None, **changes: Any) -> None:
        """Nothing changes here unless the write succeeds."""
        with anyio.CancelScope(shield=True):
            async with self._writing:
                record = self.moved(event, **changes)
                if self.folder:
                    await run_sync(self._write, record)
                self.adopt(record)

    def adopt(self, record: RunRecord) -> None:
        if record.state != self.record.state:
            log.info("run.moved", run_id=self.id, state=record.state)
        self.record = record
        self.notify()

    def check_lease(self) -> None:
        """Blocks. The lock keeps this host's daemons out; the epoch also stops a daemon whose
        run was taken by another host on the assertion that it had stopped."""
        stored, own = RunRecord.read(self.path).lease, self.record.lease
        if stored.epoch > own.epoch and stored.daemon != own.daemon:
            message = f"Run {self.id} changed hands: its epoch is now {stored.epoch}."
            raise LeaseLost(message, epoch=stored.epoch)

    def _write(self, record: RunRecord) -> None:
        self.check_lease()
        record.write(self.path)

    def unlock(self) -> None:
        if self.lock is not None:
            os.close(self.lock)
            self.lock = None

    def count_done(self, done: int) -> None:
        """The task folders are the authority on this, so it waits for the next write."""
        self.record.tasks = TaskCounts(total=self.record.tasks.total, done=done)
        self.report("analysis", done, self.record.tasks.total)

    def report(self, phase: str, done: int, total: int) -> None:
        self.progress = Progress(run_id=self.id, phase=phase, done=done, total=total)
        self.notify()

    def notify(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    async def wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.wait()
