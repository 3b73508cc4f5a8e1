"""Takes runs over, and lets go of those whose agent has died."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.processes.identity import is_gone
from minerd.runs.agents import Agents
from minerd.runs.recovery import Recovery, recount
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd_protocol._remedies import option, remedy
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import (
    AssertionNeeded,
    InvalidParams,
    RuntimeAlive,
)
from minerd_protocol.lease import Assertion, AssertionName, Lease, Owner
from minerd_protocol.manage import CancelParams

# The record stays small however often a run is resumed.
_ASSERTIONS_KEPT = 50
_WATCH_SECONDS = 0.5


def note_assertion(run: Run, name: AssertionName, caller: Caller) -> None:
    """It reaches the disk with the write that relies on it."""
    epoch, now = run.record.lease.epoch, datetime.now(UTC)
    made = Assertion(name=name, epoch=epoch, agent_id=caller.agent_id, at=now)
    run.record.assertions = [*run.record.assertions, made][-_ASSERTIONS_KEPT:]
    log.info("run.asserted", run_id=run.id, assertion=name)


def delegates_may_work(run: Run) -> bool:
    """Delegates are not the daemon's children, so only a coordinator that had none and is gone
    is known to have stopped."""
    agent = run.record.lease.agent
    alone_and_gone = (
        not run.record.options.delegates and agent and agent.process and is_gone(agent.process)
    )
    return bool(run.record.open_attempts) and not alone_and_gone


def workers_unfinished(run: Run) -> AssertionNeeded:
    attempts = run.record.open_attempts
    return AssertionNeeded(
        f"Run {run.id} has {plural(len(attempts), 'open attempt')} "
        f"({', '.join(attempt.task_id for attempt in attempts)}), and minerd cannot see delegates.",
        remedy(
            "Once nobody works on them, pass {} and the id {}.", option("workers-finished"), run.id
        ),
        assertion="workersFinished",
        runId=run.id,
    )


class Ownership:
    """Decides from the kernel's facts whether a run may change hands."""

    def __init__(self, registry: RunRegistry, recovery: Recovery, agents: Agents) -> None:
        self._registry = registry
        self._recovery = recovery
        self._agents = agents

    @asynccontextmanager
    async def claimed(
        self, found: Run, caller: Caller, request: CancelParams
    ) -> AsyncIterator[Run]:
        """The run, with its mutex held and no other runtime in the way. Nothing is written yet."""
        if (request.previous_runtime_stopped or request.workers_finished) and (
            request.confirmed_run_id != found.id
        ):
            raise InvalidParams("An assertion needs the run's exact id.", f"Name it as {found.id}.")
        run = found
        while True:
            async with run.mutex:
                # An intake that ended before it had a folder exists nowhere else.
                if self._registry.is_held(run) or run.folder is None:
                    yield run
                    return
            async with self._recovery.judged(run.path) as (run, check):
                if check is None:
                    continue
                runtime = run.record.previous_runtime = check.runtime
                because = "; ".join(runtime.reasons)
                details: dict[str, Any] = {"previousRuntime": runtime.model_dump(), "runId": run.id}
                if runtime.verdict == "alive":
                    raise RuntimeAlive(f"Run {run.id} is still in use: {because}.", **details)
                if runtime.verdict == "unknown":
                    if not request.previous_runtime_stopped:
                        raise AssertionNeeded(
                            f"minerd cannot tell whether run {run.id} has stopped: {because}.",
                            remedy(
                                "If it has, pass {} and the id {}.",
                                option("previous-runtime-stopped"),
                                run.id,
                            ),
                            assertion="previousRuntimeStopped",
                            **details,
                        )
                    note_assertion(run, "previousRuntimeStopped", caller)
                await run_sync(recount, run.path, run.record)
                async with run.mutex:
                    yield run
                return

    def next_lease(self, run: Run, agent: Owner | None) -> Lease:
        epoch = run.record.lease.epoch + 1
        return Lease(epoch=epoch, owner_epoch=epoch, daemon=self._registry.identity, agent=agent)

    def is_unattended(self, run: Run) -> bool:
        """It waits for the next step of its intake, and nobody is connected to take that."""
        if agent := run.record.lease.agent:
            is_watched = agent.id in self._agents.live_sessions()
        else:
            is_watched = bool(run.client and run.client.presence.connected)
        return run.awaits_client and not is_watched

    async def watch_agents(self) -> None:
        while True:
            await anyio.sleep(_WATCH_SECONDS)
            await self.release_orphans()

    async def release_orphans(self) -> None:
        """Interrupts each run whose agent is proven gone, and drops intakes that were left."""
        self._agents.forget_the_dead()
        async with anyio.create_task_group() as group:
            for run in filter(_is_orphan, list(self._registry.held.values())):
                group.start_soon(self._release_orphan, run)

    async def _release_orphan(self, run: Run) -> None:
        async with run.mutex:
            if _is_orphan(run):
                await self._registry.interrupt(run, "agent-gone", "Its agent's process is gone.")


def _is_orphan(run: Run) -> bool:
    if agent := run.record.lease.agent:
        return bool(agent.process and is_gone(agent.process))
    waiting = run.awaits_client or bool(run.record.awaits_approval and run.record.estimate)
    return waiting and bool(run.client and run.client.process and is_gone(run.client.process))
