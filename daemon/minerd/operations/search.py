"""Searches a caller's history, once the index is level with the catalog."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.catalog.index import OnProgress
from minerd.operations.history import Covered, History
from minerd.search import store
from minerd.search.excerpt import excerpt
from minerd.search.finding import find
from minerd.search.index import SearchIndex
from minerd.search.matches import Scope
from minerd.search.passages import Kind
from minerd.search.query import parse
from minerd.search.ranking import Ranked
from minerd_protocol.errors import SystemFailure
from minerd_protocol.search import Hit, HitSpeaker, SearchParams, SearchResult
from minerd_protocol.selection import PreviewParams

T = TypeVar("T")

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
_TRIES = 4


async def search(
    history: History,
    caller: Caller,
    params: SearchParams,
    on_progress: OnProgress,
    on_building: OnProgress | None = None,
) -> SearchResult:
    """`on_building` takes the place of `on_progress` while a new index is filled."""
    selection = params.selection.model_copy(update={"include_ongoing": True})
    request = PreviewParams(selection=selection, workers=params.workers)
    terms = await run_sync(parse, params.query)

    def answer(covered: Covered, scope: Scope, built: bool) -> SearchResult:
        scope.kinds = [kind for kind in Kind if params.speaker in (None, _SHOWN_AS[kind][0])]
        found = find(scope, terms, params.offset, params.limit)
        return SearchResult(
            hits=[_hit(each, scope, covered, found.in_session) for each in found.hits],
            near=[_hit(each, scope, covered, found.in_session) for each in found.near],
            total=found.in_session.total(),
            sessions=len(found.in_session),
            capped=found.is_capped,
            words=[term.typed for term in terms],
            absent=found.absent,
            built=built,
            coverage=covered.coverage,
        )

    def cover(progress: OnProgress) -> Awaitable[Covered]:
        return history.cover(caller, request, progress)

    return await with_index(history, cover, answer, on_progress, on_building or on_progress)


async def with_index(
    history: History,
    cover: Callable[[OnProgress], Awaitable[Covered]],
    use: Callable[[Covered, Scope, bool], T],
    on_progress: OnProgress,
    on_building: OnProgress,
) -> T:
    """Calls `use` in a thread, with an index that holds each covered session as it is now."""
    index, built = history.catalog.consumer(SearchIndex), False

    def attempt(file: Path, covered: Covered, began: int) -> tuple[list[str], list[str], list[T]]:
        with store.opened(file) as opened:
            opened.db.execute("BEGIN")
            held = opened.sessions()
            listed = {item.source for item in covered.listings if item.status == "session"}
            gone = [s for s in held.keys() - listed if held[s].written < began]
            selected, behind = {}, []
            for item in covered.chosen.sessions:
                if (known := held.get(item.source)) and known.length >= item.length:
                    selected[known.number] = item
                else:
                    behind.append(item.source)
            if behind:
                return gone, behind, []
            return gone, [], [use(covered, Scope(opened, selected, covered.chosen.window), built)]

    for _ in range(_TRIES):
        file, is_new = await run_sync(index.wanted)
        built, began, index.failure = built or is_new, time.time_ns(), None
        if is_new:
            on_building(0, 0)
        covered = await cover(on_building if built else on_progress)
        try:
            gone, behind, answer = await run_sync(attempt, file, covered, began)
        except store.Damaged:
            await run_sync(index.discard, file.stem)
            continue
        await index.forget(gone)
        if answer:
            return answer[0]
        if index.failure:
            raise index.failure
        for source in behind:
            history.catalog.distrust(source)
    hint = "Check that folder's disk, and search again."
    raise SystemFailure(f"The search index in {index.folder} could not be completed.", hint)


def _hit(found: Ranked, scope: Scope, covered: Covered, in_session: Counter[int]) -> Hit:
    session, passage = scope.sessions[found.match.session], found.passage
    project = covered.atlas.locations[session.place].project
    speaker, kind = _SHOWN_AS[passage.kind]
    if any(start <= mark.start < end for mark in found.shown[:1] for start, end in passage.pasted):
        kind = "paste"
    text, marks = excerpt(passage.text, found.marks, found.shown)
    return Hit(
        session_id=session.session_id,
        source=session.source,
        line=passage.line,
        harness=session.harness,
        speaker=speaker,
        kind=kind,
        timestamp=datetime.fromtimestamp(passage.time / 1000, UTC) if passage.time else None,
        project=project.path,
        project_name=project.name,
        text=text,
        marks=marks,
        session_hits=in_session[found.match.session],
    )
