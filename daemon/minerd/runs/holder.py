"""The runs that this daemon holds, and the work that it does for them in the background."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync

from minerd.caller import Caller
from minerd.faults import as_error
from minerd.logs import error_fields, log
from minerd.processes.identity import identify
from minerd.runs import states, workdirs
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.runs.workdirs import Workdirs
from minerd.settings import SettingsFile
from minerd_protocol.errors import MinerError, WrongState
from minerd_protocol.run import Failure


class Holder:
    def __init__(self, state: Path, settings: SettingsFile, tasks: TaskGroup) -> None:
        identity = identify(os.getpid())
        assert identity is not None
        self.identity = identity
        self.settings = settings
        self.workdirs = Workdirs(state)
        self.held: dict[str, Run] = {}
        self._tasks = tasks

    def default_workdir(self, caller: Caller) -> Path:
        in_config = Caller(self.settings.path.parent, caller.environment)
        return in_config.path(self.settings.current.workdir or workdirs.DEFAULT)

    def hold(self, run: Run) -> None:
        self.held[run.id] = run
        log.info("lease.taken", run_id=run.id, epoch=run.record.lease.epoch)

    async def locate(self, reference: str, caller: Caller) -> Path:
        default = self.default_workdir(caller)
        return await run_sync(lambda: workdirs.find(reference, self.workdirs.all(default), caller))

    async def find(self, reference: str, caller: Caller) -> Run:
        """A held run, or else a view of one as its folder has it."""
        if reference in self.held:
            return self.held[reference]
        folder = await self.locate(reference, caller)
        stored = Run(await run_sync(RunRecord.read, folder), folder)
        held = self.held.get(stored.id)
        return held if held and held.folder == stored.folder else stored

    def is_held(self, run: Run) -> bool:
        return self.held.get(run.id) is run

    def check_held(self, run: Run) -> None:
        if not self.is_held(run):
            raise WrongState(f"Run {run.id} is {run.record.state}.", state=run.record.state)

    def start(self, run: Run, work: Callable[[], Awaitable[None]]) -> None:
        """A failure blocks the run. Cancellation is left to whoever asked for it."""
        scope = run.work = anyio.CancelScope()

        async def supervise() -> None:
            try:
                with scope:
                    await work()
                if run.record.state in states.AT_REST:
                    await self.release(run)
            except Exception as exception:
                error = as_error(exception)
                log.warning("run.failed", run_id=run.id, **error_fields(error))
                await self.release(run, "block", failure(error))
            finally:
                run.work = None
                run.notify()

        self._tasks.start_soon(supervise)

    async def halt(self, run: Run) -> None:
        """Returns once the run's children are reaped."""
        if run.work:
            run.work.cancel()
        await run.wait_until(lambda: run.work is None)

    async def cancel(self, run: Run) -> None:
        async with run.turn:
            await self.halt(run)
            if run.record.state in states.CLOSED:
                return
            self.check_held(run)
            await run.save("cancel")
            await self.release(run, "cleaned")

    async def release(
        self, run: Run, event: states.Event | None = None, why: Failure | None = None
    ) -> None:
        """Lets go even if that cannot be written: a free lock proves the same to the next taker."""
        if event not in states.TRANSITIONS[run.record.state]:
            event = None
        changes = {"lease": run.record.lease.model_copy(update={"released": True})}
        try:
            await run.save(event, **changes, failure=why or run.record.failure)
        except (OSError, MinerError) as exception:
            error = as_error(exception)
            log.warning("lease.unwritten", run_id=run.id, **error_fields(error))
            run.adopt(run.moved(event, **changes, failure=why or failure(error)))
        run.unlock()
        self.held.pop(run.id, None)
        run.notify()
        log.info("lease.released", run_id=run.id, epoch=run.record.lease.epoch)

    async def interrupt(self, run: Run, why: Failure) -> None:
        async with run.turn:
            await self.halt(run)
            if self.is_held(run):
                survives = run.waits_for_coordinator
                await (self.release(run) if survives else self.release(run, "interrupt", why))

    async def shut_down(self) -> None:
        why = Failure(kind="daemon-stopped", message="The daemon was stopped.", hint=RESUME_HINT)
        async with anyio.create_task_group() as group:
            for run in list(self.held.values()):
                group.start_soon(self.interrupt, run, why)


RESUME_HINT = "`miner resume RUN` goes on from where it stopped."


def failure(error: MinerError) -> Failure:
    return Failure(kind=error.kind, message=error.message, hint=error.hint)
