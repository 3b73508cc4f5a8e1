"""Indexes sessions in a worker, while the catalog reads them.

A value that a later entry gives away as a secret must be hidden in the earlier ones too. So nothing
is redacted before a read has ended, and an append that brings a new secret has all read again.
"""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from minerd.catalog.listing import Listing
from minerd.cut.secrets.session import SessionSecrets
from minerd.harnesses.entry import Entry, Header
from minerd.harnesses.file import open_session
from minerd.harnesses.session import NotASession, Unusable
from minerd.search import store
from minerd.search.passages import Passage, PassageMaker

# A session with more text than this is read a second time instead of being held.
_MOST_HELD_BYTES = 16_000_000
_ENTRY_BYTES = 700
_PASSAGES_AT_ONCE = 4096
_MOST_REMEMBERED_BYTES = 20_000


class _Resume(NamedTuple):
    passages: int
    secrets: str  # The name under which the daemon may remember them. It is empty if none.


class _StartAfresh(Exception):
    pass


class Remembered(NamedTuple):
    """A growing session's secrets. They stay in the daemon's memory, to hide what is appended."""

    name: str
    secrets: SessionSecrets
    last_time: int


@dataclass
class Committed:
    epoch: str
    remembered: dict[str, Remembered] = field(default_factory=dict)  # By source.
    is_damaged: bool = False


class _Write(NamedTuple):
    source: str
    began: int
    start: int
    passages: list[Passage]
    length: int


@dataclass
class SearchSink:
    file: Path
    max_line_bytes: int
    remembered: dict[str, Remembered]

    def __post_init__(self) -> None:
        self.epoch = self.file.stem
        self.result = Committed(self.epoch)
        self._waiting: list[_Write] = []

    def follow(self, source: str, header: Header, resume_state: _Resume | None) -> "_Follower":
        if resume_state is None:
            return _Follower(self, None, SessionSecrets())
        with store.opened(self.file) as index:
            if index.count(source) < resume_state.passages:
                raise _StartAfresh
        if not resume_state.secrets:
            return _Follower(self, resume_state, SessionSecrets())
        known = self.remembered.get(source)
        if not known or known.name != resume_state.secrets:
            raise _StartAfresh
        return _Follower(self, resume_state, known.secrets)

    def write(self, write: _Write) -> None:
        self._waiting.append(write)
        if write.length < 0:
            self._flush()

    def commit(self) -> Committed:
        self._flush()
        return self.result

    def _flush(self) -> None:
        # FTS5 starts a new segment whenever an id is lower than the last.
        waiting, self._waiting = sorted(self._waiting, key=lambda write: write.began), []
        try:
            if waiting and not self.result.is_damaged:
                with store.opened(self.file) as index:
                    index.prepare(passage for write in waiting for passage in write.passages)
                    with index.writing():
                        for write in waiting:
                            index.put(*write)
        except store.Damaged:
            self.result.is_damaged = True


class _Follower:
    def __init__(self, sink: SearchSink, resumed: _Resume | None, known: SessionSecrets) -> None:
        self._sink = sink
        self._resumed = resumed
        self._secrets, self._secrets_before = known, known.size
        self._held: list[Entry] = []
        self._held_bytes = self._last_time = 0

    def add(self, entry: Entry) -> None:
        size = self._secrets.note(entry)
        self._last_time = entry.time or self._last_time
        if self._held_bytes <= _MOST_HELD_BYTES:
            self._held.append(entry)
            self._held_bytes += size + _ENTRY_BYTES
            if self._held_bytes > _MOST_HELD_BYTES:
                self._held.clear()
        if self._resumed and (
            self._secrets.size != self._secrets_before or self._held_bytes > _MOST_HELD_BYTES
        ):
            raise _StartAfresh

    def finish(self, listing: Listing, *, resumable: bool) -> _Resume | None:
        try:
            count = self._write(listing)
        except (NotASession, Unusable, OSError):  # It changed before the second read.
            return None
        if not resumable:
            return None
        name = self._resumed.secrets if self._resumed else ""
        if self._secrets.size:
            name = name or secrets.token_hex(8)
            if self._secrets.size <= _MOST_REMEMBERED_BYTES:
                remembered = Remembered(name, self._secrets, self._last_time)
                self._sink.result.remembered[listing.source] = remembered
        return _Resume(count, name)

    def _write(self, listing: Listing) -> int:
        """Returns how many passages the session now has."""

        def again() -> Iterable[Entry]:
            return self._held if self._held_bytes <= _MOST_HELD_BYTES else self._reread(listing)

        if not self._resumed:
            self._secrets.spare_vocabulary(again)
        passages = chain.from_iterable(map(PassageMaker(self._secrets.scrubber()).of, again()))
        position, is_last = self._resumed.passages if self._resumed else 0, False
        while not is_last:
            some = list(islice(passages, _PASSAGES_AT_ONCE))
            is_last = len(some) < _PASSAGES_AT_ONCE
            length = listing.length if is_last else -1
            self._sink.write(_Write(listing.source, listing.header_time, position, some, length))
            position += len(some)
        return position

    def _reread(self, listing: Listing) -> Iterator[Entry]:
        limit, snapshot = self._sink.max_line_bytes, listing.snapshot
        with open_session(listing.path, limit, key=listing.key, until=snapshot) as session:
            yield from session.entries(fingerprints=True)
            if session.snapshot() != snapshot:
                raise NotASession
