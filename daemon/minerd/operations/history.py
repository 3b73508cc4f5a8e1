"""Answers questions about a caller's history from the catalog."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.base.timeframe import resolve
from minerd.catalog import selection as selecting
from minerd.catalog.catalog import Catalog
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.selection import SelectedSessions
from minerd.catalog.sources import Sources
from minerd.harnesses.places import DEFAULT_ORIGINS, own_session
from minerd.processes.pool import Pool
from minerd.runs.agents import Agents
from minerd_protocol.selection import Coverage, PreviewParams, Selection, Timeframe
from minerd_protocol.source import ProjectList, Source, SourceDetail, SourceList


@dataclass
class Covered:
    selection: Selection
    coverage: Coverage
    chosen: SelectedSessions


@dataclass
class History:
    catalog: Catalog
    sources: Sources
    agents: Agents
    settings: SettingsFile
    slots: anyio.CapacityLimiter

    def pool(self, workers: int | None) -> Pool:
        settings = self.settings.current
        return Pool(self.slots, min(workers or settings.workers, settings.max_workers))

    async def cover(
        self,
        caller: Caller,
        request: PreviewParams,
        on_progress: OnProgress,
        *,
        timeframe: Timeframe | None = None,
        fingerprints: bool = False,
    ) -> Covered:
        selection = selecting.absolute(request.selection, caller)
        frame = timeframe or await run_sync(
            resolve, selection.since, selection.until, caller.time_zone, datetime.now(UTC)
        )
        pool = self.pool(request.workers)
        sources = await run_sync(self.sources.of, caller)
        listings = await self._listings(sources, pool, on_progress, fingerprints)
        live = [own_session(caller.environment)]
        for agent_id, session in self.agents.live_sessions().items():
            if agent_id == caller.agent_id or not selection.include_ongoing:
                live.append(session)

        def add_up() -> Covered:
            chosen = selecting.choose(listings, selection, frame, live)
            coverage = Coverage(
                **dict(selecting.totals(chosen.sessions, frame.time_zone, chosen.window)),
                projects=selection.projects,
                harnesses=selecting.by_harness(chosen.sessions, frame.time_zone, chosen.window),
                only_harnesses=selection.harnesses,
                timeframe=frame,
                workers=pool.size,
                concurrency=request.concurrency or self.settings.current.concurrency,
                unsupported=selecting.totals(chosen.unsupported, frame.time_zone, chosen.window),
                damaged=chosen.damaged,
                excluded=chosen.excluded,
                unmatched=selecting.unmatched(listings, selection),
                catalogued=sum(1 for item in listings if item.harness),
                sources=sources,
            )
            return Covered(selection, coverage, chosen)

        return await run_sync(add_up)

    async def projects(
        self, caller: Caller, workers: int | None, on_progress: OnProgress
    ) -> ProjectList:
        sources = await run_sync(self.sources.of, caller)
        listings = await self._listings(sources, self.pool(workers), on_progress)
        projects = await run_sync(selecting.projects, listings, caller)
        return ProjectList(projects=projects, sources=sources)

    async def source_details(
        self, caller: Caller, workers: int | None, on_progress: OnProgress
    ) -> SourceList:
        details = []
        for source in await run_sync(self.sources.of, caller):
            listings = await self._listings([source], self.pool(workers), on_progress)
            details.append(await run_sync(_detail, source, listings))
        return SourceList(sources=details)

    async def _listings(
        self, sources: list[Source], pool: Pool, on_progress: OnProgress, fingerprints: bool = False
    ) -> list[Listing]:
        roots = [Path(source.path) for source in sources if source.exists]
        return await self.catalog.listings(roots, pool, on_progress, fingerprints=fingerprints)


def _detail(source: Source, listings: list[Listing]) -> SourceDetail:
    sessions = [item for item in listings if item.status == "session"]
    return SourceDetail(
        **dict(source),
        sessions=len(sessions),
        bytes=sum(item.length for item in sessions),
        sessions_by_harness=selecting.counts(sessions),
        optional=source.origin in DEFAULT_ORIGINS,
        other_files=sum(1 for item in listings if item.status == "other"),
        problems=selecting.problems(listings),
    )
