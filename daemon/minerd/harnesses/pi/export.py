"""Pi's HTML export: a viewer page with the whole session in one script element, as base64."""

import binascii
import re
from dataclasses import dataclass
from typing import Any

import orjson

from minerd.harnesses.records import Record, salvage

# Only the style sheet and the page's skeleton precede the data: about 30 KB.
OPENING_BYTES = 256 * 1024

_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html|!--)", re.IGNORECASE)
_DATA_TAG = re.compile(rb"""<script\b[^<>]{0,200}\bid=["']session-data["'][^<>]{0,200}>""")


class BadExport(ValueError):
    """The message says what is wrong with the page, and quotes none of it."""


@dataclass(slots=True, frozen=True)
class Export:
    header: Record
    entries: list[Any]  # Records, unless the page was tampered with.


def may_be_export(top: bytes) -> bool:
    """Whether a file that begins with these few bytes is an HTML page at all."""
    return _PAGE.match(top) is not None


def is_export(opening: bytes) -> bool:
    """Whether a file whose first OPENING_BYTES are these is a page with session data."""
    return may_be_export(opening) and _DATA_TAG.search(opening, 0, OPENING_BYTES) is not None


def session_data(page: bytes) -> bytes:
    """The JSON document inside the page, as Pi wrote it. Raises BadExport."""
    tag = _DATA_TAG.search(page)
    if tag is None:
        raise BadExport("the page holds no session data")
    end = page.find(b"</script", tag.end())
    if end < 0:
        raise BadExport("the page is cut off inside its session data")
    try:
        # `base64.b64decode` would copy the text first.
        return binascii.a2b_base64(memoryview(page)[tag.end() : end])
    except ValueError:
        raise BadExport("the page's session data is not base64") from None


def decode(page: bytes) -> Export:
    """Lone surrogates are replaced, as they are in a session file. Raises BadExport."""
    data = session_data(page)
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        value = next(iter(salvage(data, lambda _: False)), None)
    if not isinstance(value, dict):
        raise BadExport("the page's session data is not a JSON object")
    header, entries = value.get("header"), value.get("entries")
    if not isinstance(header, dict) or not isinstance(entries, list):
        raise BadExport("the page's session data lacks a header or entries")
    return Export(header, entries)
