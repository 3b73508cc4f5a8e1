"""Lists sessions, and reads a page of one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.projects.atlas import Atlas
from minerd.catalog.selection import places_of
from minerd.operations.services import Services
from minerd.sessions.directory import Directory, Typed, last_prompt, newest_first, readings
from minerd.sessions.first_prompts import FirstPrompt, Wanted, first_prompts
from minerd.sessions.pages import PageJob, Part, Position, read_page
from minerd.sessions.resuming import resume_command
from minerd.sessions.session_file import SessionFile, listing_of
from minerd_protocol.errors import AmbiguousSession, InvalidParams, SessionNotFound
from minerd_protocol.selection import PreviewParams
from minerd_protocol.session import (
    ListedSession,
    SessionFacts,
    SessionList,
    SessionListParams,
    SessionPage,
    SessionPassage,
    SessionReadParams,
)

_SESSIONS_IN_A_JOB = 25
_CANDIDATES_SHOWN = 10
_BY_PARENT = "A subagent's work goes on in the session that started it."
_LAST_TIME = 253_402_214_400_000  # `datetime` ends with the year 9999.


async def list_sessions(
    services: Services, caller: Caller, params: SessionListParams, on_progress: OnProgress
) -> SessionList:
    selection = params.selection.model_copy(update={"include_ongoing": True})
    request = PreviewParams(selection=selection, workers=params.workers)
    covered = await services.history.cover(caller, request, on_progress)
    chosen, end = covered.chosen.sessions, params.offset + params.limit
    listed = await run_sync(newest_first, (s for s in chosen if s.prompts or params.unattended))
    page = listed[params.offset : end]
    prompts = await _first_prompts(services, page, params.workers)

    def describe() -> list[ListedSession]:
        known = _Known(Directory(covered.listings), covered.atlas)
        return [
            ListedSession(**dict(known.facts(item)), first_prompt=prompt.text, line=prompt.line)
            for item, prompt in zip(page, prompts, strict=True)
        ]

    return SessionList(
        sessions=await run_sync(describe),
        total=len(listed),
        next_offset=end if end < len(listed) else None,
        unattended=len(chosen) - len(listed),
        coverage=covered.coverage,
    )


async def _first_prompts(
    services: Services, sessions: Sequence[Listing], workers: int | None
) -> list[FirstPrompt]:
    wanted = [Wanted(file_of(services, item), item.prompts > 0) for item in sessions]
    jobs = [
        wanted[at : at + _SESSIONS_IN_A_JOB] for at in range(0, len(wanted), _SESSIONS_IN_A_JOB)
    ]
    found: dict[Wanted, FirstPrompt] = {}

    async def keep(job: Sequence[Wanted], prompts: list[FirstPrompt]) -> None:
        found.update(zip(job, prompts, strict=True))

    await services.history.pool(workers).each(first_prompts, jobs, keep)
    return [found[each] for each in wanted]


async def read_session(
    services: Services, caller: Caller, params: SessionReadParams, on_progress: OnProgress
) -> SessionPage:
    if sum(each is not None for each in (params.around, params.start, params.end)) > 1:
        raise InvalidParams("A page has one place.", "Say where it starts, ends or lies around.")
    listings = await services.history.everything(caller, on_progress)
    directory = await run_sync(Directory, listings)
    item, line = await _find(services, directory, params.session, caller)
    around = params.around or (None if params.start or params.end else line)
    job = PageJob(
        file_of(services, item),
        params.detail,
        params.max_characters,
        around,
        params.context,
        Position.parse(params.start) if params.start else None,
        Position.parse(params.end) if params.end else None,
    )
    page = await services.history.pool(1).call(read_page, job)

    def describe() -> SessionPage:
        parent, subagents = directory.parent(item), directory.subagents(item)
        family = [item, *subagents, *filter(None, [parent])]
        known = _Known(directory, services.history.known.atlas(places_of(family)))
        # A subagent answers to its parent, so that is where a person goes on.
        resume = resume_command(parent or item, caller)
        if parent:
            resume.note = f"{_BY_PARENT} {resume.note}".strip()
        return SessionPage(
            session=known.facts(item),
            passages=list(map(passage_of, page.parts)),
            around=around,
            lines=page.lines,
            earlier=str(page.earlier) if page.earlier else None,
            later=str(page.later) if page.later else None,
            damaged_lines=page.damaged_lines,
            parent=known.facts(parent) if parent else None,
            subagents=list(map(known.facts, subagents)),
            resume=resume,
        )

    return await run_sync(describe)


def file_of(services: Services, item: Listing) -> SessionFile:
    return SessionFile(item.path, item.key, services.settings.current.max_session_line_bytes)


def passage_of(part: Part) -> SessionPassage:
    passage = part.passage
    return SessionPassage(
        line=passage.line,
        timestamp=_moment(passage.time),
        speaker=passage.speaker,
        kind=passage.kind,
        text=passage.text,
        failed=passage.outcome == "error",
        abandoned=passage.abandoned,
        continued=passage.continued,
        marked=part.marked,
    )


async def _find(
    services: Services, directory: Directory, reference: str, caller: Caller
) -> tuple[Listing, int | None]:
    def look() -> tuple[Typed, list[Listing] | None]:
        """None stands for a file that is in no source."""
        for typed in readings(reference):
            if found := directory.at_path(typed.name, caller):
                return typed, found
            if os.path.isfile(caller.path(typed.name)):
                return typed, None
            if found := directory.named(typed.name):
                return typed, newest_first(found)
        raise SessionNotFound(
            f"No session goes by {reference!r}. Its harness may have deleted it."
            if reference.strip()
            else "No session was named."
        )

    typed, found = await run_sync(look)
    if found is None:
        path = await run_sync(os.path.realpath, caller.path(typed.name))
        file = SessionFile(path, "", services.settings.current.max_session_line_bytes)
        found = [await services.history.pool(1).call(listing_of, file)]
    if len(found) > 1:
        raise _ambiguous(typed, found)
    if (item := found[0]).status not in ("session", "own"):
        why = f"{item.reason} is not supported" if item.status == "unsupported" else item.reason
        raise SessionNotFound(f"{item.source} cannot be shown: {why or 'it is not a session'}.")
    return item, typed.line


def _ambiguous(typed: Typed, found: Sequence[Listing]) -> AmbiguousSession:
    sources = [item.source for item in found[:_CANDIDATES_SHOWN]]
    line = f":{typed.line}" if typed.line else ""
    listed = "".join(f"\n  {source}{line}" for source in sources)
    more = f"\n  and {len(found) - len(sources):,} more" if len(found) > len(sources) else ""
    return AmbiguousSession(
        f"{len(found):,} sessions go by {typed.name!r}. The latest is first:{listed}{more}",
        "Name one by its path.",
        sources=sources,
    )


@dataclass
class _Known:
    directory: Directory
    atlas: Atlas

    def facts(self, item: Listing) -> SessionFacts:
        project = self.atlas.locations[item.place].project
        return SessionFacts(
            reference=self.directory.reference(item),
            session_id=item.session_id,
            source=item.source,
            harness=item.harness,
            project=project.path,
            project_name=project.name,
            folder=item.project,
            started_at=_moment(item.header_time),
            last_prompt_at=_moment(last_prompt(item)),
            prompts=item.prompts,
            bytes=item.length,
        )


def _moment(time: int) -> datetime | None:
    return datetime.fromtimestamp(time / 1000, UTC) if 0 < time < _LAST_TIME else None
