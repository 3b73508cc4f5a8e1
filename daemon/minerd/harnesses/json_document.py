"""A session that is one JSON object with a list `messages`. Damage costs only its own message."""

import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from minerd.harnesses.records import Parsed, Record, without_lone_surrogates
from minerd.harnesses.session import Unusable

_OPENING_BYTES = 4096
_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*')
_GAP = re.compile(r"[\s,]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def opening_of(top: bytes, file: BinaryIO) -> bytes:
    """Nothing unless the file begins as a JSON object does."""
    return file.read(_OPENING_BYTES) if _OBJECT.match(top) else b""


def split(content: bytes) -> tuple[Record, Iterator[tuple[int, Parsed]]]:
    """The fields before `messages`, and each message with its first line. Raises Unusable."""
    text, position = content.decode("utf-8-sig", "replace"), 0
    fields: Record = {}
    try:
        while key := _KEY.match(text, position):
            if key[1] == '"messages"' and text.startswith("[", key.end()):
                return without_lone_surrogates(fields), _messages(text, key.end() + 1)
            fields[json.loads(key[1])], position = _DECODER.raw_decode(text, key.end())
    except (ValueError, RecursionError):
        pass
    raise Unusable("it is cut off or damaged before its messages")


def _messages(text: str, position: int) -> Iterator[tuple[int, Parsed]]:
    line, counted = 1, 0
    while (gap := _GAP.match(text, position)) and text[gap.end() : gap.end() + 1] not in ("", "]"):
        start = gap.end()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, position = _DECODER.raw_decode(text, start)
            if not isinstance(value, dict):
                value = "not a JSON object"
            elif _ESCAPED_SURROGATE.search(text, start, position):
                value = without_lone_surrogates(value)
        except (ValueError, RecursionError):
            value, position = "not a whole JSON record", _next_message(text, start)
        yield line, value


def _next_message(text: str, start: int) -> int:
    """It is indented as this one is. Where all stand on one line, the rest is lost."""
    lead = text[text.rfind("\n", 0, start) + 1 : start]
    found = text.find(f"\n{lead if lead.isspace() else ''}{{", start)
    return found if found >= 0 else len(text)
