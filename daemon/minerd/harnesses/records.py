"""JSON records from the lines of a file, with damage confined to the record that has it."""

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import orjson

from minerd.harnesses.digest import ChainedDigest

Record = dict[str, Any]
# A record, or the reason why there is none.
Parsed = Record | str

_NEWLINE = ord("\n")
_PIECE = 1 << 20
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_OBJECT_START = re.compile(r'\{\s*"')
_BLANK = re.compile(r"[\s\ufeff]*")
# Each failure can cost a pass over the line. A torn record causes one for each level it was deep.
_MAX_FAILURES = 32


class Records:
    """Iterates over (line number, record or reason), hashing each line that it takes."""

    def __init__(
        self,
        file: BinaryIO,
        is_record: Callable[[Record], bool],
        max_line_bytes: int,
        end: int,
    ) -> None:
        self.file = file
        self.digest = ChainedDigest()
        self.line = 0
        self.at_line_start = True
        self._is_record = is_record
        self._max_line_bytes = max_line_bytes
        self._end = end

    def __iter__(self) -> Iterator[tuple[int, Parsed]]:
        digest, limit = self.digest, self._max_line_bytes
        while data := self.file.readline(min(limit + 1, _PIECE, self._end - digest.length)):
            if len(data) == _PIECE and data[-1] != _NEWLINE:
                data = self._whole_line(data)
            ended = data[-1] == _NEWLINE
            if not ended and len(data) > limit:
                self._skip_line(data)
                yield self.line, f"the line is over max_session_line_bytes ({limit})"
                continue
            try:
                value = orjson.loads(data)
                parsed = [value if isinstance(value, dict) else "not a JSON object"]
            except orjson.JSONDecodeError:
                parsed = salvage(data, self._is_record)
            if not ended and not any(isinstance(item, dict) for item in parsed):
                return  # The line is still being written.
            digest.update(data)
            self.line += 1
            self.at_line_start = ended
            for item in parsed:
                yield self.line, item

    def _whole_line(self, start: bytes) -> bytes:
        """The line grows in place, since `readline` holds a long line twice."""
        most = min(self._max_line_bytes + 1, self._end - self.digest.length)
        line = io.BytesIO()
        while line.write(start) and start[-1] != _NEWLINE:
            start = self.file.readline(min(_PIECE, most - line.tell()))
        return line.getvalue()

    def _skip_line(self, data: bytes) -> None:
        self.line += 1
        while data:
            self.digest.update(data)
            self.at_line_start = data.endswith(b"\n")
            if self.at_line_start:
                return
            data = self.file.readline(min(_PIECE, self._end - self.digest.length))


def salvage(data: bytes, is_record: Callable[[Record], bool]) -> list[Parsed]:
    """The slow path: the whole records on a line that orjson refused, and what was lost."""
    text = data.decode("utf-8", "replace")
    found: list[Parsed] = []
    position = failures = 0
    torn = False
    while (position := _skip_blank(text, position)) < len(text):
        try:
            value, end = _DECODER.raw_decode(text, position)
            # After a tear, an object may be a mere part of the torn record.
            follower = _skip_blank(text, end)
            alone = text[follower : follower + 1] in ("", "{")
            if isinstance(value, dict) and (not torn or (alone and is_record(value))):
                found.append(without_lone_surrogates(value))
                position, torn = end, False
                continue
        except (ValueError, RecursionError):
            failures += 1
            end = position + 1
        if not torn:
            found.append("not a whole JSON record")
        torn = True
        start = _OBJECT_START.search(text, end)
        if start is None or failures >= _MAX_FAILURES:
            break
        position = start.start()
    replaced = text.count("\ufffd") > data.count("\ufffd".encode())
    if replaced and all(isinstance(item, dict) for item in found):
        found.append("bytes that are not UTF-8 were replaced")
    return found


def _skip_blank(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def without_lone_surrogates(record: Record) -> Record:
    """JavaScript writes them, and no encoder accepts them."""
    text = json.dumps(record, ensure_ascii=False)
    clean: Record = _DECODER.decode(
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )
    return clean
