"""A run that this daemon holds."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync

from minerd.caller import Caller
from minerd.logs import log
from minerd.processes.children import Badge
from minerd.runs import states
from minerd.runs.record import RunRecord
from minerd_protocol.base import Progress
from minerd_protocol.errors import LeaseLost, NotOwner
from minerd_protocol.run import RunInfo, TaskCounts


def marker(record: RunRecord) -> str:
    return f"{record.run_id}:{record.lease.epoch}"


class Run:
    def __init__(self, record: RunRecord, folder: Path | None = None, lock: int | None = None):
        self.record = record
        self.folder = folder
        self.lock = lock
        # Held by each request that changes the run, from its checks to its last write.
        self.turn = anyio.Lock()
        self.work: anyio.CancelScope | None = None
        self.progress: Progress | None = None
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
    def badge(self) -> Badge:
        assert self.lock is not None
        return Badge(self.lock, marker(self.record))

    @property
    def waits_for_coordinator(self) -> bool:
        past_cut = self.record.state in ("analyzing", "synthesizing")
        return past_cut and self.record.analyst == "coordinator"

    def info(self) -> RunInfo:
        return self.record.info(self.folder)

    def check_owner(self, caller: Caller) -> None:
        owner = self.record.lease.agent
        if owner and owner.id != caller.agent_id:
            raise NotOwner(f"Run {self.id} belongs to agent {owner.id}.", agentId=owner.id)

    def moved(self, event: states.Event | None, **changes: Any) -> RunRecord:
        state = states.after(self.record.state, event) if event else self.record.state
        return self.record.model_copy(update={"state": state, **changes})

    async def save(self, event: states.Event | None = None, **changes: Any) -> None:
        """Nothing changes, here or on disk, unless the write succeeds."""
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

    def _write(self, record: RunRecord) -> None:
        # The lock keeps this host's daemons out. The epoch also keeps out a host that was
        # asserted to have stopped and had not.
        stored, own = RunRecord.read(self.path).lease, self.record.lease
        if stored.epoch > own.epoch and stored.daemon != own.daemon:
            raise LeaseLost(f"Run {self.id} changed hands: its epoch is now {stored.epoch}.")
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
