"""Keeps one source's listings level with its files."""

import os
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio
from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.logs import log
from minerd.catalog.listing import Listing
from minerd.catalog.scan import ScanJob, scan_files
from minerd.catalog.store import Store
from minerd.catalog.survey import Survey
from minerd.catalog.tap import Tap, TapOwner
from minerd.catalog.walk import Found, walk
from minerd.processes.pool import Pool
from minerd_protocol.errors import SystemFailure

T = TypeVar("T")
OnProgress = Callable[[int, int], None]

# Small enough to spread over the workers, large enough to make the round trip negligible.
_JOB_BYTES = 8_000_000
_JOB_FILES = 200


class SourceIndex:
    def __init__(self, root: Path, cache: Path, tap_owner: TapOwner | None = None) -> None:
        self.root = root
        self._cache = cache
        self._tap_owner = tap_owner
        self._file = cache / "catalog" / f"{disk.digest(bytes(root))[:16]}.sqlite"
        self._lock = anyio.Lock()
        self._listeners: list[OnProgress] = []
        self._distrusted: set[str] = set()

    async def listings(
        self, pool: Pool, max_line_bytes: int, on_progress: OnProgress, *, fingerprints: bool
    ) -> list[Listing]:
        """Every file as it is now. Waits, with progress, for an inventory that is under way."""

        async def query(store: Store) -> list[Listing]:
            problems = await self._update(store, pool, max_line_bytes, None)
            return await run_sync(partial(store.all, fingerprints=fingerprints)) + problems

        with self._listening(on_progress):
            return await self._with_store(max_line_bytes, query)

    async def catch_up(self, pool: Pool, max_line_bytes: int, on_progress: OnProgress) -> int:
        """Returns how many files that may be sessions cannot be read."""

        async def query(store: Store) -> int:
            problems = await self._update(store, pool, max_line_bytes, None)
            return await run_sync(store.count_unread) + len(problems)

        with self._listening(on_progress):
            return await self._with_store(max_line_bytes, query)

    @contextmanager
    def _listening(self, on_progress: OnProgress) -> Iterator[None]:
        self._listeners.append(on_progress)
        try:
            yield
        finally:
            self._listeners.remove(on_progress)

    async def update(self, pool: Pool, max_line_bytes: int, paths: Collection[str]) -> None:
        # In a source that holds the cache, each update would otherwise cause the next.
        own = os.path.join(await run_sync(os.path.realpath, self._cache), "")
        if not (paths := [path for path in paths if not f"{path}/".startswith(own)]):
            return
        await self._with_store(
            max_line_bytes, lambda store: self._update(store, pool, max_line_bytes, paths)
        )

    def distrust(self, path: str) -> None:
        """Read the whole file next time: an append can hide a change to its earlier blocks."""
        if Path(path).is_relative_to(self.root):
            self._distrusted.add(path)

    async def discard(self) -> None:
        async with self._lock:
            await anyio.Path(self._file).unlink(missing_ok=True)

    async def _with_store(self, max_line_bytes: int, use: Callable[[Store], Awaitable[T]]) -> T:
        async with self._lock:
            try:
                async with self._open(max_line_bytes) as store:
                    return await use(store)
            except sqlite3.Error as error:
                log.warning("catalog.rebuilt", cause=type(error).__name__)
            await anyio.Path(self._file).unlink(missing_ok=True)
            try:
                async with self._open(max_line_bytes) as store:
                    return await use(store)
            except sqlite3.Error as error:
                hint = "Check that folder's permissions and free space."
                raise SystemFailure(f"Cannot write {self._file}: {error}.", hint) from None

    @asynccontextmanager
    async def _open(self, max_line_bytes: int) -> AsyncIterator[Store]:
        store = await run_sync(Store, self._file, max_line_bytes)
        try:
            yield store
        finally:
            with anyio.CancelScope(shield=True):
                await run_sync(store.close)

    async def _update(
        self, store: Store, pool: Pool, max_line_bytes: int, paths: Collection[str] | None
    ) -> list[Listing]:
        """Look at `paths`, or at the whole source. Returns what could not be looked at."""
        distrusted, self._distrusted = self._distrusted, set()
        await run_sync(store.remove, distrusted)
        owner = self._tap_owner
        tap = await owner.tap() if owner else None
        survey = await run_sync(store.survey, tap.epoch if tap else None)
        jobs, problems = await run_sync(self._plan, store, survey, max_line_bytes, paths, tap)
        total, done = sum(job.size for job in jobs), 0
        writing = anyio.Lock()
        failures: list[sqlite3.Error] = []

        async def keep(job: ScanJob, result: tuple[list[Listing], Tap | None]) -> None:
            nonlocal done
            listings, filled = result
            # Stored before the listings are, so that a crash can only cause a second reading.
            tapped = filled.epoch if owner and filled and await owner.take(filled) else ""
            for listing in listings:
                listing.tapped = tapped
                if listing.status == "unreadable" or (tap and not tapped):
                    survey.unsettle(listing.path)
            vanished = {path for path, _ in job.files} - {listing.path for listing in listings}
            try:
                async with writing:
                    await run_sync(store.put, listings)
                    if vanished:
                        await run_sync(store.remove, vanished)
            except sqlite3.Error as error:
                # Raised through the pool, it would become an internal error and start no rebuild.
                failures.append(error)
                scanning.cancel()
            done += job.size
            for listener in self._listeners:
                listener(done, total)

        with anyio.CancelScope() as scanning:
            await pool.each(scan_files, jobs, keep)
        if failures:
            raise failures[0]
        if paths is None:
            await run_sync(store.settle, survey)
        if jobs and paths is None:
            log.info("catalog.updated", files=sum(len(job.files) for job in jobs), bytes=total)
        return problems

    def _plan(
        self,
        store: Store,
        survey: Survey,
        max_line_bytes: int,
        paths: Collection[str] | None,
        tap: Tap | None,
    ) -> tuple[list[ScanJob], list[Listing]]:
        if paths is None:
            seen = list(walk(str(self.root), survey))
        else:
            seen = [item for path in paths for item in walk(path)]
        files = {item.path: item for item in seen if isinstance(item, Found)}
        folders = survey.changed() if paths is None else set(map(os.path.dirname, files))
        known = store.stamps(survey.epoch, folders)
        if paths is None:
            store.remove(known.keys() - files.keys())
        changed = [file for file in files.values() if known.get(file.path, ("",))[0] != file.stamp]
        grown = {
            file.path: store.get(file.path)
            for file in changed
            if 0 < known.get(file.path, ("", 0))[1] < file.size
        }
        problems = [item for item in seen if isinstance(item, Listing)]
        for problem in problems:
            survey.unsettle(problem.path)
        return _batch(changed, grown, max_line_bytes, tap), problems


def _batch(
    files: Iterable[Found], grown: dict[str, Listing], max_line_bytes: int, tap: Tap | None
) -> list[ScanJob]:
    jobs: list[ScanJob] = []
    for file in sorted(files, key=lambda file: -file.size):
        if not jobs or jobs[-1].size >= _JOB_BYTES or len(jobs[-1].files) >= _JOB_FILES:
            jobs.append(ScanJob([], 0, max_line_bytes, tap))
        jobs[-1].files.append((file.path, grown.get(file.path)))
        jobs[-1].size += file.size
    return jobs
