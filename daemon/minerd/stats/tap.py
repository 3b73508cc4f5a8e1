"""Tallies sessions in a worker, while the catalog reads them."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from minerd.harnesses.entry import Entry, Header
from minerd.stats.names import Folder, folder_of
from minerd.stats.rows import Rows, rows_of
from minerd.stats.tally import Sighting, Tally

# As rows, a long session's cycles take a third of the memory.
_ENTRIES_UNPACKED = 20_000


class Seen(NamedTuple):
    names: list[int]
    unfiled: int
    rows: Rows


def seen(sightings: Iterable[Sighting]) -> list[Seen]:
    return [Seen(each.names, each.unfiled, rows_of(each.cycle)) for each in sightings]


@dataclass
class Batch:
    """What is to be stored."""

    cycles: list[Seen] = field(default_factory=list)
    folders: dict[str, Folder] = field(default_factory=dict)

    def add(self, cwd: str, cycles: Iterable[Seen]) -> None:
        if cwd not in self.folders:
            self.folders[cwd] = folder_of(cwd)
        self.cycles += cycles


@dataclass
class StatsTap:
    epoch: str
    imports: str  # Other people's sessions lie below it.
    failures: int = 0  # The collector's, when it made the tap.
    batch: Batch = field(default_factory=Batch)
    _following: tuple[str, Tally, list[Seen]] | None = None

    def follow(
        self, path: str, header: Header, entries: Iterator[Entry], memo: bytes
    ) -> Iterator[Entry]:
        self._following = None
        if path.startswith(self.imports):
            yield from entries
            return
        tally: Tally = pickle.loads(memo) if memo else Tally(path, header)
        packed: list[Seen] = []
        for entry in entries:
            tally.add(entry)
            if not entry.index % _ENTRIES_UNPACKED:
                packed += seen(tally.shed())
            yield entry
        self._following = header.project, tally, packed

    def keep(self, *, resumable: bool) -> bytes:
        if self._following is None:
            return b""
        (cwd, tally, packed), self._following = self._following, None
        self.batch.add(cwd, packed + seen(tally.sightings.values()))
        return pickle.dumps(tally.tail()) if resumable else b""
