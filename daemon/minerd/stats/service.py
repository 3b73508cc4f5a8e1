"""Answers the `stats.*` methods."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.timeframe import moment
from minerd.catalog.catalog import Catalog
from minerd.catalog.index import OnProgress
from minerd.catalog.projects.atlas import Atlas
from minerd.catalog.projects.known import KnownProjects
from minerd.catalog.projects.place import Place
from minerd.catalog.selection import check_harnesses, window_of
from minerd.catalog.sources import Sources
from minerd.processes.pool import Pool
from minerd.stats import live, store, views
from minerd.stats.collector import Collector
from minerd.stats.projects import StoredProjects
from minerd.stats.question import timeframe_of, view_of
from minerd.stats.scope import Scope
from minerd_protocol import stats
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import stats_text
from minerd_protocol.errors import ConfirmationNeeded, StatsOff
from minerd_protocol.source import Source

_STORED = [
    "times, durations, counts and outcomes",
    "status codes and the categories of errors",
    "tokens, cost, and the sizes of tools' results",
    "harness, provider, model and thinking level",
    "the names of tools and skills",
    "the last name of each session's folder",
    "opaque keys",
]
_NEVER_STORED = [
    "prompts, answers and thinking",
    "arguments and results of tools",
    "error texts and HTTP headers",
    "full paths",
    "session names and ids",
]


@dataclass
class Statistics:
    collector: Collector
    catalog: Catalog
    known: KnownProjects
    sources: Sources

    async def query(
        self,
        caller: Caller,
        params: stats.QueryParams,
        live_sessions: Collection[str],
        pool: Pool,
        on_progress: OnProgress,
    ) -> stats.Stats:
        check_harnesses(params.harnesses)
        view, by = view_of(params)
        timeframe = await run_sync(timeframe_of, params, caller)
        prices = await run_sync(self.collector.prices)
        sources, unread = await self._catch_up(caller, pool, on_progress)
        listings = []
        if view == "sessions":
            listings = await self.catalog.listings(_roots(sources), pool, on_progress)

        def add_up() -> stats.Stats:
            # The atlas may ask the store, so it comes first. Most views have no need of it.
            typed = [caller.project(each) for each in params.projects]
            is_needed = typed or view in ("projects", "sessions") or "project" in by
            atlas = self.known.atlas(typed=typed) if is_needed else Atlas.empty()
            with self.collector.file.open(create=False) as db:
                projects = StoredProjects(db, atlas)
                window, time_zone = window_of(timeframe), timeframe.time_zone
                scope = Scope(
                    db, window, time_zone, _now(), live_sessions, params.harnesses, projects, prices
                )
                scope.by, scope.limit, scope.listings = by, params.limit, listings
                unmatched = scope.narrow(params, caller)
                cleared = store.cleared_at(db)
                result = stats.Stats(
                    view=view,
                    timeframe=timeframe,
                    stored_cycles=store.count_cycles(db),
                    unmatched=unmatched,
                    cleared_at=moment(cleared, time_zone) if cleared else None,
                    collecting=self.collector.on,
                    sources=sources,
                    unread_files=unread,
                    **views.figures(scope, view),
                )
            if params.width:
                lines = stats_text.view(as_dict(result), params.width)
                result.text = stats_text.joined(lines)
            return result

        return await run_sync(add_up)

    async def _catch_up(
        self, caller: Caller, pool: Pool, on_progress: OnProgress
    ) -> tuple[list[Source], int]:
        """Raises whatever kept a session out of the store, rather than answer from half of it."""
        sources, unread = await run_sync(self.sources.of, caller), 0
        if self.collector.on:
            await run_sync(store.epoch, self.collector.file)  # Refuses before any reading.
            failures = self.collector.failures
            unread = await self.catalog.catch_up(_roots(sources), pool, on_progress)
            if self.collector.failure and self.collector.failures != failures:
                raise self.collector.failure
        return sources, unread

    async def privacy(self, params: stats.PrivacyParams) -> stats.Privacy:
        path, size = self.collector.file.path, 0
        with suppress(FileNotFoundError):
            size = (await run_sync(path.lstat)).st_size
        result = stats.Privacy(
            path=str(path),
            bytes=size,
            collecting=self.collector.on,
            stored=_STORED,
            never_stored=_NEVER_STORED,
        )
        if params.width:
            result.text = stats_text.joined(stats_text.privacy(as_dict(result), params.width))
        return result

    async def clear(self, caller: Caller, params: stats.ClearParams) -> stats.Cleared:
        if not params.confirmed:
            raise ConfirmationNeeded(stats_text.CLEAR_WARNING, "To go ahead, pass --yes.")
        now = _now()
        count, left = await run_sync(store.clear, self.collector.file, now)
        return stats.Cleared(
            response_cycles=count,
            cleared_at=await run_sync(moment, now, caller.time_zone),
            left_behind=left,
            text=stats_text.joined(stats_text.cleared(count, left)),
        )

    async def rebuild(self, caller: Caller, pool: Pool, on_progress: OnProgress) -> stats.Rebuilt:
        if not self.collector.on:
            raise StatsOff("The collection of statistics is off.")
        await run_sync(store.forget_clearing, self.collector.file)
        await self._catch_up(caller, pool, on_progress)

        def count() -> int:
            with self.collector.file.open() as db:
                return store.count_cycles(db)

        return stats.Rebuilt(stored_cycles=await run_sync(count))

    async def ingest(self, params: stats.IngestParams) -> stats.Ingested:
        if await self.collector.is_on():
            await run_sync(self.known.note, {Place(params.cwd): params.steps[0].time})
            await run_sync(lambda: store.add(self.collector.file, live.batch_of(params)))
        return stats.Ingested(collecting=self.collector.on)


def _roots(sources: list[Source]) -> list[Path]:
    return [Path(source.path) for source in sources if source.exists]


def _now() -> int:
    return round(datetime.now(UTC).timestamp() * 1000)
