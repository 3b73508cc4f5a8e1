"""The listings of a caller's sources, kept warm by watching those that were asked about."""

import os
import re
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio
import watchfiles
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync

from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.base.settings import SettingsFile
from minerd.catalog.archived import with_archived
from minerd.catalog.consumer import Consumer, open_feeds
from minerd.catalog.index import ArchiveIndex, OnProgress, SourceIndex
from minerd.catalog.listing import Listing
from minerd.harnesses.copies import copies_folder
from minerd.processes.pool import Pool

# Each watch takes a thread and an inotify instance. Other sources are only slower to query.
_MOST_WATCHED = 12

C = TypeVar("C", bound=Consumer)


class Catalog:
    def __init__(
        self,
        cache: Path,
        settings: SettingsFile,
        slots: anyio.CapacityLimiter,
        tasks: TaskGroup,
        consumers: Sequence[Consumer] = (),
    ) -> None:
        self._consumers = consumers
        self._cache = cache
        self._settings = settings
        self._background = Pool(slots, 1)
        self._tasks = tasks
        self._indexes: dict[Path, SourceIndex] = {}
        self._archive = ArchiveIndex(Path(copies_folder()), cache, self._indexes.values())
        self.on_change: list[Callable[[], None]] = []  # Each is told when a watched source changes.
        self.keeps_listings = False  # It trades memory for speed, once someone has searched.
        self._watches: dict[Path, anyio.CancelScope] = {}
        self._watch_failures: dict[Path, str] = {}
        self._changed = anyio.Event()
        # A watch holds its thread for good, so it must not take one of those that all else shares.
        self._watch_threads = anyio.CapacityLimiter(_MOST_WATCHED)

    def consumer(self, kind: type[C]) -> C:
        return next(each for each in self._consumers if isinstance(each, kind))

    async def listings(
        self,
        roots: Sequence[Path],
        pool: Pool,
        on_progress: OnProgress,
        *,
        fingerprints: bool = False,
    ) -> list[Listing]:
        """Each session once, however many sources or links lead to it. Those that were deleted
        from these sources come from the archive."""
        unique: dict[str, Listing] = {}
        feeds = await open_feeds(self._consumers) if roots else []
        for root in roots:
            index = self._index(root)
            limit = self._settings.current.max_session_line_bytes
            found = await index.listings(
                pool,
                limit,
                on_progress,
                feeds,
                fingerprints=fingerprints,
                from_memory=self.keeps_listings,
            )
            for item in found:
                unique.setdefault(item.identity or item.source, item)
            self._keep_warm(index)
        if archived := await self.archived(pool, on_progress, fingerprints=fingerprints):
            return await run_sync(with_archived, list(unique.values()), archived, roots)
        return list(unique.values())

    async def archived(
        self, pool: Pool, on_progress: OnProgress, *, fingerprints: bool = False
    ) -> list[Listing]:
        """Every copy whose original is not where it was, from whichever source."""
        if not await self._has_archive():
            return []
        limit = self._settings.current.max_session_line_bytes
        feeds = await open_feeds(self._consumers)
        return await self._archive.listings(
            pool,
            limit,
            on_progress,
            feeds,
            fingerprints=fingerprints,
            from_memory=self.keeps_listings,
        )

    async def _has_archive(self) -> bool:
        return await run_sync(os.path.exists, self._archive.root)

    async def catch_up(self, roots: Sequence[Path], pool: Pool, on_progress: OnProgress) -> int:
        """Feeds the consumers, and loads no listing. Returns the number of unread files."""
        unread, limit = 0, self._settings.current.max_session_line_bytes
        has_archive = await self._has_archive()
        feeds = await open_feeds(self._consumers) if roots or has_archive else []
        for index in map(self._index, roots):
            unread += await index.catch_up(pool, limit, on_progress, feeds)
            self._keep_warm(index)
        if has_archive:
            unread += await self._archive.catch_up(pool, limit, on_progress, feeds)
        return unread

    async def resume_watching(self, roots: Sequence[Path]) -> None:
        """Watches those that were asked about before this daemon started. A worktree may be gone
        by the next query."""
        for index in map(self._index, roots):
            if await index.exists():
                self._keep_warm(index)

    async def next_change(self) -> None:
        """Returns once a watched source has changed since the last call. It has one caller."""
        await self._changed.wait()
        self._changed = anyio.Event()

    def _keep_warm(self, index: SourceIndex) -> None:
        if index.root not in self._watches and len(self._watches) < _MOST_WATCHED:
            self._watches[index.root] = anyio.CancelScope()
            self._tasks.start_soon(self._watch, index)

    def watch_failure(self, root: Path) -> str | None:
        """Why its last watch ended, until another has seen a change."""
        return self._watch_failures.get(root)

    def distrust(self, source: str) -> None:
        for index in (*self._indexes.values(), self._archive):
            index.distrust(source)

    async def forget(self, root: Path) -> None:
        if watch := self._watches.get(root):
            watch.cancel()
        await self._index(root).discard()

    def _index(self, root: Path) -> SourceIndex:
        return self._indexes.setdefault(root, SourceIndex(root, self._cache))

    async def _watch(self, index: SourceIndex) -> None:
        """Events are only hints, since every query walks the source. So a watch may fail or end,
        and the next query starts another."""
        # `awatch` would not do: it walks the source on the event loop, and is slow to cancel.
        stop, deleted = threading.Event(), False
        events = _changes(index.root, stop)
        wait = partial(next, events, None)
        try:
            with self._watches[index.root] as watching:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(_set_when_cancelled, stop)
                    while changes := await run_sync(wait, limiter=self._watch_threads):
                        deleted, paths = changes
                        if deleted:
                            break
                        self._watch_failures.pop(index.root, None)
                        limit = self._settings.current.max_session_line_bytes
                        feeds = await open_feeds(self._consumers)
                        await index.update(self._background, limit, paths, feeds)
                        self._changed.set()
                        for listener in self.on_change:
                            listener()
                    watching.cancel()
        except Exception as exception:
            log.warning("watch.ended", **error_fields(as_error(exception)))
            if await anyio.Path(index.root).exists():
                self._watch_failures[index.root] = _why_unwatched(exception)
        finally:
            events.close()
            del self._watches[index.root]
        # A query of the new folder may have come first, and found this watch still in place.
        if deleted and await anyio.Path(index.root).is_dir():
            self._keep_warm(index)


def _changes(root: Path, stop: threading.Event) -> Generator[tuple[bool, set[str]], None, None]:
    """Blocks. Whether the root was deleted, and the paths to look at."""
    # A write to a database may touch only the log beside it, so its folder is watched.
    is_file = os.path.isfile(root)
    events = watchfiles.watch(
        root.parent if is_file else root,
        recursive=not is_file,
        watch_filter=None,
        debounce=1000,
        step=200,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    with closing(events):
        for changes in events:
            paths = {str(root)} if is_file else {path for _, path in changes}
            yield (watchfiles.Change.deleted, str(root)) in changes, paths


def _why_unwatched(exception: Exception) -> str:
    while isinstance(exception, ExceptionGroup):
        exception = exception.exceptions[0]
    # watchfiles gives these as text, with no number.
    if re.search("watch limit|too many open files", str(exception), re.I):
        return (
            "The system allows no more watches. Raise fs.inotify.max_user_watches and "
            "fs.inotify.max_user_instances with sysctl."
        )
    return as_error(exception).message


async def _set_when_cancelled(event: threading.Event) -> None:
    try:
        await anyio.sleep_forever()
    finally:
        event.set()
