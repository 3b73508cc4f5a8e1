"""Deletes a run, unless something still depends on it."""

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.operations.services import Services
from minerd.runs import folder as folders
from minerd.runs import workdirs
from minerd.runs.ownership import delegates_may_work, workers_unfinished
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import (
    AssertionNeeded,
    ConfirmationNeeded,
    CutInUse,
    RunActive,
    RunDamaged,
)
from minerd_protocol.manage import CancelParams, Deleted, DeleteParams


async def delete(services: Services, found: Run, caller: Caller, request: DeleteParams) -> Deleted:
    if not request.confirmed or request.confirmed_run_id != found.id:
        message = "Deleting a run needs its exact id as confirmation."
        raise ConfirmationNeeded(
            message, remedy("Pass {}.", option("confirm", found.id)), runId=found.id
        )
    nothing_asserted = CancelParams(run=found.id)
    try:
        async with (
            services.registry.cut_lock(found.id),
            services.ownership.claimed(found, caller, nothing_asserted) as run,
        ):
            if services.registry.is_held(run):
                raise RunActive(f"Run {run.id} is {run.record.state}.")
            if delegates_may_work(run):
                raise workers_unfinished(run)
            await run_sync(_check_unreferenced, services, run, caller)
            await run_sync(folders.remove, run.path, run.id)
    except AssertionNeeded as error:
        error.hint = remedy("Cancel it first. {}", error.hint)
        raise
    services.registry.forget(run.id)
    log.info("run.deleted", run_id=run.id)
    return Deleted(run_id=run.id, path=str(run.path))


def _check_unreferenced(services: Services, run: Run, caller: Caller) -> None:
    for path, other in workdirs.runs_in(
        {run.path.parent, *services.registry.known_workdirs(caller)}
    ):
        if not isinstance(other, RunRecord):
            if path.parent == run.path.parent:
                message = f"{other.message} That folder may depend on what this run has read."
                raise RunDamaged(message, other.hint, path=str(path))
        elif other.cut_from and other.cut_from.run_id == run.id:
            message = f"Run {other.run_id} uses what this run has read."
            raise CutInUse(message, f"Delete {other.run_id} first.", runId=other.run_id)
