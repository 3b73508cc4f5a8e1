"""`miner_search` and `miner_read_hit`. They give a model history, so each checks for approval."""

import shlex
from collections.abc import Iterable
from datetime import datetime

from anyio.to_thread import run_sync

from minerd.api.tool_context import Declined, DeclinedForGood, ToolContext, tool, tool_result
from minerd.base.timeframe import day, zone
from minerd.catalog.listing import Listing
from minerd.catalog.projects.atlas import Project
from minerd.operations import access
from minerd.operations import sessions as reading
from minerd.operations.access import Reach
from minerd.operations.history import Covered
from minerd.sessions.handles import Handle, session_digest
from minerd.sessions.marking import Quoted, marked_as_history
from minerd.sessions.pages import PageJob, Part, Position, read_page
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import access_text, search_text
from minerd_protocol._wording.formats import plural
from minerd_protocol.access import ReadHitTool, SearchTool
from minerd_protocol.base import Progress
from minerd_protocol.errors import ConfirmationNeeded, NoSessions, SessionNotFound
from minerd_protocol.search import Hit, SearchParams, SearchResult
from minerd_protocol.selection import Selection
from minerd_protocol.tools import ToolResult

_EVERY_PROJECT = "*"
_HITS = 6
_PAGE_CHARACTERS, _CONTEXT = 6000, 5


@tool("miner_search")
async def miner_search(context: ToolContext, params: SearchTool) -> ToolResult:
    from minerd.operations import search  # A daemon that never searches loads none of it.

    if params.project == _EVERY_PROJECT:
        reach, note = await _every_approved(context)
    else:
        reach, note = Reach([await _approved_project(context, params.project or ".")]), ""

    def indexing(done: int, total: int) -> None:
        context.call.notify(Progress(phase="index", done=done, total=total))

    selection = _selection(context, all_projects=True)
    request = SearchParams(
        query=params.query, selection=selection, limit=_HITS, offset=(params.page - 1) * _HITS
    )
    history, call = context.services.history, context.call
    found = await search.search(
        history, call.caller, request, call.cataloguing, indexing, among=reach.sessions
    )
    hits = [*found.hits, *found.near][:_HITS]
    quotes = await run_sync(_quoted_hits, hits, len(found.hits), call.caller.time_zone)
    lines = [_tally(found, params.page), *filter(None, [note, search_text.BUILT * found.built])]
    if not quotes:
        return tool_result(lines, "Try fewer or other words, or go on without." * (not found.total))
    step = "For the exchange around a hit, pass its name to miner_read_hit."
    if request.offset + _HITS < found.total:
        step += f" For more hits, add words or pass page: {params.page + 1}."
    return tool_result([*lines, *marked_as_history(quotes)], step)


@tool("miner_read_hit")
async def miner_read_hit(context: ToolContext, params: ReadHitTool) -> ToolResult:
    handle = Handle.parse(params.hit)
    item = handle and await _within_reach(context, handle)
    if not (handle and item):  # One answer for all, so that it tells nothing of other projects.
        raise SessionNotFound(
            "That is no hit in a project that the user has approved.",
            "Call miner_search, and pass the name of a hit as it stands there.",
        )
    side, position = handle.side, handle.position
    job = PageJob(
        reading.file_of(context.services, item),
        "standard",
        _PAGE_CHARACTERS,
        around=position.line if side == "at" else None,
        context=_CONTEXT,
        start=position if side == "from" else None,
        end=position if side == "before" else None,
    )
    page = await context.services.history.pool(1).call(read_page, job)
    quotes = await run_sync(_quoted_parts, page.parts, context.call.caller.time_zone)
    ways = []
    if page.earlier:
        ways.append(f"{Handle(handle.session, 'before', page.earlier)} for what came before")
    if page.later:
        ways.append(f"{Handle(handle.session, 'from', page.later)} for what followed")
    step = f"If you need more, pass hit {', or '.join(ways)}." if ways else "That is all of it."
    return tool_result(marked_as_history(quotes), f"{step} The code may have changed since.")


def _selection(context: ToolContext, *, project: str = "", all_projects: bool = False) -> Selection:
    """One bridge may serve several sessions at once, so the one that asks is named here too."""
    asking = list(filter(None, [context.request.session_id]))
    projects = [project] if project else []
    return Selection(projects=projects, all_projects=all_projects, exclude_sessions=asking)


