"""Answers the `archive.*` methods."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.archive import expiry, forgetting
from minerd.archive.contents import all_copies
from minerd.archive.kept_sources import KeptSources
from minerd.archive.offer import Offers
from minerd.archive.stored import ArchiveFolder
from minerd.archive.syncing import Due, Syncer
from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.base.settings import SettingsFile
from minerd.catalog.archived import moves
from minerd.catalog.catalog import Catalog
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.projects.known import KnownProjects
from minerd.catalog.selection import doubted, totals
from minerd.catalog.sources import Sources
from minerd.processes.pool import Pool
from minerd_protocol import archive as wire
from minerd_protocol._dicts import as_dict
from minerd_protocol._places import Places
from minerd_protocol._wording import archive_text
from minerd_protocol.errors import (
    ArchiveOff,
    ConfirmationNeeded,
    MinerError,
    NoSessions,
    StaleCoverage,
)
from minerd_protocol.source import Problem

# Whoever has a harness keep sessions for longer than this has seen to the matter.
_OFFERED_UP_TO_DAYS = 365


class Archive:
    def __init__(
        self,
        places: Places,
        settings: SettingsFile,
        slots: anyio.CapacityLimiter,
        catalog: Catalog,
        known: KnownProjects,
        sources: Sources,
    ) -> None:
        self.folder, self.settings = ArchiveFolder(places), settings
        self._slots, self._catalog, self._known = slots, catalog, known
        self._sources = KeptSources(self.folder, sources, places.imports)
        self._syncer, self._offers = Syncer(self.folder), Offers(Path(places.state))
        self._changing = anyio.Lock()
        # These three are the keeper's.
        self.stirred, self.unasked = anyio.Event(), anyio.CancelScope()
        self.failure: MinerError | None = None
        catalog.on_change.append(lambda: self.stirred.set())

    async def turn_on(
        self, caller: Caller, params: wire.ArchiveOnParams, reading: OnProgress, copying: OnProgress
    ) -> wire.ArchiveSynced:
        if not (params.confirmed or await run_sync(self.folder.is_on)):
            raise ConfirmationNeeded(archive_text.CONSENT, "To turn it on, pass --yes.")
        async with self._alone():
            await run_sync(self._sources.add, caller)
            await run_sync(partial(self._offers.note, asking=True))
        self.stirred.set()
        return await self.sync(
            caller, wire.ArchiveSyncParams(workers=params.workers), reading, copying
        )

    async def turn_off(self, caller: Caller, reading: OnProgress) -> wire.ArchiveStatus:
        async with self._alone():
            await run_sync(self.folder.turn_off)
            await run_sync(self.folder.sweep)
            await run_sync(partial(self._offers.note, asking=True))
            self._syncer.problems, self.failure = {}, None
        return await self.status(caller, reading)

    async def sync(
        self,
        caller: Caller,
        params: wire.ArchiveSyncParams,
        reading: OnProgress,
        copying: OnProgress,
    ) -> wire.ArchiveSynced:
        async with self._alone():
            if not await run_sync(self.folder.is_on):
                raise ArchiveOff("The archive is off.")
            await run_sync(self._sources.add, caller)
            if params.include_forgotten:
                await run_sync(self.folder.set_forgotten, set())
            copied, _ = await self._sync(self._pool(params.workers), reading, copying, 0)
            self.failure = None
        return wire.ArchiveSynced(**dict(await self.status(caller, reading)), copied=copied)

    async def sync_settled(self) -> float | None:
        """Returns the seconds until the next session will have settled, if one has not."""
        await run_sync(self.settings.refresh)
        pause = self.settings.current.archive_settle_seconds
        async with self._changing:
            return (await self._sync(self._pool(None), _unheard, _unheard, pause))[1].settles_in

    async def _sync(
        self, pool: Pool, reading: OnProgress, copying: OnProgress, settle_seconds: float
    ) -> tuple[int, Due]:
        """With no time to settle, it was asked for, and also checks every copy."""
        roots = await run_sync(self._sources.roots)
        listings = await self._catalog.listings(roots, pool, reading)
        # A problem stands until that session is tried again, or is no longer there to try.
        for path in self._syncer.problems.keys() - await run_sync(_on_disk, listings):
            del self._syncer.problems[path]
        find = partial(self._syncer.due, settle_seconds=settle_seconds, checking=not settle_seconds)
        due = await run_sync(find, listings, roots)
        limit = self.settings.current.max_session_line_bytes
        copied = await self._syncer.copy(due, pool, limit, copying)
        for target in due.targets:
            if target.listing.archived and target.listing.path in self._syncer.problems:
                self._catalog.distrust(target.listing.path)
        await self._syncer.drop_moved(await self._catalog.archived(pool, reading), listings, pool)
        if copied or self._syncer.problems:
            log.info("archive.synced", copied=copied, failed=len(self._syncer.problems))
        return copied, due

    async def status(self, caller: Caller, reading: OnProgress) -> wire.ArchiveStatus:
        on, pool = await run_sync(self.folder.is_on), self._pool(None)
        kept, own = await run_sync(self._sources.roots), await run_sync(self._sources.of, caller)
        is_used = on or await anyio.Path(self.folder.copies).exists()
        roots = list(dict.fromkeys([*kept, *own]))
        listings = await self._catalog.listings(roots, pool, reading) if is_used else []
        archived = await self._catalog.archived(pool, reading)
        expiries = await self._expiries(caller, reading)

        def add_up() -> wire.ArchiveStatus:
            due, copies = self._syncer.due(listings, kept), all_copies(self.folder)
            moved = moves(archived, (item for item in listings if not item.archived))
            held = [copy.session for copy in copies if not copy.is_earlier]
            paths = {item.path for item in held}
            twice = {old for old, new in moved.items() if new.path in paths}
            span = totals([item for item in held if item.path not in twice], caller.time_zone)
            damaged = {item.path: item.reason for item in archived if not item.harness}
            problems, failure = sorted((self._syncer.problems | damaged).items()), self.failure
            return wire.ArchiveStatus(
                on=on,
                path=str(self.folder.path),
                sessions=span.sessions,
                only_archived=len(archived) - len(moved),
                bytes=sum(copy.size for copy in copies),
                original_bytes=span.bytes,
                first_date=span.first_date,
                last_date=span.last_date,
                earlier_versions=len(copies) - len(held),
                waiting=len(due.targets),
                forgotten=due.forgotten,
                in_databases=due.in_databases,
                sources=list(map(str, kept)),
                other_sources=[str(root) for root in own if on and root not in kept],
                expiries=expiries,
                problems=[Problem(path=path, reason=reason) for path, reason in problems],
                failure=f"{failure.message} {failure.hint}".strip() if failure else None,
            )

        return await run_sync(add_up)

    async def forget(
        self, caller: Caller, params: wire.ArchiveForgetParams, reading: OnProgress
    ) -> tuple[wire.ArchiveForgotten, list[str]]:
        """Also returns the sessions of which nothing is left."""
        forgetting.check(params)
        async with self._alone():
            pool, kept = self._pool(None), await run_sync(self._sources.roots)
            roots = list(dict.fromkeys([*kept, *await run_sync(self._sources.of, caller)]))
            listings = await self._catalog.listings(roots, pool, reading)
            waiting = [
                t.listing for t in (await run_sync(self._syncer.due, listings, kept)).targets
            ]
            chosen = await run_sync(
                forgetting.choose, params, caller, self.folder, self._known, listings, waiting
            )
            result = await run_sync(_forgotten, chosen, caller.time_zone)
            if params.dry_run:
                return result, []
            if not chosen.sessions:
                raise NoSessions(
                    "Nothing in the archive matches.", "`miner archive status` has its span."
                )
            if not params.confirmed:
                message = "\n".join(archive_text.to_forget(as_dict(result)))
                raise ConfirmationNeeded(message, "To go ahead, pass --yes.")
            if params.plan_id not in (None, chosen.id):
                message = "The archive has changed since it was shown what would be forgotten."
                raise StaleCoverage(message, "Nothing was removed. Ask again.")
            await run_sync(forgetting.remove, chosen, self.folder)
            for item in chosen.sessions:
                self._syncer.problems.pop(item.path, None)
            await self._catalog.archived(pool, reading)  # Its rows for them go.
        log.info("archive.forgotten", sessions=result.sessions)
        return result.model_copy(update={"removed": True}), await run_sync(forgetting.lost, chosen)

    async def offer(
        self, caller: Caller, params: wire.ArchiveOfferParams, reading: OnProgress
    ) -> wire.ArchiveOffer:
        is_due = partial(self._offers.is_due, asking=params.asking)
        if await run_sync(lambda: self.folder.is_on() or not is_due()):
            return wire.ArchiveOffer(expiries=[])
        if expiries := await self._expiries(caller, reading, _OFFERED_UP_TO_DAYS):
            await run_sync(partial(self._offers.note, asking=params.asking))
        return wire.ArchiveOffer(expiries=expiries)

    async def _expiries(
        self, caller: Caller, reading: OnProgress, up_to_days: float = float("inf")
    ) -> list[wire.Expiry]:
        found = await run_sync(expiry.retentions, caller)
        if not (rules := {name: rule for name, rule in found.items() if rule.days <= up_to_days}):
            return []
        roots = [rule.folder for rule in rules.values()]
        listings = await self._catalog.listings(roots, self._pool(None), reading)
        return await run_sync(expiry.expiries, rules, listings, caller.time_zone)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """A sync that nobody asked for gives way. What it has copied stays."""
        self.unasked.cancel()
        async with self._changing:
            yield

    def _pool(self, workers: int | None) -> Pool:
        settings = self.settings.current
        return Pool(self._slots, min(workers or settings.workers, settings.max_workers))


def _forgotten(chosen: forgetting.Chosen, time_zone: str) -> wire.ArchiveForgotten:
    span = totals(chosen.sessions, time_zone)
    return wire.ArchiveForgotten(
        plan_id=chosen.id,
        sessions=span.sessions,
        only_archived=chosen.only_archived,
        earlier_versions=sum(copy.is_earlier for copy in chosen.copies),
        on_disk=chosen.on_disk,
        bytes=sum(copy.size for copy in chosen.copies),
        first_date=span.first_date,
        last_date=span.last_date,
        straddling=chosen.straddling,
        may_belong=doubted(chosen.may_belong),
    )


def _on_disk(listings: list[Listing]) -> set[str]:
    return {item.source for item in listings if not item.archived}


def _unheard(done: int, total: int) -> None:
    pass
