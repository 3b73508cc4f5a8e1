"""Clears away a folder that was a run once."""

import os
import shutil
from pathlib import Path

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.runs import folder as folders
from minerd.runs import workdirs
from minerd.runs.record import RunRecord
from minerd_protocol._remedies import command, remedy
from minerd_protocol.errors import (
    ConfirmationNeeded,
    InvalidParams,
    RunDamaged,
    RuntimeAlive,
)
from minerd_protocol.manage import Repair, RepairParams

_SET_ASIDE = "set-aside"


def repair(caller: Caller, request: RepairParams) -> Repair:
    """Blocks."""
    typed = caller.path(request.folder)
    folder = typed.parent.resolve() / typed.name
    if not workdirs.is_run_folder(folder):
        raise InvalidParams(
            f"{folder} is not a run's folder.", remedy("{} names the broken ones.", command("runs"))
        )
    try:
        RunRecord.read(folder)
    except RunDamaged as error:
        problem = error.message
    else:
        raise InvalidParams(
            f"{folder} needs no repair.", remedy("To remove it, use {}.", command("delete"))
        )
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
