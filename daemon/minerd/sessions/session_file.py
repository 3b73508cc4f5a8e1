"""Opens a session for a worker that will show its text."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from minerd.catalog.listing import Listing
from minerd.catalog.scan import scan
from minerd.harnesses.entry import Entry
from minerd.harnesses.file import open_session
from minerd.harnesses.session import Session, Snapshot


@dataclass(frozen=True, slots=True)
class SessionFile:
    path: str
    key: str
    max_line_bytes: int

    @contextmanager
    def open(self, until: Snapshot | None = None) -> Iterator[Session]:
        with open_session(self.path, self.max_line_bytes, key=self.key, until=until) as session:
            yield session

    def entries(self, until: Snapshot | None = None) -> Iterator[Entry]:
        with self.open(until) as session:
            yield from session.entries()


def listing_of(file: SessionFile) -> Listing:
    """A worker's job, for a file that is in no source."""
    found = scan(file.path, None, file.max_line_bytes)
    return found or Listing(file.path, "unreadable", reason="it has just been deleted")
