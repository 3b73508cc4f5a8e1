"""Opens a file read-only, tells by its content whether it is a session, and streams its entries."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import BinaryIO

from xxhash import xxh3_64_digest

from minerd.harnesses.claude_code import reader as claude_code
from minerd.harnesses.codex import reader as codex
from minerd.harnesses.digest import ChainedDigest
from minerd.harnesses.entry import Entry, Header
from minerd.harnesses.flow import Flow
from minerd.harnesses.packed import ZSTD_MAGIC, BadArchive, Decompressed, ExportRecords
from minerd.harnesses.pi import export
from minerd.harnesses.pi import reader as pi
from minerd.harnesses.records import Record, Records

Reader = pi.Reader | claude_code.Reader | codex.Reader
_IS_RECORD = {"pi": pi.is_record, "claude-code": claude_code.is_record, "codex": codex.is_record}

_OPENING_RECORDS = 8
_PRELUDE_RECORDS = 2000
_MAGIC_BYTES = 64
_BUFFER_BYTES = 256 * 1024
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
    reader: Reader


class SessionFile:
    def __init__(self, path: str, file: BinaryIO, max_line_bytes: int, length: int | None) -> None:
        self.stat = os.fstat(file.fileno())
        top = os.pread(file.fileno(), _MAGIC_BYTES, 0)
        end = self.stat.st_size if length is None else length
        self._records: Records | ExportRecords
        self._can_grow = False
        if export.may_be_export(top):
            self._records, self.header = _open_export(file, end, max_line_bytes)
        else:
            if top.startswith(ZSTD_MAGIC):
                file, end = _decompressed(path, file), sys.maxsize if length is None else length
            else:
                self._can_grow = True
            self.header = _identify(path, file, max_line_bytes)
            file.seek(0)
            self._records = Records(file, _IS_RECORD[self.header.harness], max_line_bytes, end)
        self._reader = _reader_for(path, self.header)

    @property
    def length(self) -> int:
        """The bytes read so far, to the last whole record. Compressed ones count as unpacked."""
        return self._records.digest.length

    @property
    def digest(self) -> str:
        return self._records.digest.hexdigest()

    def entries(self, *, fingerprints: bool = False) -> Iterator[Entry]:
        """After `resume`, this may raise BranchedEarlier."""
        return self._reader.entries(self._records, fingerprints)

    def abandoned(self) -> list[tuple[int, int]]:
        reader = self._reader
        return reader.tree.abandoned() if isinstance(reader, pi.Reader) else reader.flow.abandoned()

    def bookmark(self) -> Bookmark | None:
        records, digest = self._lines(), self._records.digest
        if not records or not records.at_line_start or not (reader := self._reader.tail()):
            return None
        top = _top(records.file, self.length)
        return Bookmark(
            self.length, self.digest, digest.block_start, digest.chain, top, records.line, reader
        )

    def resume(self, bookmark: Bookmark) -> bool:
        """Skip to the bookmark, if the file's top and the last block read are as they were."""
        if not (records := self._lines()) or not (reader := bookmark.reader.tail()):
            return False
        digest = ChainedDigest(bookmark.block_start, bookmark.chain)
        records.file.seek(bookmark.block_start)
        digest.update(records.file.read(bookmark.length - bookmark.block_start))
        top = _top(records.file, bookmark.length)
        if digest.hexdigest() != bookmark.digest or top != bookmark.top:
            records.file.seek(0)
            return False
        records.digest, records.line, self._reader = digest, bookmark.line, reader
        return True

    def _lines(self) -> Records | None:
        return self._records if self._can_grow and isinstance(self._records, Records) else None


def _top(file: BinaryIO, length: int) -> bytes:
    return xxh3_64_digest(os.pread(file.fileno(), min(length, _TOP_BYTES), 0))


@contextmanager
def open_session(
    path: str, max_line_bytes: int, length: int | None = None
) -> Iterator[SessionFile]:
    """Read at most `length` bytes. Raises NotASession, Unusable or OSError."""
    with _open_regular(path) as file:
        try:
            yield SessionFile(path, file, max_line_bytes, length)
        except BadArchive as error:
            raise Unusable(str(error)) from None


@contextmanager
def _open_regular(path: str) -> Iterator[BinaryIO]:
    # Without O_NONBLOCK, opening a FIFO would wait for a writer.
    with open(
        path, "rb", _BUFFER_BYTES, opener=lambda p, flags: os.open(p, flags | os.O_NONBLOCK)
    ) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise NotASession
        yield file


def _open_export(file: BinaryIO, length: int, max_line_bytes: int) -> tuple[ExportRecords, Header]:
    if not export.is_export(os.pread(file.fileno(), export.OPENING_BYTES, 0)):
        raise NotASession
    if length > max_line_bytes:  # It is read whole, like a line.
        raise Unusable(f"the export is over max_session_line_bytes ({max_line_bytes})")
    try:
        records = ExportRecords(file, length)
    except export.BadExport as error:
        raise Unusable(str(error)) from None
    if not (header := pi.find_header([records.header])):
        raise Unusable("it has entries but no session header")
    # Being the younger, it yields its entries to the file that it was made from.
    return records, replace(header, time=header.time + 1)


def _decompressed(path: str, file: BinaryIO) -> BinaryIO:
    if ".jsonl" not in os.path.basename(path):  # Unpacking any archive would cost too much.
        raise NotASession
    return io.BufferedReader(Decompressed(file), _BUFFER_BYTES)


def _identify(path: str, file: BinaryIO, max_line_bytes: int = 0) -> Header:
    # Claude Code has no header but its first message, which may hold pasted images.
    longest = max(_OPENING_LINE_BYTES, max_line_bytes if path.endswith(".jsonl") else 0)
    lines = Records(file, _is_any_record, longest, 4 * longest)
    opening: list[Record] = []
    others, damaged = 0, False
    for _, item in lines:
        if isinstance(item, str):
            damaged = True
        else:
            opening.append(item)
            for find_header in (pi.find_header, codex.find_header, claude_code.find_header):
                if header := find_header(opening):
                    return header
            # Any number of titles and snapshots can precede Claude Code's first message.
            if claude_code.is_record(item) and len(opening) < _PRELUDE_RECORDS:
                continue
        if (others := others + 1) == _OPENING_RECORDS:
            break
    if header := codex.find_bare_header(opening):
        return header
    if any(pi.is_message(record) or codex.is_message(record) for record in opening):
        raise Unusable("it has entries but no session header")
    if damaged and not opening and path.endswith(".jsonl"):
        raise Unusable("it is not UTF-8 JSON with one record on each line")
    raise NotASession


def _is_any_record(value: Record) -> bool:
    return any(is_record(value) for is_record in _IS_RECORD.values())


def _reader_for(path: str, header: Header) -> Reader:
    if header.harness == "pi":
        return pi.Reader(header.time, _is_delegated(path))
    flow = Flow(header.time)
    return codex.Reader(flow) if header.harness == "codex" else claude_code.Reader(flow)


def _is_delegated(path: str) -> bool:
    certain, candidates = pi.parent_candidates(os.path.dirname(path))
    return certain or any(map(_is_session, candidates))


def _is_session(path: str) -> bool:
    if not os.access(path, os.F_OK):  # Nearly always, and far quicker than failing to open it.
        return False
    try:
        with _open_regular(path) as file:
            return _identify(path, file).harness == "pi"
    except (OSError, NotASession, Unusable):
        return False
