"""The runs that this daemon holds, and the work that it does for them in the background."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.base.settings import SettingsFile
from minerd.processes.identity import identify
from minerd.runs import states, workdirs
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.runs.verdict import RELEASED
from minerd.runs.workdirs import Stored, Workdirs
from minerd_protocol.errors import AgentBusy, DaemonUnavailable, MinerError, WrongState
from minerd_protocol.lease import PreviousRuntime
from minerd_protocol.run import Failure

RESUME_HINT = "All that was accepted is kept. Resume the run to go on."


def failure(error: MinerError) -> Failure:
    return Failure(kind=error.kind, message=error.message, hint=error.hint)


class RunRegistry:
    def __init__(self, state: Path, settings: SettingsFile, tasks: TaskGroup) -> None:
        identity = identify(os.getpid())
        assert identity is not None
        self.identity = identity
        self.settings = settings
        self.workdirs = Workdirs(state)
        self.held: dict[str, Run] = {}
        # Stopped, but still taking up an agent's slot. Only for showing; the folders decide.
        self._stopped: dict[str, Run] = {}
        # Held from the check of an agent's slot until the run that takes it is held, and while
        # a cut gains a reference or is deleted.
        self.admission = anyio.Lock()
        self._tasks = tasks
        self._closing = False

    def default_workdir(self, caller: Caller) -> Path:
        in_config = Caller(self.settings.path.parent, caller.environment)
        return in_config.path(self.settings.current.workdir or workdirs.DEFAULT)

    def known_workdirs(self, caller: Caller) -> list[Path]:
        """Blocks."""
        return self.workdirs.all(self.default_workdir(caller))

    async def stored(self, caller: Caller) -> list[Stored]:
        return await run_sync(lambda: list(workdirs.stored_in(self.known_workdirs(caller))))

    async def locate(self, reference: str, caller: Caller) -> Path:
        return await run_sync(lambda: workdirs.find(reference, self.known_workdirs(caller), caller))

    async def check_slot(self, caller: Caller, but: str | None = None) -> None:
        """An agent has one run that is neither completed nor cancelled."""
        if caller.agent_id is None:
            return
        records = {r.run_id: r for _, r in await self.stored(caller) if isinstance(r, RunRecord)}
        for record in (records | {id: run.record for id, run in self.held.items()}).values():
            mine = record.lease.agent and record.lease.agent.id == caller.agent_id
            if mine and record.state not in states.CLOSED and record.run_id != but:
                raise AgentBusy(
                    f"Agent {caller.agent_id} already has run {record.run_id} ({record.state}).",
                    f"Finish or resume it, or end it with `miner cancel {record.run_id}`.",
                    runId=record.run_id,
                )

    def hold(self, run: Run) -> None:
        self.held[run.id] = run
        log.info("lease.taken", run_id=run.id, epoch=run.record.lease.epoch)

    def note_stopped(self, run: Run) -> None:
        self.forget(run.id)
        if (
            run.folder
            and run.record.lease.agent
            and run.record.state in states.AT_REST - states.CLOSED
        ):
            self._stopped[run.id] = run

    def forget(self, run_id: str) -> None:
        self._stopped.pop(run_id, None)

    @property
    def active(self) -> list[Run]:
        return list((self._stopped | self.held).values())

    def held_for(self, agent_id: str | None) -> Run | None:
        runs = self.held.values()
        return next((r for r in runs if (a := r.record.lease.agent) and a.id == agent_id), None)

    def is_held(self, run: Run) -> bool:
        return self.held.get(run.id) is run

    def check_held(self, run: Run) -> None:
        if not self.is_held(run):
            where = "" if run.record.state in states.AT_REST else ", under another daemon"
            message = f"Run {run.id} is {run.record.state}{where}."
            raise WrongState(message, state=run.record.state)

    def start(self, run: Run, work: Callable[[], Awaitable[None]]) -> None:
        """A failure blocks the run. Cancellation is left to whoever asked for it."""
        if self._closing:
            raise DaemonUnavailable("The daemon is stopping.")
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
                await self.release(run, "block", failure=failure(error))
            finally:
                run.work = None
                run.notify()

        self._tasks.start_soon(supervise)

    async def halt(self, run: Run) -> None:
        """Returns once the run's children are reaped."""
        if run.work:
            run.work.cancel()
        await run.wait_until(lambda: run.work is None)

    async def release(self, run: Run, event: states.Event | None = None, **changes: Any) -> None:
        """Lets go even if that cannot be written: a free lock proves the same to the next taker."""
        if event not in states.TRANSITIONS[run.record.state]:
            event = None
        changes["lease"] = run.record.lease.model_copy(update={"released": True})
        try:
            await run.save(event, **changes)
        except (OSError, MinerError) as exception:
            error = as_error(exception)
            log.warning("lease.unwritten", run_id=run.id, **error_fields(error))
            if run.record.state != "completed":
                changes.setdefault("failure", failure(error))
            run.adopt(run.moved(event, **changes))
        run.unlock()
        self.held.pop(run.id, None)
        self.note_stopped(run)
        run.notify()
        log.info("lease.released", run_id=run.id, epoch=run.record.lease.epoch)

    async def interrupt(self, run: Run, kind: str, message: str) -> None:
        """Call it in the run's turn."""
        await self.halt(run)
        if self.is_held(run):
            runtime = PreviousRuntime(verdict="stopped", reasons=[RELEASED])
            why = Failure(kind=kind, message=message, hint=RESUME_HINT)
            await self.release(run, "interrupt", failure=why, previous_runtime=runtime)

    async def shut_down(self) -> None:
        async def let_go(run: Run) -> None:
            async with run.mutex:
                await self.halt(run)
                if self.is_held(run) and run.survives_restart:
                    await self.release(run)
                await self.interrupt(run, "daemon-stopped", "The daemon was stopped.")

        self._closing = True
        async with anyio.create_task_group() as group:
            for run in list(self.held.values()):
                group.start_soon(let_go, run)
