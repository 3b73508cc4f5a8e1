"""Pins the chosen sessions as they are, and settles which of them each copied entry belongs to."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING

import orjson

from minerd.catalog.imports import imported_copies
from minerd.catalog.listing import Listing
from minerd.catalog.repeats import repeated
from minerd.catalog.templates import find_templates
from minerd.harnesses.session import Snapshot, source_of

if TYPE_CHECKING:  # A worker that cuts has no use for it.
    from minerd.catalog.projects.atlas import Atlas

# The first and the last of a run of numbers.
Stretch = Sequence[int]


@dataclass(slots=True)
class Pin:
    """A session as it was when the selection was confirmed. Stretches are of entries."""

    file: str
    key: str  # It is empty unless the file is a database.
    snapshot: Snapshot
    entries: int
    project: str  # The project's path.
    start: int  # The time at which the session's own history begins.
    abandoned: list[Stretch] = field(default_factory=list)
    copies: list[Stretch] = field(default_factory=list)
    templates: list[int] = field(default_factory=list)  # The hashes of its templates' windows.
    project_name: str = ""
    inside: str = ""  # The subfolder of its working tree that it ran in.
    cycles: list[Stretch] | None = None  # If a search narrowed the selection, only these are cut.

    @property
    def source(self) -> str:
        return source_of(self.file, self.key)

    @property
    def length(self) -> int:
        return self.snapshot.length

    def has_cycle(self, cycle: int) -> bool:
        return self.cycles is None or includes(self.cycles, cycle)


def pin(
    sessions: Sequence[Listing],
    atlas: "Atlas | None" = None,
    cycles: Mapping[str, list[Stretch]] | None = None,
    not_matching: Sequence[Listing] = (),
) -> list[Pin]:
    """Without an atlas, each folder is a project. A search keeps only `cycles`, and the sessions
    that it left out still tell which text is a template."""
    ordered = by_precedence(sessions)
    recurring = find_templates([*ordered, *not_matching])[: len(ordered)]
    pins = [
        Pin(
            item.path,
            item.key,
            item.snapshot,
            item.entries,
            item.project,
            _start(item, bool(copies)),
            orjson.loads(item.abandoned),
            stretches(sorted(copies)),
            templates=templates,
            cycles=None if cycles is None else cycles[item.source],
        )
        for item, copies, templates in zip(ordered, _copies(ordered), recurring, strict=True)
    ]
    if atlas:
        for item, each in zip(ordered, pins, strict=True):
            location = atlas.locations[item.place]
            each.project, each.project_name = location.project.path, location.project.name
            each.inside = location.inside
    return pins


def stretches(ascending: Iterable[int]) -> list[Stretch]:
    found: list[list[int]] = []
    for number in ascending:
        if found and number <= found[-1][1] + 1:
            found[-1][1] = number
        else:
            found.append([number, number])
    return list(found)


def includes(ascending: Sequence[Stretch], number: int) -> bool:
    after = bisect_right(ascending, number, key=itemgetter(0))
    return after > 0 and number <= ascending[after - 1][1]


def mask(of: Iterable[Stretch], length: int) -> bytearray:
    """1 at each number in a stretch, else 0."""
    found = bytearray(length)
    for first, last in of:
        found[first : last + 1] = b"\1" * (last + 1 - first)
    return found


def _start(session: Listing, has_copies: bool) -> int:
    first = session.starts[0] if session.cycle_starts else session.header_time
    # By its copied first cycle, today's fork would join an old week and change its snippets.
    return max(first, session.header_time) if has_copies else first


def by_precedence(sessions: Sequence[Listing]) -> list[Listing]:
    """Ancestors before their forks; otherwise by the header's time, then by path."""
    by_age = sorted(sessions, key=lambda item: (item.header_time, item.source))
    by_name = {item.name: item for item in reversed(by_age)}
    ordered: dict[str, Listing] = {}
    for session in by_age:
        line: dict[str, Listing] = {}
        item: Listing | None = session
        while item and item.source not in ordered and item.source not in line:
            line[item.source] = item
            item = by_name.get(item.parent or "")
        ordered.update(reversed(line.items()))
    return list(ordered.values())


def _copies(ordered: Sequence[Listing]) -> list[list[int]]:
    fingerprints = [memoryview(item.fingerprints).cast("Q") for item in ordered]
    shared = repeated(fingerprints)
    seen: set[int] = set()
    copies = imported_copies(ordered)
    for own, found in zip(fingerprints, copies, strict=True):
        if not shared.isdisjoint(own):
            for index, fingerprint in enumerate(own):
                if fingerprint in seen:
                    found.append(index)
                elif fingerprint in shared:
                    seen.add(fingerprint)
    return copies
