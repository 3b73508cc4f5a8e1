"""A session that is a file of JSON lines: telling its format, reading it, and reading on later."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

from xxhash import xxh3_64_digest

from minerd.harnesses.digest import ChainedDigest
from minerd.harnesses.entry import Entry, Header
from minerd.harnesses.formats import LineFormat, Reader
from minerd.harnesses.known_formats import known_formats
from minerd.harnesses.records import Record, Records
from minerd.harnesses.session import NotASession, Snapshot, Unusable

_OPENING_RECORDS = 8
_PRELUDE_RECORDS = 2000
# This bounds what it costs to pass over some other large file.
_OPENING_LINE_BYTES = 4 * 1024 * 1024
# A harness may rewrite a title at the top of a file in place.
_TOP_BYTES = 4096
_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{")
_ARRAY_RECORDS = 50


@dataclass(slots=True, frozen=True)
class ResumePoint:
    """Where a read ended, so that the next one takes only what was appended."""

    length: int
    digest: str
    block_start: int
    chain: bytes
    top: bytes
    line: int
    reader: Reader


class LineSession:
    def __init__(
        self,
        path: str,
        file: BinaryIO,
        identity: str,
        max_line_bytes: int,
        end: int,
        *,
        can_grow: bool,
    ) -> None:
        self.identity = identity
        format, self.header = identify(path, file, max_line_bytes)
        file.seek(0)
        self._records = Records(file, format.is_record, max_line_bytes, end)
        self._reader = format.reader(path, self.header)
        self._can_grow = can_grow

    def entries(self, *, fingerprints: bool = False) -> Iterator[Entry]:
        return self._reader.entries(self._records, fingerprints)

    def abandoned(self) -> list[tuple[int, int]]:
        return self._reader.abandoned()

    def snapshot(self) -> Snapshot:
        digest = self._records.digest
        return Snapshot(self.identity, digest.length, digest.hexdigest())

    def resume_state(self) -> ResumePoint | None:
        records, digest = self._records, self._records.digest
        if not (self._can_grow and records.at_line_start):
            return None
        if not (reader := self._reader.for_resuming()):
            return None
        return ResumePoint(
            digest.length,
            digest.hexdigest(),
            digest.block_start,
            digest.chain,
            _top(records.file, digest.length),
            records.line,
            reader,
        )

    def resume(self, state: ResumePoint) -> bool:
        """It checks only that the file's top and the last block read are as they were."""
        if not self._can_grow or not (reader := state.reader.for_resuming()):
            return False
        records, digest = self._records, ChainedDigest(state.block_start, state.chain)
        records.file.seek(state.block_start)
        digest.update(records.file.read(state.length - state.block_start))
        if digest.hexdigest() != state.digest or _top(records.file, state.length) != state.top:
            records.file.seek(0)
            return False
        records.digest, records.line, self._reader = digest, state.line, reader
        return True


def _top(file: BinaryIO, length: int) -> bytes:
    return xxh3_64_digest(os.pread(file.fileno(), min(length, _TOP_BYTES), 0))


def identify(path: str, file: BinaryIO, max_line_bytes: int = 0) -> tuple[LineFormat, Header]:
    """Raises NotASession or Unusable."""
    formats = known_formats().lines
    if _is_array_of_records(file):
        raise Unusable(
            "it is one JSON array, but a session has one record on each line;"
            " jq -c '.[]' converts it"
        )
    # A format's header may be its first message, which may hold pasted images.
    longest = max(_OPENING_LINE_BYTES, max_line_bytes if path.endswith(".jsonl") else 0)
    lines = Records(file, _is_any_record, longest, 4 * longest)
    opening: list[Record] = []
    others, damaged = 0, False
    for _, item in lines:
        if isinstance(item, str):
            damaged = True
        else:
            opening.append(item)
            for format in formats:
                if header := format.find_header(opening):
                    return format, format.complete_header(path, header, opening)
            if len(opening) < _PRELUDE_RECORDS and any(f.may_precede_header(item) for f in formats):
                continue
        if (others := others + 1) == _OPENING_RECORDS:
            break
    for format in formats:
        if header := format.find_bare_header(opening):
            return format, format.complete_header(path, header, opening)
    if any(format.needs_header(record) for format in formats for record in opening):
        raise Unusable("it has entries but no session header")
    if damaged and not opening and path.endswith(".jsonl"):
        raise Unusable("it is not UTF-8 JSON with one record on each line")
    raise NotASession


def _is_any_record(value: Record) -> bool:
    return any(format.is_record(value) for format in known_formats().lines)


def _is_array_of_records(file: BinaryIO) -> bool:
    """As `jq -s` saves a session. It leaves the file at its start."""
    is_array = _ARRAY.match(file.read(_TOP_BYTES))
    file.seek(0)
    if not is_array:
        return False
    text = file.read(_OPENING_LINE_BYTES).decode(errors="replace")
    file.seek(0)
    opening: list[Record] = []
    position = 0
    with suppress(ValueError, RecursionError):
        while len(opening) < _ARRAY_RECORDS:
            record, position = json.JSONDecoder().raw_decode(text, text.index("{", position))
            opening.append(record)
            if any(format.find_header(opening) for format in known_formats().lines):
                return True
    return any(format.find_bare_header(opening) for format in known_formats().lines)
