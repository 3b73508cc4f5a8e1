"""Opens a file read-only, tells by its content whether it is a session, and streams its entries."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from xxhash import xxh3_64_digest

from minerd.sessions.digest import ChainedDigest
from minerd.sessions.entry import Entry, Header
from minerd.sessions.pi import reader as pi
from minerd.sessions.records import Records

_OPENING_RECORDS = 8
# Bounds what it costs to pass over some other large file.
_OPENING_LINE_BYTES = 4 * 1024 * 1024
# oh-my-pi rewrites the title at the top of a file in place.
_TOP_BYTES = 4096


class NotASession(Exception):
    """Some other file. It is passed over quietly."""


class Unusable(Exception):
    """Meant to be a session, but none of it can be used. The message says why."""


@dataclass(slots=True, frozen=True)
class Bookmark:
    """Where a read ended, so that the next one takes only what was appended."""

    length: int
    digest: str
    block_start: int
    chain: bytes
    top: bytes
    line: int
    reader: pi.Reader


class SessionFile:
    def __init__(self, path: str, file: BinaryIO, max_line_bytes: int, length: int | None) -> None:
        self.stat = os.fstat(file.fileno())
        self.header = _identify(path, file)
        file.seek(0)
        end = self.stat.st_size if length is None else length
        self._records = Records(file, pi.is_record, max_line_bytes, end)
        self._reader = pi.Reader(self.header.time, _is_delegated(path))

    @property
    def length(self) -> int:
        """The bytes read so far, to the last whole record."""
        return self._records.digest.length

    @property
    def digest(self) -> str:
        return self._records.digest.hexdigest()

    def entries(self, *, fingerprints: bool = False) -> Iterator[Entry]:
        """After `resume`, this may raise BranchedEarlier."""
        return self._reader.entries(self._records, fingerprints)

    def abandoned(self) -> list[tuple[int, int]]:
        return self._reader.tree.abandoned()

    def bookmark(self) -> Bookmark | None:
        records, digest = self._records, self._records.digest
        if not records.at_line_start:
            return None
        top, reader = self._top(self.length), self._reader.tail()
        return Bookmark(
            self.length, self.digest, digest.block_start, digest.chain, top, records.line, reader
        )

    def _top(self, length: int) -> bytes:
        return xxh3_64_digest(os.pread(self._records.file.fileno(), min(length, _TOP_BYTES), 0))

    def resume(self, bookmark: Bookmark) -> bool:
        """Skip to the bookmark, if the file's top and the last block read are as they were."""
        records = self._records
        digest = ChainedDigest(bookmark.block_start, bookmark.chain)
        records.file.seek(bookmark.block_start)
        digest.update(records.file.read(bookmark.length - bookmark.block_start))
        if digest.hexdigest() != bookmark.digest or self._top(bookmark.length) != bookmark.top:
            records.file.seek(0)
            return False
        records.digest, records.line, self._reader = digest, bookmark.line, bookmark.reader.tail()
        return True


@contextmanager
def open_session(
    path: str, max_line_bytes: int, length: int | None = None
) -> Iterator[SessionFile]:
    """Read at most `length` bytes. Raises NotASession, Unusable or OSError."""
    with _open_regular(path) as file:
        yield SessionFile(path, file, max_line_bytes, length)


@contextmanager
def _open_regular(path: str) -> Iterator[BinaryIO]:
    # Without O_NONBLOCK, opening a FIFO would wait for a writer.
    with open(
        path, "rb", buffering=1 << 18, opener=lambda p, flags: os.open(p, flags | os.O_NONBLOCK)
    ) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise NotASession
        yield file


def _identify(path: str, file: BinaryIO) -> Header:
    lines = Records(file, pi.is_record, _OPENING_LINE_BYTES, 4 * _OPENING_LINE_BYTES)
    opening, damaged = [], False
    for _, item in islice(lines, _OPENING_RECORDS):
        if isinstance(item, str):
            damaged = True
            continue
        opening.append(item)
        if header := pi.find_header(opening):
            return header
    if any(map(pi.is_message, opening)):
        raise Unusable("it has entries but no session header")
    if damaged and not opening and path.endswith(".jsonl"):
        raise Unusable("it is not UTF-8 JSON with one record on each line")
    raise NotASession


def _is_delegated(path: str) -> bool:
    return any(
        pi.has_session_name(parent) or _is_session(parent) for parent in pi.parent_candidates(path)
    )


def _is_session(path: str) -> bool:
    if not os.access(path, os.F_OK):  # Nearly always, and far quicker than failing to open it.
        return False
    try:
        with _open_regular(path) as file:
            _identify(path, file)
    except (OSError, NotASession, Unusable):
        return False
    return True
