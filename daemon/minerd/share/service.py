"""The daemon's shared sessions."""

from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.catalog.catalog import Catalog
from minerd.catalog.index import OnProgress
from minerd.catalog.sources import Sources
from minerd.processes.pool import Pool
from minerd.share import conversation, imports, links, loading, views
from minerd.share.access import Access
from minerd.share.cache import Cache, Manifest
from minerd.share.loaded import CachedSession, contents_of
from minerd.share.summary import Summariser, room_in
from minerd.share.writer import find_writer
from minerd_protocol._places import Places
from minerd_protocol.share import (
    HumanSummary,
    Imported,
    LoadParams,
    Missing,
    Overview,
    Part,
    PartParams,
    Shared,
)


class Shares:
    def __init__(
        self,
        places: Places,
        settings: SettingsFile,
        slots: anyio.CapacityLimiter,
        catalog: Catalog,
        sources: Sources,
    ) -> None:
        self._places = places
        self._settings = settings
        self._slots = slots
        self._catalog = catalog
        self._sources = sources
        self._cache = Cache(Path(places.cache, "shares"))
        self._worker = Pool(slots, 1)
        self._importing = anyio.Lock()

    async def load(self, params: LoadParams, caller: Caller) -> Shared:
        self._settings.check()
        access = Access.of(caller, self._settings.current)
        source = await run_sync(
            partial(links.resolve, params.source, caller, allow_file=params.allow_file)
        )
        job = loading.LoadJob(source, access, self._cache)
        known = None
        if job.url and not params.no_cache:
            known = await run_sync(self._cache.latest, job.url)
        await run_sync(self._cache.prune)
        if known and known.source_bytes <= access.max_bytes:
            return _shared(known, cached=True)
        return _shared(await self._worker.call(loading.load, job), cached=False)

    async def read(self, params: PartParams) -> Part:
        text, next_offset, total = await run_sync(
            self._cache.read, params.share_id, params.part, params.offset, params.limit
        )
        return Part(text=text, next_offset=next_offset, total_bytes=total)

    async def overview(self, share_id: str) -> Overview:
        return await self._worker.call(conversation.overview_of, await self._stored(share_id))

    async def page(self, share_id: str, view: views.PageKind, number: int) -> tuple[str, int]:
        job = views.PageJob(self._cache, share_id, await self._stored(share_id), view, number)
        return await self._worker.call(views.page_of, job)

    async def plan_summary(
        self, share_id: str, caller: Caller, analyst: str | None = None, model: str | None = None
    ) -> Summariser | HumanSummary:
        """Sends nothing. Where no model can or need write, it gives the counted part at once."""
        self._settings.check()
        stored, settings = await self._stored(share_id), self._settings.current
        state = Path(self._places.state)
        llm = await find_writer(analyst, model, caller, self._settings, state)
        if isinstance(llm, Missing):
            return HumanSummary(**dict(await self.overview(share_id)), missing=llm)
        job = stored, room_in(llm)
        overview, snippets = await self._worker.call(conversation.dialogue_of, job)
        if not overview.counts.prompts:
            missing = Missing(message="The session holds no prompt by a human.")
            return HumanSummary(**dict(overview), missing=missing)
        return Summariser(llm, overview, snippets, settings)

    async def add(self, share_id: str, caller: Caller, on_progress: OnProgress) -> Imported:
        stored, settings = await self._stored(share_id), self._settings.current
        gist_id = (await run_sync(self._cache.open, share_id)).gist_id
        target = Path(self._places.imports, f"{gist_id or 'file'}_{share_id}.jsonl")
        contents = await self._worker.call(contents_of, stored)
        async with self._importing:
            sources = await run_sync(self._sources.of, caller)
            roots = [Path(source.path) for source in sources if source.exists]
            pool = Pool(self._slots, min(settings.workers, settings.max_workers))
            known = await self._catalog.listings(roots, pool, on_progress, fingerprints=True)
            return await run_sync(imports.add, stored, contents, target, known)

    async def _stored(self, share_id: str) -> CachedSession:
        path = await run_sync(self._cache.session_file, share_id)
        return CachedSession(path, self._settings.current.max_session_line_bytes)


def _shared(manifest: Manifest, *, cached: bool) -> Shared:
    return Shared(
        share_id=manifest.share_id,
        gist_id=manifest.gist_id,
        cached=cached,
        bytes=manifest.parts["document"][2],
        **manifest.facts,
    )
