"""A run's folder: how it comes to be, its lock, and its pinned selection. All of it blocks."""

import fcntl
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from minerd.base import disk
from minerd.base.run_format import stamped
from minerd.base.templates import render
from minerd.catalog.pins import Pin
from minerd.catalog.stored_pins import from_stored, to_stored
from minerd.cut.finished import read_document
from minerd.cut.stored import INDEX, PLAN
from minerd.runs.record import RunRecord

LOCK, README, SELECTION = "lock", "README.md", "selection.json"
CUT_INDEX = f"{PLAN}/{INDEX}"


@dataclass(slots=True)
class Pinned:
    files: list[Pin]
    unusable: list[dict[str, Any]]  # Files that the run could not read, each with the reason.

    @classmethod
    def read(cls, folder: Path, digest: str) -> "Pinned":
        stored = read_document("selection", folder / SELECTION, digest)
        return cls([from_stored(pin) for pin in stored["files"]], stored["unusable"])

    def encode(self) -> bytes:
        stored = {"files": [to_stored(pin) for pin in self.files], "unusable": self.unusable}
        return orjson.dumps(stamped(stored), option=orjson.OPT_APPEND_NEWLINE)


def try_lock(folder: Path) -> int | None:
    """The descriptor that holds the run's lock, or None if it is held already.

    Release it only by closing it: an explicit unlock would free it for the children too.
    """
    descriptor = os.open(folder / LOCK, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, BlockingIOError):
            return None
        raise
    return descriptor


def write_front(folder: Path, record: RunRecord, files: dict[str, bytes]) -> None:
    """Write the README and `files`, then the record that vouches for them."""
    readme = render(
        "runs/templates/run.md.j2", name=record.name, goal=record.goal, run_id=record.run_id
    )
    written = {README: readme.encode(), **files}
    record.digests = record.digests | {
        name: disk.write(folder / name, data) for name, data in written.items()
    }
    record.write(folder)


def begin(workdir: Path, run_id: str) -> tuple[Path, int]:
    """The stage in which a run's folder is made, and its lock."""
    disk.make_folders(workdir)
    (stage := _stage(workdir.resolve(), run_id)).mkdir(0o700)
    try:
        lock = try_lock(stage)
    except BaseException:
        shutil.rmtree(stage, ignore_errors=True)
        raise
    assert lock is not None
    return stage, lock


def abandon(stage: Path, lock: int) -> None:
    os.close(lock)
    shutil.rmtree(stage, ignore_errors=True)


def finish(stage: Path, lock: int, record: RunRecord, files: dict[str, bytes]) -> tuple[Path, int]:
    """The folder appears whole and locked, or not at all. Returns it and its lock."""
    folder = stage.with_name(f"{record.name}_{record.run_id}")
    try:
        disk.write(stage / ".gitignore", b"*\n")
        write_front(stage, record, files)
        disk.rename(stage, folder)
    except BaseException:
        abandon(stage, lock)
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder, lock


def create(workdir: Path, record: RunRecord, files: dict[str, bytes]) -> tuple[Path, int]:
    return finish(*begin(workdir, record.run_id), record, files)


def remove(folder: Path, run_id: str) -> None:
    """The run vanishes at once, and its files after it. `rmtree` follows no link."""
    disk.rename(folder, stage := _stage(folder.parent, run_id))
    shutil.rmtree(stage)


def sweep_stages(workdirs: Iterable[Path]) -> None:
    """Removes what a crash left of a folder that was being made or deleted."""
    for workdir in workdirs:
        for stage in workdir.glob(_stage(Path(), "[0-9a-f]" * 12).name):
            with suppress(OSError):
                # An empty one may be another daemon's, a moment old.
                begun = any(stage.iterdir()) and not stage.is_symlink()
                if begun and (lock := try_lock(stage)) is not None:
                    shutil.rmtree(stage, ignore_errors=True)
                    os.close(lock)


def _stage(workdir: Path, run_id: str) -> Path:
    return workdir / f".minerd-{run_id}{disk.TEMPORARY_SUFFIX}"
