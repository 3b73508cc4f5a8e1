"""Answers questions about a caller's history from the catalog."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.base.timeframe import resolve
from minerd.catalog import selection as selecting
from minerd.catalog.catalog import Catalog
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.projects.atlas import Atlas, path_typed
from minerd.catalog.projects.decisions import Change
from minerd.catalog.projects.known import KnownProjects
from minerd.catalog.selection import SelectedSessions
from minerd.catalog.sources import Sources
from minerd.harnesses import unread
from minerd.harnesses.places import DEFAULT_ORIGINS, own_session
from minerd.harnesses.session import under
from minerd.processes.pool import Pool
from minerd.runs.agents import Agents
from minerd_protocol.errors import MinerError
from minerd_protocol.selection import Coverage, PreviewParams, Selection, Timeframe
from minerd_protocol.source import ProjectChange, ProjectList, Source, SourceDetail, SourceList

if TYPE_CHECKING:
    from minerd.search.matches import Scope


@dataclass
class Covered:
    selection: Selection
    coverage: Coverage
    chosen: SelectedSessions
    atlas: Atlas
    listings: list[Listing]  # All that the caller's sources hold, selected or not.


@dataclass
class History:
    catalog: Catalog
    known: KnownProjects
    sources: Sources
    agents: Agents
    settings: SettingsFile
    slots: anyio.CapacityLimiter

    def pool(self, workers: int | None) -> Pool:
        settings = self.settings.current
        return Pool(self.slots, min(workers or settings.workers, settings.max_workers))

    async def resume_watching(self, caller: Caller) -> None:
        with suppress(MinerError, OSError):  # The first query reports it.
            sources = await run_sync(self.sources.of, caller)
            await self.catalog.resume_watching([Path(s.path) for s in sources if s.exists])

    async def cover(
        self,
        caller: Caller,
        request: PreviewParams,
        on_progress: OnProgress,
        *,
        timeframe: Timeframe | None = None,
        fingerprints: bool = False,
    ) -> Covered:
        cover = partial(self._cover, caller, request, timeframe, fingerprints)
        if (query := request.selection.matching) is None:
            return await cover(on_progress)
        # A daemon that never searches loads none of this.
        from minerd.search.levelling import with_index
        from minerd.search.narrowing import narrow

        def narrowed(whole: Covered, scope: "Scope", built: bool) -> Covered:
            chosen, coverage = narrow(whole.chosen, whole.coverage, scope, query, built=built)
            return replace(whole, chosen=chosen, coverage=coverage)

        return await with_index(self.catalog, caller, cover, narrowed, on_progress, on_progress)

    async def _cover(
        self,
        caller: Caller,
        request: PreviewParams,
        timeframe: Timeframe | None,
        fingerprints: bool,
        on_progress: OnProgress,
    ) -> Covered:
        asked = selecting.absolute(request.selection, caller)
        frame = timeframe or await run_sync(
            resolve, asked.since, asked.until, caller.time_zone, datetime.now(UTC)
        )
        pool = self.pool(request.workers)
        sources = await run_sync(self.sources.of, caller)
        listings = await self._listings(sources, pool, on_progress, fingerprints)
        live = [own_session(caller.environment)]
        for agent_id, session in self.agents.live_sessions().items():
            if agent_id == caller.agent_id or not asked.include_ongoing:
                live.append(session)

        def add_up() -> Covered:
            typed = [*asked.projects, *asked.exclude_projects]
            atlas = self.known.atlas(selecting.places_of(listings), typed)
            selection = selecting.with_names_resolved(request.selection, asked, atlas)
            chosen = selecting.choose(listings, selection, frame, live, atlas)
            harnesses = selecting.by_harness(chosen.sessions, frame.time_zone, chosen.window)
            coverage = Coverage(
                **dict(selecting.added_up(harnesses)),
                projects=selection.projects,
                harnesses=harnesses,
                only_harnesses=selection.harnesses,
                timeframe=frame,
                workers=pool.size,
                concurrency=request.concurrency or self.settings.current.concurrency,
                unsupported=selecting.totals(chosen.unsupported, frame.time_zone, chosen.window),
                damaged=chosen.damaged,
                excluded=chosen.excluded,
                unmatched=chosen.unmatched,
                may_belong=selecting.doubted(chosen.may_belong),
                excluded_in_doubt=selecting.doubted(chosen.excluded_in_doubt),
                catalogued=sum(1 for item in listings if item.harness),
                sources=sources,
                not_read=selecting.foreign(listings),
            )
            return Covered(selection, coverage, chosen, atlas, listings)

        return await run_sync(add_up)

    async def everything(self, caller: Caller, on_progress: OnProgress) -> list[Listing]:
        sources = await run_sync(self.sources.of, caller)
        return await self._listings(sources, self.pool(None), on_progress)

    async def projects(
        self, caller: Caller, workers: int | None, on_progress: OnProgress
    ) -> ProjectList:
        sources = await run_sync(self.sources.of, caller)
        listings = await self._listings(sources, self.pool(workers), on_progress)
        atlas = await run_sync(lambda: self.known.atlas(selecting.places_of(listings)))
        projects = await run_sync(selecting.projects, listings, atlas, caller.time_zone)
        return ProjectList(projects=projects, sources=sources)

    async def decide(
        self, caller: Caller, typed: list[str], change: Change, on_progress: OnProgress
    ) -> ProjectChange:
        """Makes the change, which is about the typed folders or names."""
        sources = await run_sync(self.sources.of, caller)
        listings = await self._listings(sources, self.pool(None), on_progress)

        def make() -> ProjectChange:
            paths = [caller.project(each) for each in typed]
            before = self.known.atlas(selecting.places_of(listings), paths)
            paths = [path_typed(before, *each) for each in zip(typed, paths, strict=True)]
            self.known.decide(lambda decisions: change(decisions, before, *paths))
            after = self.known.atlas(typed=paths)
            about = (after.around(after.forest.real(path)) for path in paths)
            shown = {project.path for project in about if project}
            projects = selecting.projects(listings, after, caller.time_zone)
            return ProjectChange(projects=[each for each in projects if each.path in shown])

        return await run_sync(make)

    async def source_details(
        self, caller: Caller, workers: int | None, on_progress: OnProgress
    ) -> SourceList:
        details = []
        for source in await run_sync(self.sources.of, caller):
            listings = await self._listings([source], self.pool(workers), on_progress)
            details.append(await run_sync(_detail, source, listings))
        for detail in details:
            detail.watch_failure = self.catalog.watch_failure(Path(detail.path))
        elsewhere = await run_sync(lambda: [*unread.folders_found(caller.environment, caller.cwd)])
        return SourceList(sources=details, not_read={str(path): title for title, path in elsewhere})

    async def _listings(
        self, sources: list[Source], pool: Pool, on_progress: OnProgress, fingerprints: bool = False
    ) -> list[Listing]:
        roots = [Path(source.path) for source in sources if source.exists]
        return await self.catalog.listings(roots, pool, on_progress, fingerprints=fingerprints)


def _detail(source: Source, listings: list[Listing]) -> SourceDetail:
    # The archive adds sessions whose source is gone to every answer.
    is_below = under(source.path)
    listings = [item for item in listings if not item.archived or is_below(item.path)]
    sessions = [item for item in listings if item.status == "session"]
    return SourceDetail(
        **dict(source),
        sessions=len(sessions),
        bytes=sum(item.length for item in sessions),
        sessions_by_harness=selecting.counts(sessions),
        archived=sum(item.archived for item in sessions),
        optional=source.origin in DEFAULT_ORIGINS,
        other_files=sum(1 for item in listings if item.status in selecting.PASSED_OVER),
        empty_files=[item.path for item in listings if item.status == "empty"],
        not_read=selecting.foreign(listings),
        problems=selecting.problems(listings),
    )
