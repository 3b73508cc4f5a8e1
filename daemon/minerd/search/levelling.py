"""Lends the index to a query, once it holds each selected session as the catalog lists it."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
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


@dataclass
class Level:
    """How the index stands to the catalog. The next search takes it over if neither has changed."""

    made_from: tuple[object, ...]
    selected: dict[int, Listing] = field(default_factory=dict)  # By their numbers in the index.
    unselected: list[int] = field(default_factory=list)
    behind: list[str] = field(default_factory=list)  # The index lacks these, or their ends.
    unlisted: dict[str, int] = field(default_factory=dict)  # With when each was written.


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
            level = _level(file, opened, covered, index.level)
            # The listings that a run pins are many times as large.
            index.level = (
                None if any(item.digest for item in covered.chosen.sessions[:1]) else level
            )
            # A session that was written since the catalog was asked may be too new to be listed.
            gone = index.gone(caller, [s for s, at in level.unlisted.items() if at < began])
            if level.behind:
                return gone, level.behind, []
            scope = Scope(opened, level.selected, level.unselected, covered.chosen.window)
            return gone, [], [use(covered, scope, built)]

    for _ in range(_TRIES):
        file, is_new = await run_sync(index.wanted)
        built, began, index.failure = built or is_new, time.time_ns(), None
        catalog.keeps_listings = True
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


def _level(file: Path, opened: store.Store, covered: Covering, last: Level | None) -> Level:
    level = Level((file, opened.stamp(), covered.listings, covered.chosen.sessions))
    if last and last.made_from == level.made_from:
        return last
    others = opened.sessions()
    for item in covered.chosen.sessions:
        number, length = others.pop(item.source, (0, -1))
        if length >= item.length:
            level.selected[number] = item
        else:
            level.behind.append(item.source)
    level.unselected = [number for number, _ in others.values()]
    for item in covered.listings if others else ():
        if item.status == "session":
            others.pop(item.source, None)
    level.unlisted = {source: opened.written(source) for source in others}
    return level
