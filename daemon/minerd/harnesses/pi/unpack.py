"""Takes a Pi export apart, HTML or JSONL, keeping each record's own bytes.

Parsing and writing a record anew would round its large numbers and lose its lone surrogates.
"""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Literal, NoReturn

from minerd.harnesses.fields import string
from minerd.harnesses.pi import export, reader
from minerd.harnesses.pi.export import BadExport
from minerd.harnesses.pi.replay import Replay
from minerd.harnesses.records import Record, salvage

__all__ = ["BadExport", "SharedSession", "take_apart"]

# How the system prompt, or the list of tools, was come by.
Obtained = Literal["stored", "replayed", "missing"]

_OPENING_RECORDS = 8
_MARK = re.compile(r"\s*([][{}:,])\s*")


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_no_constant)


@dataclass
class SharedSession:
    """The parts of an export. The bytes are JSON in UTF-8, each on one line."""

    header: bytes = b""
    entries: list[bytes] = field(default_factory=list)
    leaf_id: str | None = None
    system_prompt: str | None = None
    tools: list[Any] | None = None
    prompt_from: Obtained = "missing"
    tools_from: Obtained = "missing"
    damage: list[tuple[int, str]] = field(default_factory=list)  # Line and reason.

    def adopt(self, prompt: object, tools: object, obtained: Obtained) -> None:
        """Fills in whichever of the two is still lacking."""
        if self.system_prompt is None and isinstance(prompt, str):
            self.system_prompt, self.prompt_from = prompt, obtained
        if self.tools is None and isinstance(tools, list):
            self.tools, self.tools_from = tools, obtained


def take_apart(file: BinaryIO) -> SharedSession:
    """Raises BadExport. It closes a page once it is read, which frees one that is in memory."""
    top = file.read(1024)
    file.seek(0)
    if top.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise BadExport("it was saved as UTF-16, and Pi writes UTF-8")
    session, replay = SharedSession(), Replay()
    is_page = top.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<")
    last: object = None
    for stored, last in _page(file, session) if is_page else _lines(file, session):
        session.entries.append(stored)
        if isinstance(last, dict):
            replay.add(last)
    if not is_page:
        session.leaf_id = replay.last_id
    # The JSONL that Pi shares through Radius ends with what a page holds beside its entries.
    if isinstance(last, dict) and last.get("customType") == "pi.share":
        stated = last.get("data")
        if isinstance(stated, dict):
            session.adopt(stated.get("systemPrompt"), stated.get("tools"), "stored")
    if in_force := replay.at(session.leaf_id):
        session.adopt(in_force.prompt, list(in_force.tools.values()), "replayed")
    return session


def _lines(file: BinaryIO, session: SharedSession) -> Iterator[tuple[bytes, Record]]:
    opening: list[Record] = []
    for number, line in enumerate(file, 1):
        for item in _records(line.removeprefix(codecs.BOM_UTF8).strip()):
            if isinstance(item, str):
                session.damage.append((number, item))
                continue
            if not session.header:
                opening.append(item[1])
                if reader.find_header(opening):
                    session.header = item[0]
                    continue
            yield item
        if not session.header and len(opening) + len(session.damage) >= _OPENING_RECORDS:
            break
    if not (opening or session.damage):
        raise BadExport("it is empty")
    if not session.header:
        raise BadExport("it is neither an HTML export nor JSON lines with a Pi session header")


def _records(line: bytes) -> list[tuple[bytes, Record] | str]:
    """Real files have two records on one line."""
    try:
        line.decode()  # `salvage` reports what is not UTF-8.
        values = list(_Scanner(line).values())
    except (ValueError, RecursionError):
        found = salvage(line, reader.is_record)
        return [item if isinstance(item, str) else (_encoded(item), item) for item in found]
    return [value if isinstance(value[1], dict) else "not a JSON object" for value in values]


def _encoded(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode()


def _page(file: BinaryIO, session: SharedSession) -> Iterator[tuple[bytes, Any]]:
    scanner = _Scanner(export.session_data(_drained(file)))
    members: dict[str, tuple[bytes, Any]] = {}
    has_entries = False
    try:
        for _ in scanner.items("{", "}"):
            name = string(scanner.value()[1])
            scanner.expect(":")
            if name == "entries":
                has_entries = True
                yield from (scanner.value() for _ in scanner.items("[", "]"))
            else:
                members[name] = scanner.value()
    except (ValueError, RecursionError):
        raise BadExport("the page's session data is not the JSON that Pi writes") from None
    values = {name: value for name, (_, value) in members.items()}
    if not has_entries or not isinstance(values.get("header"), dict):
        raise BadExport("the page's session data lacks a header or entries")
    session.header, session.leaf_id = members["header"][0], string(values.get("leafId")) or None
    session.adopt(values.get("systemPrompt"), values.get("tools"), "stored")


def _drained(file: BinaryIO) -> bytes:
    with file:
        return file.read()


class _Scanner:
    """Walks JSON, giving each value with its bytes. Anything unexpected is a ValueError."""

    def __init__(self, data: bytes) -> None:
        # One character for each byte: a single emoji would make decoded text four times as large.
        self._text = data.decode("latin-1")
        self._position = 0

    def value(self) -> tuple[bytes, Any]:
        start = self._position
        value, self._position = _DECODER.raw_decode(self._text, start)
        text = self._text[start : self._position].replace("\n", "").replace("\r", "")
        if not text.isascii():
            text = text.encode("latin-1").decode(errors="replace")  # As Pi's viewer reads it.
            value = _DECODER.decode(text)
        return text.encode(), value

    def values(self) -> Iterator[tuple[bytes, Any]]:
        while self._position < len(self._text):
            yield self.value()

    def items(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each item, for the caller to read it."""
        self.expect(opening)
        while not self._skip(closing):
            yield
            if not self._skip(","):
                self.expect(closing)
                return

    def expect(self, mark: str) -> None:
        if not self._skip(mark):
            raise ValueError(f"expected {mark}")

    def _skip(self, mark: str) -> bool:
        found = _MARK.match(self._text, self._position)
        if found is None or found[1] != mark:
            return False
        self._position = found.end()
        return True
