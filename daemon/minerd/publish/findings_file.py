"""`findings.json`, written and read a finding at a time. Gigabytes of history give it some hundred
thousand quotes, which parsed all at once would take five times the file's size. It blocks.

No string in JSON holds a line break, so indentation alone tells where a finding ends.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from minerd.base import disk
from minerd.cut.finished import read_checked

FINDINGS = "findings.json"

# Its "findings" can be gone through once.
Document = dict[str, Any]

_LIST, _LIST_END = b'\n  "findings": [', b"\n  ]"
_MARGIN = b"\n    "
_ITEM_END = _MARGIN + b"}"


def write_document(run: Path, document: Document) -> str:
    """Returns the digest."""
    return disk.write(run / FINDINGS, _pieces(document))


def _pieces(document: Document) -> Iterator[bytes]:
    head, _, tail = disk.as_json(document | {"findings": []}).partition(_LIST + b"]")
    yield head + _LIST
    comma = b""
    for finding in document["findings"]:
        yield comma + _MARGIN + disk.as_json(finding).rstrip().replace(b"\n", _MARGIN)
        comma = b","
    yield (_LIST_END if comma else b"]") + tail


def read_document(run: Path, digest: str) -> Document:
    data = read_checked(run / FINDINGS, digest)
    start = end = 0
    if (found := data.find(_LIST + _MARGIN)) >= 0:
        start, end = found + len(_LIST), data.index(_LIST_END, found)
    document: Document = orjson.loads(data[:start] + data[end:])
    return document | {"findings": _findings(data, start, end)} if end else document


def _findings(data: bytes, start: int, end: int) -> Iterator[dict[str, Any]]:
    while start < end:
        stop = data.index(_ITEM_END, start) + len(_ITEM_END)
        yield orjson.loads(data[start:stop])
        start = stop + len(",")
