"""One update of a source's listings: it finds what changed, and has workers read that."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import anyio
import orjson
from anyio.to_thread import run_sync
from xxhash import xxh3_64_intdigest

from minerd.base.logs import log
from minerd.catalog.archived import stand_ins
from minerd.catalog.consumer import Feed
from minerd.catalog.listing import Listing
from minerd.catalog.scan import DatabaseContents, ScanJob, ScanResult, ScanTarget, scan_all
from minerd.catalog.store import LastRead, Store
from minerd.catalog.survey import Survey
from minerd.catalog.walk import FoundFile, walk
from minerd.harnesses.known_formats import known_formats
from minerd.processes.pool import Pool
from minerd_protocol.errors import MinerError

OnProgress = Callable[[int, int], None]

# A job is small enough to spread over the workers, and large enough to dwarf its round trip.
_JOB_BYTES = 8_000_000
_JOB_SESSIONS = 200


class Inventory:
    """Files are read first. Those that are databases then have their changed sessions read."""

    def __init__(
        self,
        store: Store,
        pool: Pool,
        max_line_bytes: int,
        feeds: Sequence[Feed],
        on_progress: OnProgress,
    ) -> None:
        self._store = store
        self._pool = pool
        self._max_line_bytes = max_line_bytes
        self._feeds = feeds
        self._on_progress = on_progress
        self._epochs = {feed.consumer.name: feed.sink.epoch for feed in feeds}
        self._is_behind = cache(lambda text: not orjson.loads(text).items() >= self._epochs.items())
        self._known_databases: set[str] = set()
        self._changed_databases: list[tuple[Listing, DatabaseContents]] = []
        self._unfinished: set[str] = set()  # The next inventory must look at these files again.
        self._done = self._total = self._count = 0

    async def of_source(self, root: str) -> list[Listing]:
        """Returns what could not be looked at."""
        survey = await run_sync(self._store.survey, repr(self._epochs))
        targets, problems = await run_sync(self._plan_source, root, survey)
        await self._read(targets)
        # A database can change with no sign in its folder that a survey would know of.
        for path in (*self._unfinished, *self._known_databases, *(p.path for p in problems)):
            survey.recheck(path)
        await run_sync(self._store.save_survey, survey)
        if self._count:
            log.info("catalog.updated", files=self._count, bytes=self._total)
        return problems

    async def of_paths(self, paths: Collection[str]) -> None:
        await self._read(await run_sync(self._plan_paths, paths))

    async def of_archive(self, folder: str, empty: Collection[str]) -> list[Listing]:
        """Returns what could not be looked at."""
        survey = await run_sync(self._store.survey, repr(self._epochs))
        files, problems = await run_sync(stand_ins, folder, empty)
        await self._read(await run_sync(self._plan_archive, folder, files, survey))
        if self._unfinished:
            survey.digests.clear()
        await run_sync(self._store.save_survey, survey)
        return problems

    def _plan_archive(
        self, folder: str, files: list[FoundFile], survey: Survey
    ) -> list[ScanTarget]:
        """The archive has one digest. Any write to the store adds others, so it then differs."""
        stamps = "\0".join([survey.epochs, *(path + stamp for path, stamp, _ in files)])
        survey.digests[folder] = xxh3_64_intdigest(os.fsencode(stamps)) >> 1
        if survey.digests == survey.earlier:
            return []
        known = self._store.files_read(None)
        self._store.remove(known.keys() - {file.path for file in files})
        return [target._replace(archived=True) for target in self._changed_files(files, known)]

    def _plan_source(self, root: str, survey: Survey) -> tuple[list[ScanTarget], list[Listing]]:
        found = list(walk(root, survey))
        files = {item.path: item for item in found if isinstance(item, FoundFile)}
        known = self._store.files_read(survey.changed())
        self._store.remove(known.keys() - files.keys())
        problems = [item for item in found if isinstance(item, Listing)]
        return self._changed_files(files.values(), known), problems

    def _plan_paths(self, paths: Collection[str]) -> list[ScanTarget]:
        files = _files_below(paths)
        known = self._store.files_read(set(map(os.path.dirname, files)))
        # A write to a database may touch only the log beside it.
        files |= _files_below(path for path, last in known.items() if last.status == "database")
        return self._changed_files(files.values(), known)

    def _changed_files(
        self, files: Iterable[FoundFile], known: dict[str, LastRead]
    ) -> list[ScanTarget]:
        targets = []
        for path, stamp, size in files:
            last = known.get(path)
            if last and last.status == "database":
                self._known_databases.add(path)
                if not self._is_current(last, _database_stamp(last)):
                    targets.append(ScanTarget(path, 0, None))
            elif not self._is_current(last, stamp):
                grown = last is not None and 0 < last.length < size
                targets.append(ScanTarget(path, size, self._earlier(last, stamp, grown)))
        return targets

    def _changed_sessions(self) -> list[ScanTarget]:
        targets = []
        for database, contents in self._changed_databases:
            known = self._store.sessions_read(database.path)
            gone = known.keys() - {session.key for session in contents.sessions}
            self._store.remove_sessions(database.path, gone)
            for session in contents.sessions:
                if not self._is_current(last := known.get(session.key), session.stamp):
                    earlier = self._earlier(last, session.stamp, may_have_grown=True)
                    targets.append(ScanTarget(database.path, session.size, earlier, session))
        return targets

    def _is_current(self, last: LastRead | None, stamp: str) -> bool:
        return last is not None and "" != last.stamp == stamp and not self._is_behind(last.epochs)

    def _earlier(self, last: LastRead | None, stamp: str, may_have_grown: bool) -> Listing | None:
        """The last listing, if it spares the worker some reading, or some consumer a second one."""
        if last is None:
            return None
        if last.stamp == stamp:
            seen_by = orjson.loads(last.epochs).items()
            useful = any(self._epochs.get(name, epoch) == epoch for name, epoch in seen_by)
        else:
            useful = may_have_grown and not self._is_behind(last.epochs)
        return self._store.get(last.path, last.key) if useful else None

    async def _read(self, files: list[ScanTarget]) -> None:
        await self._scan(files)
        if self._changed_databases:
            await self._scan(await run_sync(self._changed_sessions))
            # Only now does a database get its stamp, so one that was left half read is seen again.
            finished = [
                replace(database, stamp=contents.stamp, epochs=orjson.dumps(self._epochs))
                for database, contents in self._changed_databases
                if database.path not in self._unfinished
            ]
            await run_sync(self._store.put, finished)

    async def _scan(self, targets: list[ScanTarget]) -> None:
        self._total += sum(target.size for target in targets)
        self._count += len(targets)
        writing = anyio.Lock()
        failures: list[sqlite3.Error] = []

        async def keep(job: ScanJob, result: ScanResult) -> None:
            # Consumers store first, so that a crash can only cause a second reading.
            missed = [feed.consumer.name for feed in self._feeds if not await _hand(feed, result)]
            try:
                async with writing:
                    await run_sync(self._keep, job, result, missed)
            except sqlite3.Error as error:
                # Raised through the pool, it would become an internal error and start no rebuild.
                failures.append(error)
                scanning.cancel()
            self._done += job.size
            self._on_progress(self._done, self._total)

        with anyio.CancelScope() as scanning:
            await self._pool.each(scan_all, await run_sync(self._jobs, targets), keep)
        if failures:
            raise failures[0]

    def _jobs(self, targets: list[ScanTarget]) -> list[ScanJob]:
        sinks = {feed.consumer.name: feed.sink for feed in self._feeds}
        jobs: list[ScanJob] = []
        for target in sorted(targets, key=lambda target: -target.size):
            if not jobs or jobs[-1].size >= _JOB_BYTES or len(jobs[-1].targets) >= _JOB_SESSIONS:
                jobs.append(ScanJob(self._max_line_bytes, sinks))
            jobs[-1].targets.append(target)
            jobs[-1].size += target.size
        return jobs

    def _keep(self, job: ScanJob, result: ScanResult, missed: Collection[str]) -> None:
        """`missed` names the consumers that did not store what this job showed them."""
        for listing in result.listings:
            if missed:
                epochs = orjson.loads(listing.epochs).items()
                listing.epochs = orjson.dumps({n: e for n, e in epochs if n not in missed})
            if missed or not (listing.stamp or listing.status == "database"):
                self._unfinished.add(listing.path)
            if listing.status == "database":
                self._known_databases.add(listing.path)
                self._changed_databases.append((listing, result.databases[listing.path]))
            elif not listing.key and listing.path in self._known_databases:
                self._store.remove([listing.path])  # It is one no longer, and its sessions go.
        self._store.put(result.listings)
        listed = {(listing.path, listing.key) for listing in result.listings}
        for path, key in {(target.path, target.key) for target in job.targets} - listed:
            if key:
                self._store.remove_sessions(path, [key])
                self._unfinished.add(path)
            else:
                self._store.remove([path])


async def _hand(feed: Feed, result: ScanResult) -> bool:
    """Whether the consumer has stored what its sink saw."""
    consumer = feed.consumer
    if consumer.name in result.failures:
        consumer.failed(MinerError.from_wire(result.failures[consumer.name]))
        return False
    return await consumer.receive(result.committed[consumer.name])


def _files_below(paths: Iterable[str]) -> dict[str, FoundFile]:
    return {item.path: item for path in paths for item in walk(path) if isinstance(item, FoundFile)}


def _database_stamp(last: LastRead) -> str:
    with suppress(OSError):  # The worker will say what is wrong.
        return known_formats().databases[last.harness].stamp(last.path)
    return ""
