"""Pi stores a session as JSON lines, and exports it as an HTML page."""

import os
import re
from dataclasses import replace
from functools import lru_cache
from typing import BinaryIO

from minerd.harnesses.entry import Header
from minerd.harnesses.file import header_of, present
from minerd.harnesses.formats import DocumentFormat, LineFormat, ParsedDocument
from minerd.harnesses.pi import export
from minerd.harnesses.pi.harness import HARNESS
from minerd.harnesses.pi.reader import PiReader, find_header, is_message, is_record
from minerd.harnesses.session import NotASession, Unusable

_SESSION_STEM = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_.+")


def _reader(path: str, header: Header) -> PiReader:
    certain, candidates = _parent_candidates(os.path.dirname(path))
    return PiReader(header.time, delegated=certain or any(map(_is_session, present(candidates))))


@lru_cache(64)
def _parent_candidates(folder: str) -> tuple[bool, list[str]]:
    """Subagents' sessions lie below a folder named after the file of the parent session.

    Returns whether a folder above has a name that only Pi gives, and the files to look for.
    """
    files = []
    while name := os.path.basename(folder):
        if _SESSION_STEM.fullmatch(name):
            return True, []
        files.append(f"{folder}.jsonl")
        folder = os.path.dirname(folder)
    return False, files


def _is_session(path: str) -> bool:
    header = header_of(path)
    return header is not None and header.harness == HARNESS.name


def _is_export(top: bytes, file: BinaryIO) -> bool:
    if not export.may_be_export(top):
        return False
    if not export.is_export(file.read(export.OPENING_BYTES)):
        raise NotASession
    return True


def _parse_export(path: str, page: bytes) -> ParsedDocument:
    try:
        decoded = export.decode(page)
    except export.BadExport as error:
        raise Unusable(str(error)) from None
    if not (header := find_header([decoded.header])):
        raise Unusable("it has entries but no session header")
    # Being the younger, an export yields its entries to the file that it was made from.
    header = replace(header, time=header.time + 1)
    line = page.count(b"\n", 0, page.find(b"session-data")) + 1  # All records are on this one.
    values = decoded.header, *decoded.entries
    records = ((line, each if isinstance(each, dict) else "not a JSON object") for each in values)
    return ParsedDocument(header, records, _reader(path, header))


FORMATS = (
    LineFormat(
        is_record=is_record, find_header=find_header, needs_header=is_message, reader=_reader
    ),
    DocumentFormat(noun="export", recognises=_is_export, parse=_parse_export),
)
