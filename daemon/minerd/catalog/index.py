"""One source's listings: it lets one inventory run at a time, and rebuilds a damaged store."""

import os
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio
from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.logs import log
from minerd.catalog.consumer import Feed
from minerd.catalog.inventory import Inventory, OnProgress
from minerd.catalog.kept_listings import KeptListings
from minerd.catalog.listing import Listing
from minerd.catalog.store import Store
from minerd.processes.pool import Pool
from minerd_protocol.errors import SystemFailure

__all__ = ["ArchiveIndex", "OnProgress", "SourceIndex"]

T = TypeVar("T")


class SourceIndex:
    def __init__(self, root: Path, cache: Path) -> None:
        self.root = root
        self.empty_files: list[str] = []  # As of the last query.
        self._cache = cache
        self._file = cache / "catalog" / f"{disk.digest(bytes(root))[:16]}.sqlite"
        self._lock = anyio.Lock()
        self._listeners: list[OnProgress] = []
        self._distrusted: set[str] = set()
        self._kept = KeptListings()

    async def listings(
        self,
        pool: Pool,
        max_line_bytes: int,
        on_progress: OnProgress,
        feeds: Sequence[Feed] = (),
        *,
        fingerprints: bool,
        from_memory: bool = False,
    ) -> list[Listing]:
        """Every session as it is now. Waits, with progress, for an inventory that is under way."""

        async def query(store: Store) -> list[Listing]:
            inventory = Inventory(store, pool, max_line_bytes, feeds, self._report)
            problems = await self._take(inventory, store)
            if from_memory and not fingerprints:
                return await run_sync(self._kept.all, store) + problems
            return await run_sync(partial(store.all, fingerprints=fingerprints)) + problems

        with self._listening(on_progress):
            return await self._with_store(max_line_bytes, query)

    async def catch_up(
        self, pool: Pool, max_line_bytes: int, on_progress: OnProgress, feeds: Sequence[Feed] = ()
    ) -> int:
        """Returns how many files that may be sessions cannot be read."""

        async def query(store: Store) -> int:
            inventory = Inventory(store, pool, max_line_bytes, feeds, self._report)
            problems = await self._take(inventory, store)
            return await run_sync(store.count_unread) + len(problems)

        with self._listening(on_progress):
            return await self._with_store(max_line_bytes, query)

    async def update(
        self, pool: Pool, max_line_bytes: int, paths: Collection[str], feeds: Sequence[Feed] = ()
    ) -> None:
        """Look only at these paths, as a watch has named them."""

        async def look(store: Store) -> None:
            await Inventory(store, pool, max_line_bytes, feeds, self._report).of_paths(paths)

        # In a source that holds the cache, each update would otherwise cause the next.
        own = os.path.join(await run_sync(os.path.realpath, self._cache), "")
        if paths := [path for path in paths if not f"{path}/".startswith(own)]:
            await self._with_store(max_line_bytes, look)

    def distrust(self, source: str) -> None:
        """Read the whole session next time: an append can hide a change to its earlier part."""
        if source.startswith(str(self.root)):
            self._distrusted.add(source)

    async def exists(self) -> bool:
        return await run_sync(os.path.exists, self._file)

    async def discard(self) -> None:
        async with self._lock:
            await anyio.Path(self._file).unlink(missing_ok=True)
            self._kept = KeptListings()

    async def _take(self, inventory: Inventory, store: Store) -> list[Listing]:
        problems = await inventory.of_source(str(self.root))
        self.empty_files = await run_sync(store.empty_files)
        return problems

    @contextmanager
    def _listening(self, on_progress: OnProgress) -> Iterator[None]:
        self._listeners.append(on_progress)
        try:
            yield
        finally:
            self._listeners.remove(on_progress)

    def _report(self, done: int, total: int) -> None:
        for listener in self._listeners:
            listener(done, total)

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
            while self._distrusted:
                await run_sync(store.forget, self._distrusted.pop())
            yield store
        finally:
            self._kept.note(store)
            with anyio.CancelScope(shield=True):
                await run_sync(store.close)


class ArchiveIndex(SourceIndex):
    """The sessions that only the archive has. Its root is the folder of the copies."""

    def __init__(self, root: Path, cache: Path, sources: Collection[SourceIndex]) -> None:
        super().__init__(root, cache)
        self._sources = sources

    async def _take(self, inventory: Inventory, store: Store) -> list[Listing]:
        empty = [path for source in self._sources for path in source.empty_files]
        return await inventory.of_archive(str(self.root), empty)

    def distrust(self, source: str) -> None:
        self._distrusted.add(source)
