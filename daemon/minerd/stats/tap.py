"""Tallies sessions in a worker, while the catalog reads them."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from minerd.sessions.entry import Entry, Header
from minerd.stats.names import Folder, folder_of
from minerd.stats.rows import Rows, rows_of
from minerd.stats.tally import Sighting, Tally


class Seen(NamedTuple):
    names: list[int]
    unfiled: int
    rows: Rows


@dataclass
class Batch:
    """What is to be stored."""

    cycles: list[Seen] = field(default_factory=list)
    folders: dict[str, Folder] = field(default_factory=dict)

    def add(self, cwd: str, sightings: Iterable[Sighting]) -> None:
        if cwd not in self.folders:
            self.folders[cwd] = folder_of(cwd)
        self.cycles += (Seen(each.names, each.unfiled, rows_of(each.cycle)) for each in sightings)


@dataclass
class StatsTap:
    epoch: str
    imports: str  # Other people's sessions lie below it.
    failures: int = 0  # The collector's, when it made the tap.
    batch: Batch = field(default_factory=Batch)
    _following: tuple[str, Tally] | None = None

    def follow(
        self, path: str, header: Header, entries: Iterator[Entry], memo: bytes
    ) -> Iterator[Entry]:
        self._following = None
        if path.startswith(self.imports):
            yield from entries
            return
        tally: Tally = pickle.loads(memo) if memo else Tally(path, header)
        for entry in entries:
            tally.add(entry)
            yield entry
        self._following = header.project, tally

    def keep(self, *, resumable: bool) -> bytes:
        if self._following is None:
            return b""
        (cwd, tally), self._following = self._following, None
        self.batch.add(cwd, tally.sightings.values())
        return pickle.dumps(tally.tail()) if resumable else b""
