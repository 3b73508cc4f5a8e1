"""Tallies sessions in a worker, while the catalog reads them."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from minerd.catalog.listing import Listing
from minerd.catalog.projects.place import Place
from minerd.harnesses.entry import Entry, Header
from minerd.harnesses.file import open_content
from minerd.harnesses.session import NotASession, Unusable
from minerd.stats.cycle import Origin
from minerd.stats.names import Folder, folder_of
from minerd.stats.rows import Rows, rows_of
from minerd.stats.tally import PossibleNames, TalliedCycle, Tally, possible_names

# A long session's cycles are pickled in parts, which take a fraction of the memory.
_ENTRIES_IN_A_PART = 10_000


class PackedCycle(NamedTuple):
    """A `TalliedCycle` that is ready to be stored."""

    names: list[int]
    name_without_file: int
    rows: Rows

    @property
    def possible_names(self) -> list[int]:
        """The store may know the cycle by any of these."""
        return [*self.names, self.name_without_file]


def pack(cycles: Iterable[TalliedCycle]) -> list[PackedCycle]:
    return [PackedCycle(each.names, each.name_without_file, rows_of(each.facts)) for each in cycles]


class WholeRead(NamedTuple):
    """A session that was read from its first entry."""

    origin: Origin
    last_time: int


@dataclass
class Batch:
    """What is to be stored in one transaction."""

    cycles: list[PackedCycle] = field(default_factory=list)
    pickled: list[bytes] = field(default_factory=list)  # Each has earlier cycles of a long session.
    whole_reads: list[WholeRead] = field(default_factory=list)
    side_files: list[PossibleNames] = field(default_factory=list)
    folders: dict[Place, Folder] = field(default_factory=dict)

    def add(self, place: Place, cycles: Iterable[PackedCycle]) -> None:
        if place not in self.folders:
            self.folders[place] = folder_of(place)
        self.cycles += cycles

    def parts(self) -> Iterator[list[PackedCycle]]:
        yield from map(pickle.loads, self.pickled)
        yield self.cycles


@dataclass
class StatsSink:
    epoch: str
    imports: str  # Other people's sessions lie below it.
    failures: int = 0  # The collector had counted so many when it made the sink.
    recounting: bool = False  # Some stored cycles are still as an earlier minerd counted them.
    batch: Batch = field(default_factory=Batch)

    def follow(self, source: str, header: Header, resume_state: Tally | None) -> "_Follower | None":
        if source.startswith(self.imports):
            return None
        return _Follower(self.batch, Place.of(header), resume_state or Tally(source, header))

    def retract(self, path: str, max_line_bytes: int) -> None:
        if self.recounting:
            with (
                suppress(NotASession, Unusable, OSError),
                open_content(path, max_line_bytes) as file,
            ):
                entries = file.entries(fingerprints=True)
                self.batch.side_files.append(possible_names(path, file.header, entries))

    def commit(self) -> "StatsSink":
        """The daemon writes the batch. `Collector` says why."""
        return self


@dataclass(slots=True)
class _Follower:
    batch: Batch
    place: Place
    tally: Tally
    pickled: list[bytes] = field(default_factory=list)
    from_start: bool = False
    last_time: int = 0

    def add(self, entry: Entry) -> None:
        self.tally.add(entry)
        if entry.time > self.last_time:
            self.last_time = entry.time
        if not entry.index % _ENTRIES_IN_A_PART:
            self.from_start |= entry.index == 0
            if earlier := self.tally.take_earlier():
                self.pickled.append(pickle.dumps(pack(earlier)))

    def finish(self, listing: Listing, *, resumable: bool) -> Tally | None:
        self.batch.pickled += self.pickled
        self.batch.add(self.place, pack(self.tally.cycles.values()))
        if self.from_start:
            self.batch.whole_reads.append(WholeRead(self.tally.origin, self.last_time))
        return self.tally.for_resuming() if resumable else None
