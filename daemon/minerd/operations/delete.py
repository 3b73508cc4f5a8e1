"""Deletes runs, and clears away folders that were runs once."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.runs import folder as folders
from minerd.runs import workdirs
from minerd.runs.ownership import Ownership, delegates_may_work, workers_unfinished
from minerd.runs.record import RunRecord
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd_protocol.errors import (
    AssertionNeeded,
    ConfirmationNeeded,
    CutInUse,
    InvalidParams,
    RunActive,
    RunDamaged,
    RuntimeAlive,
)
from minerd_protocol.manage import CancelParams, Deleted, DeleteParams, Repair, RepairParams

_SET_ASIDE = "set-aside"


@dataclass
class Remover:
    registry: RunRegistry
    ownership: Ownership

    async def delete(self, found: Run, caller: Caller, request: DeleteParams) -> Deleted:
        if not request.confirmed or request.confirmed_run_id != found.id:
            message = "Deleting a run needs its exact id as confirmation."
            raise ConfirmationNeeded(message, f"Pass --confirm {found.id}.", runId=found.id)
        nothing_asserted = CancelParams(run=found.id)
        try:
            async with (
                self.registry.admission,
                self.ownership.claimed(found, caller, nothing_asserted) as run,
            ):
                if self.registry.is_held(run):
                    raise RunActive(f"Run {run.id} is {run.record.state}.")
                if delegates_may_work(run):
                    raise workers_unfinished(run)
                await run_sync(self._check_unreferenced, run, caller)
                await run_sync(folders.remove, run.path, run.id)
        except AssertionNeeded as error:
            error.hint = f"Cancel it first. {error.hint}"
            raise
        self.registry.forget(run.id)
        log.info("run.deleted", run_id=run.id)
        return Deleted(run_id=run.id, path=str(run.path))

    def _check_unreferenced(self, run: Run, caller: Caller) -> None:
        for path, other in workdirs.stored_in(
            {run.path.parent, *self.registry.known_workdirs(caller)}
        ):
            if not isinstance(other, RunRecord):
                if path.parent == run.path.parent:
                    message = f"{other.message} That folder may depend on this run's cut."
                    raise RunDamaged(message, other.hint, path=str(path))
            elif other.cut_from and other.cut_from.run_id == run.id:
                message = f"Run {other.run_id} uses this run's cut."
                raise CutInUse(message, f"Delete {other.run_id} first.", runId=other.run_id)


def repair(caller: Caller, request: RepairParams) -> Repair:
    """Blocks."""
    typed = caller.path(request.folder)
    folder = typed.parent.resolve() / typed.name
    if not workdirs.is_run_folder(folder):
        raise InvalidParams(
            f"{folder} is not a run's folder.", "`miner runs` names the broken ones."
        )
    try:
        RunRecord.read(folder)
    except RunDamaged as error:
        problem = error.message
    else:
        raise InvalidParams(f"{folder} needs no repair.", "To remove it, use `miner delete`.")
    destination = folder.parent / _SET_ASIDE / folder.name
    if request.destination:
        destination = caller.path(request.destination)
    result = Repair(
        folder=str(folder), problem=problem, destination=str(destination), action=request.action
    )
    if request.action is None:
        return result
    if request.confirmed_folder != str(folder) or (request.action == "move") != bool(
        request.destination
    ):
        message = "A repair needs the approved folder, and a destination only if it is a move."
        raise ConfirmationNeeded(message, "Call it without an action to get the offer.")
    lock = folders.try_lock(folder)
    if lock is None:
        raise RuntimeAlive(f"Some process holds the lock in {folder}.")
    try:
        if request.action == "delete":
            shutil.rmtree(folder)
            result.destination = None
        else:
            _move(folder, destination)
    finally:
        os.close(lock)
    return result


def _move(folder: Path, destination: Path) -> None:
    if os.path.lexists(destination) or destination.resolve().is_relative_to(folder):
        hint = "Choose a path outside the folder that does not exist yet."
        raise InvalidParams(f"{destination} cannot take the folder.", hint)
    disk.make_folders(destination.parent)
    shutil.move(folder, destination)
    disk.flush(destination.parent)
