"""Brings the archive level with a set of listings."""

import os
import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.archive.copying import (
    CopyJob,
    Outcome,
    Target,
    are_held,
    change_mark,
    copy_all,
    is_unchanged,
)
from minerd.archive.stored import ArchiveFolder, mark_of
from minerd.catalog.archived import moves
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.walk import stamp_of
from minerd.harnesses.copies import copy_of, read_label
from minerd.harnesses.formats import Exporting
from minerd.harnesses.known_formats import known_formats
from minerd.harnesses.session import Unusable, under
from minerd.processes.pool import Pool

_JOB_BYTES = 16_000_000
_JOB_SESSIONS = 100
# Each copy is written whole, so a session waits longer in proportion as it is larger than this.
_LARGE_BYTES = 10_000_000


@dataclass
class Due:
    """How the sessions of some sources stand."""

    targets: list[Target] = field(default_factory=list)  # The oldest are first, as they go first.
    forgotten: int = 0
    in_databases: int = 0
    settles_in: float | None = None  # The seconds until the next of the unsettled ones is due.
    stamps: dict[str, str] = field(default_factory=dict)  # The targets', by path.


class Syncer:
    def __init__(self, folder: ArchiveFolder) -> None:
        self._folder = folder
        # Each is the hash of two stamps: an original's and its copy's. It spares reading a label.
        self._current: set[int] = set()
        # By path, why the last try failed. Their labels may pass damaged copies off as current.
        self.problems: dict[str, str] = {}
        self._not_held: set[tuple[str, str]] = set()

    def due(
        self,
        listings: Sequence[Listing],
        roots: Collection[Path],
        *,
        settle_seconds: float = 0,
        checking: bool = False,
    ) -> Due:
        """It blocks. With `checking`, those that seem current are targets too."""
        due, forgotten, now = Due(), self._folder.forgotten(), time.time()
        below = [(root, under(root)) for root in sorted(map(str, roots))]
        for item in sorted(listings, key=lambda item: item.header_time):
            if item.status not in ("session", "unsupported"):
                continue
            if item.archived:
                due.targets += [Target(item, item.archived_from)] * checking
            elif not (root := next((each for each, holds in below if holds(item.path)), None)):
                continue
            elif item.key and not isinstance(known_formats().databases[item.harness], Exporting):
                due.in_databases += 1
            elif forgotten and mark_of(item) in forgotten:
                due.forgotten += 1
            elif item.key:  # Only whole messages are read, so there is nothing to settle.
                due.targets += [Target(item, root)] * (checking or not self._is_exported(item))
            elif (info := _stat(item.path)) and (checking or not self._is_current(item.path, info)):
                wait = settle_seconds * max(1, info.st_size / _LARGE_BYTES) - (now - info.st_mtime)
                # A time in the future is a wrong clock's, and no sign of a writer.
                if wait > 0 and settle_seconds and info.st_mtime <= now:
                    due.settles_in = min(wait, due.settles_in or wait)
                else:
                    due.targets.append(Target(item, os.path.normpath(root)))
                    due.stamps[item.path] = stamp_of(info)
        return due

    def _is_current(self, path: str, info: os.stat_result) -> bool:
        copy = copy_of(path, self._folder.copies)
        if path in self.problems or not (held := _stat(copy)):
            return False
        if (both := hash((stamp_of(info), stamp_of(held)))) in self._current:
            return True
        with suppress(Unusable, OSError), open(copy, "rb", 4096) as file:
            label = read_label(file)
            if is_unchanged(label, info) and held.st_mtime_ns == label["modifiedNs"]:
                self._current.add(both)
        return both in self._current

    def _is_exported(self, item: Listing) -> bool:
        copy = copy_of(item.source, self._folder.copies)
        with suppress(Unusable, OSError), open(copy, "rb", 4096) as file:
            is_same = read_label(file)["changedNs"] == change_mark(item)
            return is_same and item.source not in self.problems
        return False

    async def copy(self, due: Due, pool: Pool, max_line_bytes: int, on_progress: OnProgress) -> int:
        """Returns how many were copied."""
        counts: Counter[str] = Counter()
        jobs: list[CopyJob] = []
        for target in due.targets:
            if not jobs or jobs[-1].size >= _JOB_BYTES or len(jobs[-1].targets) >= _JOB_SESSIONS:
                jobs.append(CopyJob(self._folder.earlier, self._folder.incoming, max_line_bytes))
            jobs[-1].targets.append(target)
            jobs[-1].size += target.listing.length
        total = sum(job.size for job in jobs)

        def note(job: CopyJob, outcomes: list[Outcome]) -> None:
            for target, (kind, reason) in zip(job.targets, outcomes, strict=True):
                path = target.listing.source
                counts[kind] += 1
                self.problems.pop(path, None)
                if kind == "failed":
                    self.problems[path] = reason
                elif kind == "current" and (held := _stat(copy_of(path, self._folder.copies))):
                    # The label does not say so if the original was cut short.
                    self._current.add(hash((due.stamps.get(path), stamp_of(held))))
            counts["bytes"] += job.size

        async def keep(job: CopyJob, outcomes: list[Outcome]) -> None:
            await run_sync(note, job, outcomes)
            on_progress(counts["bytes"], total)

        await run_sync(self._folder.sweep)
        await pool.each(copy_all, jobs, keep)
        return counts["copied"]

    async def drop_moved(
        self, archived: Sequence[Listing], listings: Sequence[Listing], pool: Pool
    ) -> None:
        """Removes the old copy of each session that was moved, once the new one has it all."""
        if pairs := await run_sync(self._moved, archived, listings):
            for pair, is_held in zip(pairs, await pool.call(are_held, pairs), strict=True):
                if is_held:
                    await run_sync(self._folder.remove, pair[0])
                else:
                    self._not_held.add(pair)

    def _moved(
        self, archived: Sequence[Listing], listings: Sequence[Listing]
    ) -> list[tuple[str, str]]:
        pairs = []
        for path, new in moves(archived, (item for item in listings if not item.archived)).items():
            pair = copy_of(path, self._folder.copies), copy_of(new.path, self._folder.copies)
            if pair in self._not_held:
                continue
            with suppress(Unusable, OSError), open(pair[0], "rb") as a, open(pair[1], "rb") as b:
                before, after = read_label(a), read_label(b)
                # A like file in another source may be a backup, which the user can remove again.
                if before["source"] == after["source"] or before["inode"] == after["inode"]:
                    pairs.append(pair)
        return pairs


def _stat(path: str) -> os.stat_result | None:
    with suppress(OSError):
        return os.stat(path)
    return None
