"""Takes the tasks of a group of sessions from an earlier run that cut the same group. It blocks.

They are copied, so that each run's folder stands alone.
"""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import orjson

from minerd.base import disk
from minerd.base.run_cache import Note, code_digest, key_of, write_notes
from minerd.catalog.pins import Pin
from minerd.catalog.stored_pins import to_stored
from minerd.cut.finished import Cut, read_checked
from minerd.cut.stored import INSTRUCTIONS, PLAN, IndexedTask, SessionAccount
from minerd.harnesses.circumstances import Circumstances
from minerd_protocol.errors import RunDamaged

if TYPE_CHECKING:
    from minerd.cut.cutter import CutOptions

NOTES = "cut"


class CutGroup(TypedDict):
    """What became of one group. Only the code that wrote it reads it, so it is free to change."""

    tasks: list[IndexedTask]
    sessions: list[SessionAccount]
    secrets: dict[str, int]
    starts: list[int]  # When the first of its cycles began, and the moment after the last one did.
    window: list[int]  # The part of that which the timeframe covered.


def keys_of(groups: Iterable[Sequence[Pin]], options: "CutOptions") -> list[str]:
    # The instructions are written anew. "The last 30 days" move, and yet cover most groups whole.
    shaping = asdict(options) | {"instructions": None, "window": None}
    code, circumstances = code_digest(), Circumstances()
    return [
        key_of(code, shaping, [(to_stored(p), circumstances.of(p.file, p.key)) for p in group])
        for group in groups
    ]


def covered(starts: Sequence[int], window: range) -> list[int]:
    return [min(max(edge, starts[0]), starts[1]) for edge in (window.start, window.stop)]


def copy_group(note: Note, options: "CutOptions", stage: Path, name: str) -> CutGroup | None:
    """None if the timeframe covers other cycles of it now, or the earlier run is not whole."""
    group: CutGroup = orjson.loads(note.json)
    if covered(group["starts"], options.window) != group["window"]:
        return None
    for number, task in enumerate(group["tasks"]):
        earlier, digests = note.run / PLAN / task["id"], task["digests"]
        try:
            files = {n: read_checked(earlier / n, digests[n]) for n in digests if n != INSTRUCTIONS}
        except (RunDamaged, OSError):
            for copied in group["tasks"][:number]:
                shutil.rmtree(stage / copied["id"])
            return None
        task["id"] = f"{name}-{number}"
        (folder := stage / task["id"]).mkdir(0o700)
        digests[INSTRUCTIONS] = disk.write_staged(
            folder / INSTRUCTIONS, options.instructions.encode()
        )
        for file, data in files.items():
            disk.write_staged(folder / file, data)
    return group


def note_groups(run: Path, cut: Cut, groups: dict[str, CutGroup]) -> None:
    """The groups are by key, in the order of the cut."""
    tasks = (task for group in groups.values() for task in group["tasks"])
    for task, finished in zip(tasks, cut.wide_tasks or cut.tasks, strict=True):
        task["id"] = finished.id
    write_notes(run, NOTES, {key: orjson.dumps(group) for key, group in groups.items()})
