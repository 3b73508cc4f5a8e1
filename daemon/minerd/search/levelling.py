"""Lends the index to a query, once it holds each selected session as the catalog lists it."""

import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.catalog.catalog import Catalog
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.selection import SelectedSessions
from minerd.search import store
from minerd.search.index import SearchIndex
from minerd.search.matches import Scope
from minerd_protocol.errors import SystemFailure

# A try may find the file damaged, and the next one a session that the new file missed.
_TRIES = 4


class Covering(Protocol):
    listings: list[Listing]
    chosen: SelectedSessions


C = TypeVar("C", bound=Covering)
T = TypeVar("T")


async def with_index(
    catalog: Catalog,
    caller: Caller,
    cover: Callable[[OnProgress], Awaitable[C]],
    use: Callable[[C, Scope, bool], T],
    on_progress: OnProgress,
    on_building: OnProgress,
) -> T:
    """`cover` asks the catalog, which feeds the index. `use` is called in a thread, and is told
    whether the index is new. `on_building` takes the place of `on_progress` if it is."""
    index, built = catalog.consumer(SearchIndex), False

    def attempt(file: Path, covered: C, began: int) -> tuple[list[str], list[str], list[T]]:
        with store.opened(file) as opened:
            opened.db.execute("BEGIN")  # What a watch writes meanwhile is not seen.
            held = opened.sessions()
            gone = index.gone(caller, _unlisted(opened, held, covered.listings, began))
            selected, behind = {}, []
            for item in covered.chosen.sessions:
                number, length = held.get(item.source, (0, -1))
                if length >= item.length:
                    selected[number] = item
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
        await index.forget_soon(gone)
        if answer:
            return answer[0]
        if index.failure:
            raise index.failure
        for source in behind:  # The catalog takes them for seen.
            catalog.distrust(source)
    hint = "Check the disk of that folder, and search again."
    raise SystemFailure(f"The search index in {index.folder} could not be completed.", hint)


def _unlisted(
    opened: store.Store, held: dict[str, tuple[int, int]], listings: Sequence[Listing], began: int
) -> list[str]:
    """A session that was written since the catalog was asked may be too new to be listed."""
    unlisted = held.keys() - {item.source for item in listings if item.status == "session"}
    return [source for source in unlisted if opened.written(source) < began]
