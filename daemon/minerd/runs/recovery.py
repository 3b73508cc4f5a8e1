"""Finds runs, and brings the record of one that lost its runtime into line with the facts."""

import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.processes.identity import is_gone
from minerd.runs import states
from minerd.runs.folder import sweep_stages
from minerd.runs.record import RunRecord
from minerd.runs.registry import RESUME_HINT, RunRegistry
from minerd.runs.run import Run
from minerd.runs.verdict import RuntimeCheck, judge
from minerd.runs.workdirs import FoundRun
from minerd.tasks.attempts import usage_in
from minerd.tasks.outputs import Output
from minerd_protocol.errors import MinerError, RunDamaged, RunNotFound
from minerd_protocol.lease import PreviousRuntime
from minerd_protocol.run import Failure, TaskCounts

_POLL_SECONDS = 0.01


def _in_doubt(record: RunRecord) -> bool:
    if record.state == "interrupted" and record.previous_runtime:
        return record.previous_runtime.verdict != "stopped"
    return record.state not in states.AT_REST or (
        record.state == "blocked" and bool(record.open_attempts)
    )


class Recovery:
    """Every run is found through here, so none is seen before its record has been settled."""

    def __init__(self, registry: RunRegistry) -> None:
        self._registry = registry

    async def at_start(self, caller: Caller) -> None:
        await self.settle_all(await self._registry.stored(caller))
        workdirs = await run_sync(self._registry.known_workdirs, caller)
        await run_sync(sweep_stages, [*workdirs, self._registry.trial_cuts])

    async def settle_all(self, stored: list[FoundRun]) -> list[FoundRun]:
        """Side by side, since each may have to wait for orphans to die."""
        settled = dict(stored)

        async def settle(folder: Path, record: RunRecord) -> None:
            try:
                settled[folder] = (await self._settle(folder, record)).record
            except (OSError, MinerError) as exception:
                error = as_error(exception)
                log.warning("recovery.failed", run_id=record.run_id, **error_fields(error))

        async with anyio.create_task_group() as group:
            for folder, record in stored:
                if isinstance(record, RunRecord):
                    group.start_soon(settle, folder, record)
        return list(settled.items())

    async def find(self, reference: str, caller: Caller) -> Run:
        """A held run, or else a view of one as its folder has it."""
        self._registry.unpark(caller, lambda run: bool(reference) and run.id.startswith(reference))
        held = self._registry.held.get(reference)
        if held and (held.folder is None or await anyio.Path(held.folder).is_dir()):
            return held
        try:
            folder = await self._registry.locate(reference, caller)
            record = await run_sync(RunRecord.read, folder)
        except (RunNotFound, RunDamaged):
            # One with no folder yet, or whose folder was harmed, can still be seen and cancelled.
            path = caller.path(reference)
            fitting = [
                run
                for run in self._registry.held.values()
                if reference and (run.id.startswith(reference) or run.folder == path)
            ]
            if len(fitting) != 1:
                raise
            return fitting[0]
        return await self._settle(folder, record)

    async def answered(self, request_key: str | None, caller: Caller) -> Run | None:
        """The run that a request with this key has made already."""
        if run := self._registry.held_for_request(request_key, caller):
            return run
        for path, stored in await self._registry.stored(caller) if request_key else ():
            if isinstance(stored, RunRecord) and stored.answered(request_key):
                return await self.find(str(path), caller)
        return None

    async def _held_at(self, folder: Path, record: RunRecord) -> Run | None:
        held = self._registry.held.get(record.run_id)
        if held and held.folder and held.folder != folder:
            if held.work or await anyio.Path(held.folder).exists():
                return None  # A copy.
            held.folder, held.board = folder, None  # Moved, and its lock with it.
            await run_sync(self._registry.workdirs.remember, folder.parent, False)
        return held

    async def _settle(self, folder: Path, record: RunRecord) -> Run:
        if held := await self._held_at(folder, record):
            return held
        run = Run(record, folder)
        if _in_doubt(record):
            async with self.judged(folder) as (run, check):
                if check and _in_doubt(run.record):
                    await self._recover(run, check)
        self._registry.note_stopped(run)
        return run

    @asynccontextmanager
    async def judged(self, folder: Path) -> AsyncIterator[tuple[Run, RuntimeCheck | None]]:
        """The run with its lock, if that was free, or the held run and no check. Unless the
        block has made the daemon hold it, the lock is let go at the end."""
        async with lock_folder(folder):
            record = await run_sync(RunRecord.read, folder)
            if held := await self._held_at(folder, record):
                yield held, None
                return
            if record.run_id in self._registry.held:
                reasons = ["this is a copy of a run that is active in another folder"]
                check = RuntimeCheck(PreviousRuntime(verdict="alive", reasons=reasons), None, True)
            else:
                check = await run_sync(judge, folder, record, self._registry.identity)
            run = Run(record, folder, check.lock)
            try:
                yield run, check
            finally:
                if not self._registry.is_held(run):
                    run.unlock()

    async def _recover(self, run: Run, check: RuntimeCheck) -> None:
        runtime, lease = check.runtime, run.record.lease
        if check.daemon_runs:  # The record is that daemon's to write.
            run.record.previous_runtime = runtime
            return
        await run_sync(recount, run.path, run.record)
        agent_is_gone = bool(lease.agent and lease.agent.process and is_gone(lease.agent.process))
        stopped = runtime.verdict == "stopped"
        log.info("run.recovered", run_id=run.id, verdict=runtime.verdict)
        if stopped and run.survives_restart and not agent_is_gone:
            taken = {"epoch": lease.epoch + 1, "daemon": self._registry.identity, "released": False}
            await run_sync(self._registry.workdirs.remember, run.path.parent, False)
            await run.save(lease=lease.model_copy(update=taken), previous_runtime=runtime)
            self._registry.hold(run)
        elif stopped and run.record.state == "cancelling" and not run.record.open_attempts:
            await run.save("cleaned", previous_runtime=runtime)
        elif run.record.state == "interrupted":
            await run.save(previous_runtime=runtime)
        else:
            kind, message = ("runtime-lost", "The daemon that held the run did not release it.")
            if lease.released and agent_is_gone:
                kind, message = ("agent-gone", "Its agent's process is gone.")
            why = Failure(kind=kind, message=message, hint=RESUME_HINT)
            await run.save("interrupt", previous_runtime=runtime, failure=why)


def recount(folder: Path, record: RunRecord) -> None:
    """Blocks. The task folders may be ahead of the record, which is written less often."""
    done = sum(1 for _ in folder.glob("analyze/T*/accepted.json"))
    record.tasks = TaskCounts(total=record.tasks.total, done=done)
    if record.usage:
        record.usage = usage_in(folder)
    record.open_attempts = [
        attempt
        for attempt in record.open_attempts
        if not Output(folder, attempt.task_id).is_accepted()
    ]


@asynccontextmanager
async def lock_folder(folder: Path) -> AsyncIterator[None]:
    """Keeps other daemons and requests from judging, deleting or marking the run meanwhile.
    Without it, one that only probes the run's lock would look like a live runtime to the other."""
    descriptor = await run_sync(os.open, folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with suppress(OSError):  # Where there are no locks, the verdict says so.
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                await anyio.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)
