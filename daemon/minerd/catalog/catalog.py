"""The listings of a caller's sources, kept warm by watching those that were asked about."""

import threading
from collections.abc import Sequence
from pathlib import Path

import anyio
import watchfiles
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync

from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.base.settings import SettingsFile
from minerd.catalog.index import OnProgress, SourceIndex
from minerd.catalog.listing import Listing
from minerd.catalog.tap import TapOwner
from minerd.processes.pool import Pool

# Each watch takes a thread and an inotify instance. Other sources are only slower to query.
_MOST_WATCHED = 8


class Catalog:
    def __init__(
        self,
        cache: Path,
        settings: SettingsFile,
        slots: anyio.CapacityLimiter,
        tasks: TaskGroup,
        tap_owner: TapOwner | None = None,
    ) -> None:
        self._tap_owner = tap_owner
        self._cache = cache
        self._settings = settings
        self._background = Pool(slots, 1)
        self._tasks = tasks
        self._indexes: dict[Path, SourceIndex] = {}
        self._watches: dict[Path, anyio.CancelScope] = {}

    async def listings(
        self,
        roots: Sequence[Path],
        pool: Pool,
        on_progress: OnProgress,
        *,
        fingerprints: bool = False,
    ) -> list[Listing]:
        """Each file once, however many sources or links lead to it."""
        unique: dict[str, Listing] = {}
        for root in roots:
            index = self._index(root)
            limit = self._settings.current.max_session_line_bytes
            for item in await index.listings(pool, limit, on_progress, fingerprints=fingerprints):
                unique.setdefault(item.identity or item.path, item)
            self._keep_warm(index)
        return list(unique.values())

    async def catch_up(self, roots: Sequence[Path], pool: Pool, on_progress: OnProgress) -> int:
        """For a caller that wants only what the tap sees. Returns the number of unread files."""
        unread, limit = 0, self._settings.current.max_session_line_bytes
        for index in map(self._index, roots):
            unread += await index.catch_up(pool, limit, on_progress)
            self._keep_warm(index)
        return unread

    def _keep_warm(self, index: SourceIndex) -> None:
        if index.root not in self._watches and len(self._watches) < _MOST_WATCHED:
            self._watches[index.root] = anyio.CancelScope()
            self._tasks.start_soon(self._watch, index)

    def distrust(self, path: str) -> None:
        for index in self._indexes.values():
            index.distrust(path)

    async def forget(self, root: Path) -> None:
        if watch := self._watches.get(root):
            watch.cancel()
        await self._index(root).discard()

    def _index(self, root: Path) -> SourceIndex:
        return self._indexes.setdefault(root, SourceIndex(root, self._cache, self._tap_owner))

    async def _watch(self, index: SourceIndex) -> None:
        """Events are only hints, since every query walks the source. So a watch may fail or end,
        and the next query starts another."""
        # Not `awatch`: it walks the source on the event loop, and takes seconds to be cancelled.
        stop, deleted = threading.Event(), False
        events = watchfiles.watch(
            index.root,
            watch_filter=None,
            debounce=1000,
            step=200,
            stop_event=stop,
            ignore_permission_denied=True,
        )
        try:
            with self._watches[index.root] as watching:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(_set_when_cancelled, stop)
                    while changes := await run_sync(lambda: next(events, None)):
                        if deleted := (watchfiles.Change.deleted, str(index.root)) in changes:
                            break
                        limit = self._settings.current.max_session_line_bytes
                        await index.update(self._background, limit, {path for _, path in changes})
                    watching.cancel()
        except Exception as exception:
            log.warning("watch.ended", **error_fields(as_error(exception)))
        finally:
            events.close()
            del self._watches[index.root]
        # A query of the new folder may have come first, and found this watch still in place.
        if deleted and await anyio.Path(index.root).is_dir():
            self._keep_warm(index)


async def _set_when_cancelled(event: threading.Event) -> None:
    try:
        await anyio.sleep_forever()
    finally:
        event.set()
