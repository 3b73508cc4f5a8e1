"""Cancels a run. What was accepted is kept."""

from minerd.base.caller import Caller
from minerd.base.exceptions import as_error
from minerd.operations.services import Services
from minerd.runs import states
from minerd.runs.ownership import delegates_may_work, note_assertion
from minerd.runs.registry import as_failure
from minerd.runs.run import Run
from minerd_protocol.errors import MinerError, RunDamaged
from minerd_protocol.manage import CancelParams


async def cancel(services: Services, found: Run, caller: Caller, request: CancelParams) -> Run:
    """The run stays `cancelling` while delegates may still be at work."""
    registry, ownership = services.registry, services.ownership
    if found.record.state in states.CLOSED:
        return found
    async with ownership.claimed(found, caller, request) as run:
        was_held = registry.is_held(run)
        run.cancelling = True
        try:
            await registry.halt(run)
        finally:
            run.cancelling = False
        if run.record.state in states.CLOSED:
            return run
        if registry.is_held(run):
            try:
                await run.save("cancel", failure=None)
            except (OSError, MinerError) as exception:
                # Its work has ended, so it must not stay held as if it went on.
                await registry.release(run, "interrupt", failure=as_failure(as_error(exception)))
                if not isinstance(exception, RunDamaged):
                    raise
                registry.forget(run.id)
                return Run(run.record.model_copy(update={"state": "cancelled"}), run.folder)
        elif not was_held:
            lease = ownership.next_lease(run, run.record.lease.agent)
            await run.save("cancel", failure=None, lease=lease)
            registry.hold(run)
        if registry.is_held(run):
            if delegates_may_work(run):
                if not request.workers_finished:
                    return run
                note_assertion(run, "workersFinished", caller)
            await registry.release(run, "cleaned", open_attempts=[])
            return run
    # Its work failed and let go of it at that very moment.
    return await cancel(services, run, caller, request)
