"""Keeps the search index level with the catalog, from the first search on.

Until then there is no file, no sink, and none of this package's other modules is loaded.
"""

import os
import secrets
import shutil
import threading
import unicodedata
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.base.settings import SettingsFile
from minerd.harnesses.places import harness_folders
from minerd.harnesses.session import under
from minerd_protocol import VERSION
from minerd_protocol._places import Places
from minerd_protocol.errors import MinerError, SearchOff

if TYPE_CHECKING:
    from minerd.search.levelling import Level
    from minerd.search.sink import Committed, Remembered, SearchSink

# Raise it when passages, their redaction or their words change. The index is then built anew.
_REVISION = 3
# To remove a text, FTS5 must be given the very words that it was given before.
_FORMAT = f"{zlib.crc32(f'{VERSION} {_REVISION} {unicodedata.unidata_version}'.encode()):08x}"
_SESSIONS_REMEMBERED = 16
_REMOVED_AT_ONCE = 100
_SECONDS_FOR_PURGE = 0.5


class SearchIndex:
    """Each build has a file of its own name, which is its epoch. So a worker that is still at work
    for a discarded index can never write to the next one."""

    name = "search"

    def __init__(self, places: Places, settings: SettingsFile) -> None:
        self.folder = Path(places.cache, "search")
        self.failure: MinerError | None = None
        self.level: Level | None = None
        self._settings = settings
        self._remembered: dict[str, Remembered] = {}
        self._changing = threading.RLock()
        self._purging = anyio.Lock()
        self._used = anyio.Event()
        self._callers_folders: set[str] = set()

    def current(self) -> Path | None:
        """It blocks. It deletes an index that is turned off, or that another version made."""
        with self._changing:
            if not self.folder.exists():
                return None
            self._settings.refresh()
            found = list(self.folder.glob(f"{_FORMAT}-*.sqlite"))
            if self._settings.current.search_index and len(found) == 1:
                return found[0]
            self._delete()
            return None

    def wanted(self) -> tuple[Path, bool]:
        """It blocks. Returns the index's file, and whether that is new and has to be filled."""
        from minerd.search import store

        with self._changing:
            if file := self.current():
                return file, False
            if not self._settings.current.search_index:
                hint = f"Remove search_index = false from {self._settings.path}."
                raise SearchOff("Search is turned off, and there is no index.", hint)
            disk.make_folders(self.folder)
            # Its name appears only once it has its tables.
            store.create(staged := self.folder / "staged")
            return staged.rename(self.folder / f"{_FORMAT}-{secrets.token_hex(8)}.sqlite"), True

    def discard(self, epoch: str) -> None:
        """It blocks. The next search builds a new index."""
        with self._changing:
            if (file := self.current()) and file.stem == epoch:
                log.warning("search.discarded")
                self._delete()

    def _delete(self) -> None:
        self._remembered, self.level = {}, None
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    async def forget(self, sources: Collection[str]) -> None:
        """Once it returns, no file of the index holds a word of these sessions."""
        await self._remove(sources)
        await self.purge()

    async def forget_soon(self, sources: Collection[str]) -> None:
        """A search waits only a moment for a large index to be purged. The upkeep finishes that."""
        await self._remove(sources)
        with anyio.move_on_after(_SECONDS_FOR_PURGE):
            if sources or not self._purging.locked():
                await self.purge()
        self._used.set()

    async def next_use(self) -> None:
        """Returns once it has been fed or searched since the last call. It has one caller."""
        await self._used.wait()
        self._used = anyio.Event()

    def sources(self, wanted: Callable[[str], bool]) -> set[str]:
        """It blocks. Some of the indexed sessions."""
        if not (file := self.current()):
            return set()
        from minerd.search import store

        with suppress(store.Damaged), store.opened(file) as index:
            return set(filter(wanted, index.sessions()))
        return set()

    def gone(self, caller: Caller, unlisted: Collection[str]) -> list[str]:
        """It blocks. Of the sessions that this caller's sources lack, those that no caller has.

        A variable such as CODEX_HOME gives callers different folders. Each would otherwise have
        the others' sessions forgotten, and read again.
        """
        folders = [folder for folder, _ in harness_folders(caller.environment, caller.cwd)]
        own = {os.path.realpath(f) for f in [*folders, caller.session_dir] if f}
        self._callers_folders |= own
        is_anothers = under(*(self._callers_folders - own))
        return [each for each in unlisted if not is_anothers(each)]

    async def _remove(self, sources: Collection[str]) -> None:
        """No search finds them any more. `purge` does the rest."""

        def remove_some(some: list[str]) -> None:
            if file := self.current():
                from minerd.search import store

                try:
                    with store.opened(file) as index, index.writing():
                        index.remove(some)
                except store.Damaged:
                    self.discard(file.stem)

        waiting = list(sources)
        for source in waiting:
            self._remembered.pop(source, None)
        for start in range(0, len(waiting), _REMOVED_AT_ONCE):
            await run_sync(remove_some, waiting[start : start + _REMOVED_AT_ONCE])

    async def purge(self) -> None:
        """Rewrites the index without the words that were removed. It goes in short steps, so that
        searches and new sessions need not wait for it."""
        async with self._purging:
            if not (file := await run_sync(self.current)):
                return
            from minerd.search import store

            try:
                removals = await run_sync(store.removals, file)
                begun = False
                while removals and await run_sync(store.merge_some, file, begun):
                    begun = True
                if removals:
                    await run_sync(store.merged, file, removals)
            except store.Damaged:
                await run_sync(self.discard, file.stem)

    async def sink(self) -> "SearchSink | None":
        def make(remembered: "dict[str, Remembered]") -> "SearchSink | None":
            if not (file := self.current()):
                return None
            from minerd.search.sink import SearchSink

            return SearchSink(file, self._settings.current.max_session_line_bytes, remembered)

        try:
            if sink := await run_sync(make, dict(self._remembered)):
                self._used.set()
            return sink
        except OSError as error:
            self.failed(as_error(error))
            return None

    async def receive(self, result: "Committed") -> bool:
        if result.is_damaged:
            await run_sync(self.discard, result.epoch)
            return False
        known = (self._remembered | result.remembered).items()
        latest = sorted(known, key=lambda each: each[1].last_time)[-_SESSIONS_REMEMBERED:]
        self._remembered = dict(latest)
        return True

    def failed(self, error: MinerError) -> None:
        if self.failure is None or self.failure.message != error.message:
            log.warning("search.failed", **error_fields(error))
        self.failure = error
