"""`findings.json`, written and read a finding at a time. Gigabytes of history give it some hundred
thousand quotes, which parsed all at once would take five times the file's size. It blocks.

No string in JSON holds a line break, so indentation alone tells where a finding ends.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from minerd.base import disk
from minerd.base.run_format import VERSION_FIELD, upgraded
from minerd.cut.finished import read_checked
from minerd.publish.stored import (
    FINDINGS_FILE,
    PUBLISHED_FINDING,
    StoredFindingsFile,
    StoredPublishedFinding,
)
from minerd_protocol._remedies import THE_RUN, command, remedy
from minerd_protocol.errors import FindingNotFound

FINDINGS = "findings.json"

_LIST, _LIST_END = b'\n  "findings": [', b"\n  ]"
_MARGIN = b"\n    "
_ITEM_END = _MARGIN + b"}"


def write_findings(
    run: Path, head: StoredFindingsFile, findings: Iterable[StoredPublishedFinding]
) -> str:
    """`head` is the document with an empty list of findings. Returns the digest."""
    return disk.write(run / FINDINGS, _pieces(head, findings))


def _pieces(
    head: StoredFindingsFile, findings: Iterable[StoredPublishedFinding]
) -> Iterator[bytes]:
    before, _, after = FINDINGS_FILE.encode(head).partition(_LIST + b"]")
    yield before + _LIST
    comma = b""
    for finding in findings:
        yield comma + _MARGIN + disk.as_json(finding).rstrip().replace(b"\n", _MARGIN)
        comma = b","
    yield (_LIST_END if comma else b"]") + after


def read_findings(
    run: Path, digest: str
) -> tuple[StoredFindingsFile, Iterator[StoredPublishedFinding]]:
    """The document with an empty list of findings, and its findings."""
    path = run / FINDINGS
    data = read_checked(path, digest)
    start = end = 0
    if (found := data.find(_LIST + _MARGIN)) >= 0:
        start, end = found + len(_LIST), data.index(_LIST_END, found)
    head = orjson.loads(data[:start] + data[end:])
    findings = _findings(data, start, end) if end else head["findings"]
    version = {VERSION_FIELD: head.get(VERSION_FIELD, 1)}
    return (
        upgraded(FINDINGS_FILE.name, head | {"findings": []}, path),
        (_unstamped(upgraded(PUBLISHED_FINDING.name, each | version, path)) for each in findings),
    )


def number_in(reference: str) -> int | None:
    """A finding's number is its place in this file, so no mark ever changes it."""
    typed = re.fullmatch(r"\s*#?([0-9]{1,9})\.?\s*", reference)
    return int(typed[1]) if typed else None


def no_such_finding(run_id: str, reference: str) -> FindingNotFound:
    hint = remedy("Give a number or an id that {} lists.", command("show", THE_RUN))
    return FindingNotFound(f"Run {run_id} has no finding {reference}.", hint)


def _unstamped(finding: Any) -> Any:
    del finding[VERSION_FIELD]
    return finding


def _findings(data: bytes, start: int, end: int) -> Iterator[dict[str, Any]]:
    while start < end:
        stop = data.index(_ITEM_END, start) + len(_ITEM_END)
        yield orjson.loads(data[start:stop])
        start = stop + len(",")
