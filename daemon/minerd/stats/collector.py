"""Keeps the statistics level with the catalog. Whatever goes wrong here, the catalog goes on."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.base.prices import PriceList
from minerd.base.settings import SettingsFile
from minerd.stats import projects, store
from minerd.stats.file import StatsFile
from minerd.stats.sink import StatsSink
from minerd_protocol._places import Places
from minerd_protocol.errors import MinerError


class Collector:
    """The statistics' consumer. Its sinks bring their batches back, for the daemon to write.

    With one writing process, a lock in memory keeps `clear` from replacing the file under a write,
    and the file is checked in full only when some other program has changed it.
    """

    name = "stats"

    def __init__(self, places: Places, settings: SettingsFile) -> None:
        self.file = StatsFile(Path(places.stats))
        self.failures = 0
        self.failure: MinerError | None = None
        self._imports = places.imports
        self._settings = settings

    @property
    def on(self) -> bool:
        return self._settings.current.collect_stats

    def prices(self) -> PriceList:
        """It blocks. A window of Pi stays connected, and must see a price that was just changed."""
        self._settings.refresh()
        self._settings.check()
        return PriceList(self._settings.current.prices)

    async def is_on(self) -> bool:
        """Turning it off must not wait for the next client's handshake."""
        await run_sync(self._settings.refresh)
        return self.on

    def repositories_seen(self, folders: Collection[str]) -> dict[str, str]:
        """It blocks. A store that cannot be used is reported by whoever needs it."""
        with suppress(MinerError, OSError):
            if self.on:
                with self.file.open(create=False) as db:
                    return projects.repositories_seen(db, folders)
        return {}

    async def sink(self) -> StatsSink | None:
        def make() -> StatsSink:
            imports = os.path.realpath(self._imports) + os.sep
            return StatsSink(
                store.epoch(self.file), imports, self.failures, store.is_recounting(self.file)
            )

        try:
            return await run_sync(make) if await self.is_on() else None
        except Exception as exception:
            self.failed(as_error(exception))
            return None

    async def receive(self, result: StatsSink) -> bool:
        # After one failure, the rest of an inventory does not wait to fail too.
        if not self.on or result.failures != self.failures:
            return False
        try:
            if result.batch.cycles or result.batch.whole_reads or result.batch.side_files:
                await run_sync(store.add, self.file, result.batch)
        except Exception as exception:
            self.failed(as_error(exception))
            return False
        return True

    def failed(self, error: MinerError) -> None:
        if self.failure is None or self.failure.message != error.message:
            log.warning("stats.failed", **error_fields(error))
        self.failure = error
        self.failures += 1
