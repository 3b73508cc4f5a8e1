"""Searches a caller's history."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.projects.atlas import Atlas
from minerd.operations.history import Covered, History
from minerd.search.excerpt import excerpt
from minerd.search.finding import find
from minerd.search.levelling import with_index
from minerd.search.matches import Scope
from minerd.search.passages import Kind
from minerd.search.query import parse
from minerd.search.ranking import Ranked
from minerd.sessions.directory import Directory
from minerd_protocol.search import Hit, HitSpeaker, SearchParams, SearchResult
from minerd_protocol.selection import PreviewParams

_SHOWN_AS: dict[int, tuple[HitSpeaker, str]] = {
    Kind.PROMPT: ("human", "message"),
    Kind.REPLY: ("assistant", "message"),
    Kind.COMMAND: ("tool", "command"),
    Kind.TYPED_COMMAND: ("human", "command"),
    Kind.FILE: ("tool", "file"),
    Kind.CALL: ("tool", "call"),
    Kind.ERROR: ("tool", "error"),
    Kind.NOTE: ("harness", "message"),
}
_LAST_TIME = 253_402_214_400_000  # `datetime` ends with the year 9999.


async def search(
    history: History,
    caller: Caller,
    params: SearchParams,
    on_progress: OnProgress,
    on_building: OnProgress | None = None,
    *,
    among: Callable[[Covered], list[Listing]] | None = None,
) -> SearchResult:
    """`on_building` takes the place of `on_progress` while a new index is filled. `among` gives
    those of the selected sessions that may be searched."""
    selection = params.selection.model_copy(update={"include_ongoing": True})
    request = PreviewParams(selection=selection, workers=params.workers)

    async def cover(on_progress: OnProgress) -> Covered:
        covered = await history.cover(caller, request, on_progress)
        if among:
            covered.chosen.sessions = await run_sync(among, covered)
        return covered

    def answer(covered: Covered, scope: Scope, built: bool) -> SearchResult:
        scope.kinds = [kind for kind in Kind if params.speaker in (None, _SHOWN_AS[kind][0])]
        scope.cycles = covered.chosen.cycles
        found = find(scope, terms := parse(params.query), params.offset, params.limit)
        shown = [scope.sessions[each.match.session] for each in found.hits + found.near]
        hits = _Hits(
            scope, covered.atlas, Directory.around(shown, covered.listings), found.in_session
        )
        return SearchResult(
            hits=list(map(hits.of, found.hits)),
            near=list(map(hits.of, found.near)),
            total=found.in_session.total(),
            sessions=len(found.in_session),
            capped=found.is_capped,
            words=[term.typed for term in terms],
            absent=found.absent,
            built=built,
            coverage=covered.coverage,
        )

    building = on_building or on_progress
    return await with_index(history.catalog, caller, cover, answer, on_progress, building)


@dataclass
class _Hits:
    scope: Scope
    atlas: Atlas
    directory: Directory
    in_session: Counter[int]

    def of(self, found: Ranked) -> Hit:
        session, passage = self.scope.sessions[found.match.session], found.passage
        project, time = self.atlas.locations[session.place].project, passage.time
        speaker, kind = _SHOWN_AS[passage.kind]
        if found.is_pasted:
            kind = "paste"
        text, marks = excerpt(passage.text, found.marks, found.shown)
        return Hit(
            reference=self.directory.reference(session),
            session_id=session.session_id,
            source=session.source,
            line=passage.line,
            harness=session.harness,
            speaker=speaker,
            kind=kind,
            timestamp=datetime.fromtimestamp(time / 1000, UTC) if 0 < time < _LAST_TIME else None,
            project=project.path,
            project_name=project.name,
            text=text,
            marks=marks,
            session_hits=self.in_session[found.match.session],
        )