async def _cover(context: ToolContext, selection: Selection) -> Covered:
    call = context.call
    return await access.cover(context.services, call.caller, selection, call.cataloguing)


async def _approved_project(context: ToolContext, typed: str) -> Project:
    covered = await _cover(context, _selection(context, project=typed))
    project = await access.project_of(covered)
    if project and project in (await access.approved(context.services, covered)).projects:
        return project
    if project and covered.selection.projects != [project.path]:  # A subfolder may have none.
        covered = await _cover(context, _selection(context, project=project.path))
    sessions = await run_sync(Reach([project] if project else []).sessions, covered)
    if not (project and sessions):
        hint = "Go on without. If the user means another project, pass its folder as project."
        raise NoSessions("There is no earlier session of that project.", hint)
    _ask(context, project)
    await run_sync(context.services.approvals.add, project)
    return project


def _ask(context: ToolContext, project: Project) -> None:
    """The model's word never counts: this approval lasts, and history could have prompted it."""
    question, terms = access_text.question(project.path, str(context.call.caller.home))
    command = f"`{shlex.join(['miner', 'access', 'allow', project.path])}`"
    by_hand = f"they can run {command} in a terminal of their own. Do not run it for them."
    if not context.request.dialogs:
        raise ConfirmationNeeded(
            f"Only the user can answer this, and this host has no dialog: {question} {terms}",
            f"Tell the user that {by_hand}",
        )
    try:
        context.approve_for_good(f"history:{session_digest(project.path)}", question, terms)
    except Declined:
        raise DeclinedForGood(f"Nothing was read. If the user saw no dialog, {by_hand} ") from None


async def _every_approved(context: ToolContext) -> tuple[Reach, str]:
    """It asks for no approval, since one dialog should not open a user's whole history."""
    covered = await _cover(context, _selection(context, all_projects=True))
    reach = await access.approved(context.services, covered)
    hint = "To search one, pass its folder as project, and the user is asked."
    if not reach.projects:
        raise ConfirmationNeeded("The user has approved no project yet.", hint)
    left_out = len(await run_sync(reach.sessions, covered)) < len(covered.chosen.sessions)
    return reach, f"Projects that the user has not approved were left out. {hint}" * left_out


async def _within_reach(context: ToolContext, handle: Handle) -> Listing | None:
    covered = await _cover(context, _selection(context, all_projects=True))
    reach = await access.approved(context.services, covered)

    def find() -> Listing | None:
        sessions = reach.sessions(covered)
        return next((s for s in sessions if session_digest(s.source) == handle.session), None)

    return await run_sync(find)


def _tally(found: SearchResult, page: int) -> str:
    if not found.words:
        return "No hits: only letters and digits are searched, and the query has none."
    if not found.total:
        absent = f" Found nowhere: {', '.join(found.absent)}." * bool(found.absent)
        return f"No passage has all the words.{absent}"
    hits = f"{'Over ' * found.capped}{plural(found.total, 'hit')}"
    pages = f"page {page} of {-(-found.total // _HITS):,}"
    return f"{hits} in {plural(found.sessions, 'session')}, best first; {pages}."


def _quoted_hits(hits: Iterable[Hit], exact: int, time_zone: str) -> list[Quoted]:
    quotes = []
    for count, hit in enumerate(hits):
        handle = Handle(session_digest(hit.source), "at", Position(hit.line))
        facts = [f"hit {handle}", _day(hit.timestamp, time_zone), hit.project_name[:40]]
        facts += [search_text.speaker(as_dict(hit)), "has only some words" * (count >= exact)]
        quotes.append(Quoted(", ".join(filter(None, facts)), hit.text))
    return quotes


def _quoted_parts(parts: Iterable[Part], time_zone: str) -> list[Quoted]:
    quotes, last_day = [], ""
    for part in parts:
        shown = reading.passage_of(part)
        today = _day(shown.timestamp, time_zone)
        marks = {
            shown.speaker: True,
            today: today != last_day,
            "thinking": shown.kind == "thinking",
            "failed": shown.failed,
            "on an abandoned branch": shown.abandoned,
            "continued": shown.continued,
            "the hit": shown.marked,
        }
        quotes.append(Quoted(", ".join(mark for mark in marks if mark and marks[mark]), shown.text))
        last_day = today
    return quotes


def _day(moment: datetime | None, time_zone: str) -> str:
    return day(round(moment.timestamp() * 1000), zone(time_zone)) if moment else ""
