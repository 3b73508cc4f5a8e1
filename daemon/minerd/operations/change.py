"""Proposes, makes and undoes changes to instruction files and skills."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Literal

import anyio
from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.changes import files
from minerd.changes.journal import Journal
from minerd.changes.proposals import Proposal, Wishes, open_findings, proposals
from minerd.changes.record import Record
from minerd.changes.undo import undoing
from minerd.operations import result_jobs, results
from minerd.operations.result_jobs import RunHandle
from minerd.operations.services import Services
from minerd.runs.recovery import lock_folder
from minerd.runs.run import Run
from minerd_protocol.change import ApplyParams, Change, ChangeOptions, ProposedChange, UndoParams
from minerd_protocol.errors import MinerError, StaleChange
from minerd_protocol.followup import MarkParams


async def propose(
    services: Services, run: Run, caller: Caller, options: ChangeOptions, findings: Sequence[str]
) -> list[ProposedChange]:
    async with _journal(services, caller) as journal:
        job = partial(_described, journal, _wishes(options, caller), findings)
        return await results.with_completed(services, run, caller, job)


async def apply(services: Services, run: Run, caller: Caller, request: ApplyParams) -> Change:
    async with _journal(services, caller) as journal:
        job = partial(_proposals, journal, _wishes(request, caller), [request.finding])
        (proposal,) = await results.with_completed(services, run, caller, job)
        if proposal.refusal:
            raise proposal.refusal
        record = proposal.record
        if record.id != request.change_id:
            record = await run_sync(_made_before, journal, record, request.change_id)
        elif record.edits:
            record.applied_at = datetime.now(UTC)
            record.new_folders = await run_sync(files.missing_folders, record.edits)
            await _make(services, caller, journal, record)
        elif record.path and not proposal.finding.rule:  # The words have been put there since.
            record.notes += await _mark(services, caller, record, "applied")
        return await run_sync(record.described)


async def undo(services: Services, caller: Caller, request: UndoParams) -> Change:
    async with _journal(services, caller) as journal:
        made, key = await run_sync(journal.all), request.request_key
        # A client that lost the answer asks again, and `last` is another change by then.
        repeated = next((each for each in made if key and each.undo_key == key), None)
        record = repeated or await run_sync(journal.find, request.change)
        if record.is_applied:
            record.undone_by, record.undo_key = await run_sync(undoing, record, made), key
            await _make(services, caller, journal, record)
        elif not repeated:
            record.notes.append("It was undone before.")
        return await run_sync(record.described)


async def listed(services: Services, caller: Caller) -> list[Change]:
    async with _journal(services, caller) as journal:
        return await run_sync(lambda: [record.described() for record in journal.all()])


async def finish_after_crash(services: Services, itself: Caller) -> None:
    """For a daemon's start. A failure here is met again by the next request."""
    try:
        if await run_sync(Journal(services.state_folder).unfinished):
            async with _journal(services, itself):
                pass
    except (MinerError, OSError) as error:
        log.warning("change.unfinished", **error_fields(as_error(error)))


@asynccontextmanager
async def _journal(services: Services, caller: Caller) -> AsyncIterator[Journal]:
    """One change is made at a time, and only once the one before it is whole."""
    journal = Journal(services.state_folder)
    await run_sync(disk.make_folders, journal.folder)
    async with lock_folder(journal.folder):
        if record := await run_sync(journal.unfinished):
            try:
                await _finish(services, caller, journal, record)
            except (MinerError, OSError) as error:
                log.warning("change.abandoned", change=record.id, **error_fields(as_error(error)))
        yield journal


async def _make(services: Services, caller: Caller, journal: Journal, record: Record) -> None:
    with anyio.CancelScope(shield=True):  # A client that leaves must not leave half a change.
        await run_sync(journal.begin, record)
        await _finish(services, caller, journal, record)


async def _finish(services: Services, caller: Caller, journal: Journal, record: Record) -> None:
    await run_sync(journal.write_files, record)
    if record.is_applied:
        record.notes += await _mark(services, caller, record, "applied")
    elif await run_sync(_is_last_of_its_finding, journal, record):
        record.notes += await _mark(services, caller, record, "open")
    await run_sync(journal.finish, record)
    log.info("change.applied" if record.is_applied else "change.undone", change=record.id)


def _made_before(journal: Journal, now: Record, change_id: str) -> Record:
    """A client that lost the answer may ask again. Any other id is out of date."""
    same = (each for each in journal.all() if each.id == change_id and each.is_applied)
    if not now.edits and (made := next(same, None)):
        return made
    paths = " or ".join(str(edit.path) for edit in now.edits) or now.path or "A file"
    message = f"{paths} has changed since the diff was shown, so nothing was written."
    raise StaleChange(message, "Try again, to see the diff as it is now.")


def _is_last_of_its_finding(journal: Journal, record: Record) -> bool:
    """A mark that the user made by hand is theirs."""
    finding = record.run_id, record.finding_id
    own = [each for each in journal.all() if (each.run_id, each.finding_id) == finding]
    is_last = not any(each.is_applied for each in own if each.id != record.id)
    return is_last and any(each.marked for each in own)


async def _mark(
    services: Services, caller: Caller, record: Record, status: Literal["applied", "open"]
) -> list[str]:
    """Returns warnings: a change outlives its run."""
    try:
        is_there = await run_sync(os.path.isdir, record.run_path)
        run = await services.find(record.run_path if is_there else record.run_id, caller)
        request = MarkParams(run=run.id, finding=record.finding_id, status=status)
        job = partial(result_jobs.mark, request)
        return (await results.with_completed(services, run, caller, job)).warnings
    except (MinerError, OSError) as error:
        return [f"The finding was not marked {status}. {as_error(error).message}"]


def _wishes(options: ChangeOptions, caller: Caller) -> Wishes:
    return Wishes(options.form, caller.path(options.to) if options.to else None, options.text)


def _proposals(
    journal: Journal, wishes: Wishes, references: Sequence[str], handle: RunHandle
) -> list[Proposal]:
    run = handle.completed()
    named = {each.id: each for each in (handle.finding(it, run) for it in references)}
    return proposals(run, list(named.values()) or open_findings(run), wishes, journal.all())


def _described(
    journal: Journal, wishes: Wishes, references: Sequence[str], handle: RunHandle
) -> list[ProposedChange]:
    return [each.described() for each in _proposals(journal, wishes, references, handle)]
