"""The runs that this daemon holds, and the work that it does for them in the background."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync

from minerd.base import installation
from minerd.base.caller import Caller
from minerd.base.concurrency import KeyedLocks
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.base.settings import SettingsFile
from minerd.processes.identity import identify
from minerd.runs import states, workdirs
from minerd.runs.folder import LOCK
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.runs.verdict import RELEASED
from minerd.runs.workdirs import FoundRun, Workdirs
from minerd_protocol._remedies import command, remedy
from minerd_protocol.errors import AgentBusy, DaemonUnavailable, MinerError, RunNotFound, WrongState
from minerd_protocol.lease import PreviousRuntime
from minerd_protocol.run import Failure

_MOST_PARKED = 100
RESUME_HINT = "All that was accepted is kept. Resume the run to go on."


def as_failure(error: MinerError) -> Failure:
    return Failure(kind=error.kind, message=error.message, hint=error.hint, remedy=error.remedy)


class RunRegistry:
    """Knows which runs this daemon holds, starts and stops their work, and lets go of them."""

    def __init__(self, state: Path, settings: SettingsFile, tasks: TaskGroup) -> None:
        identity = identify(os.getpid())
        assert identity is not None
        self.identity = identity
        self.settings = settings
        self.workdirs = Workdirs(state)
        self.trial_cuts = state / "trial-cuts"  # Each lasts only until it is measured.
        self.held: dict[str, Run] = {}
        # Stopped, but still taking up an agent's slot. Only for showing; the folders decide.
        self._stopped: dict[str, Run] = {}
        # Intakes whose client has hung up. They count for nothing, unless a client returns to one.
        self._parked: dict[str, Run] = {}
        self._locks = KeyedLocks()
        self._tasks = tasks
        self._closing = False

    def default_workdir(self, caller: Caller) -> Path:
        return self.settings.resolve(self.settings.current.workdir or workdirs.DEFAULT, caller)

    def known_workdirs(self, caller: Caller) -> list[Path]:
        """Blocks."""
        return self.workdirs.all(self.default_workdir(caller))

    async def stored(self, caller: Caller) -> list[FoundRun]:
        return await run_sync(lambda: list(workdirs.runs_in(self.known_workdirs(caller))))

    async def locate(self, reference: str, caller: Caller) -> Path:
        return await run_sync(lambda: workdirs.find(reference, self.known_workdirs(caller), caller))

    @asynccontextmanager
    async def admitting(self, caller: Caller, request_key: str | None) -> AsyncIterator[None]:
        """Hold it from the check of an agent's slot until the run that takes the slot is held.
        Only the same agent waits for it, or a repeat of the same request."""
        async with (
            self._locks.holding(("agent", caller.agent_id) if caller.agent_id else None),
            self._locks.holding(("request", request_key) if request_key else None),
        ):
            yield

    def cut_lock(self, run_id: str) -> AbstractAsyncContextManager[None]:
        """Hold it while that run's cut gains a reference, or is deleted."""
        return self._locks.holding(("cut", run_id))

    def park_abandoned(self) -> None:
        """Call it when a connection has closed. An agent's intake stays the agent's."""
        for run in list(self.held.values()):
            abandoned = run.client and not run.client.presence.connected
            if abandoned and run.folder is None and not run.record.lease.agent:
                self._parked[run.id] = self.held.pop(run.id)
        for run_id in list(self._parked)[:-_MOST_PARKED]:
            del self._parked[run_id]

    def unpark(self, caller: Caller, fits: Callable[[Run], bool]) -> None:
        for run in list(filter(fits, self._parked.values())):
            run.client = caller
            self.held[run.id] = self._parked.pop(run.id)

    def held_for_request(self, request_key: str | None, caller: Caller) -> Run | None:
        self.unpark(caller, lambda run: run.record.answered(request_key))
        return next((run for run in self.held.values() if run.record.answered(request_key)), None)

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
                    remedy(
                        "Finish or resume it, or end it with {}.", command("cancel", record.run_id)
                    ),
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
                error = await run_sync(_cause_of_failure, run.path, as_error(exception))
                log.warning("run.failed", run_id=run.id, **error_fields(error))
                await self.release(run, "block", failure=as_failure(error))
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
                changes.setdefault("failure", as_failure(error))
            run.adopt(run.moved(event, **changes))
        run.unlock()
        self.held.pop(run.id, None)
        self.note_stopped(run)
        run.notify()
        log.info("lease.released", run_id=run.id, epoch=run.record.lease.epoch)

    async def interrupt(self, run: Run, kind: str, message: str) -> None:
        """Call it with the run's mutex held."""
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


def _cause_of_failure(path: Path, error: MinerError) -> MinerError:
    # A write may have made the folder again, but not its lock.
    if not os.path.lexists(path / LOCK):
        hint = "If you moved it, resume the run by its new path. Otherwise start a new run."
        return RunNotFound(f"Its folder was deleted or moved: {path}.", hint)
    return installation.explained(error)
