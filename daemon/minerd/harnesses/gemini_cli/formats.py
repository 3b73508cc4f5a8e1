"""Gemini CLI stores a session as JSON lines, and before version 0.39 as one document."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import BinaryIO

from minerd.harnesses import json_document
from minerd.harnesses.entry import Header
from minerd.harnesses.fields import milliseconds, string
from minerd.harnesses.formats import DocumentFormat, LineFormat, ParsedDocument
from minerd.harnesses.gemini_cli import project
from minerd.harnesses.gemini_cli.log import is_record
from minerd.harnesses.gemini_cli.reader import GeminiReader
from minerd.harnesses.records import Record

# The first line of a log has no messages, and ends its object before any other's.
_DOCUMENT = re.compile(rb'[^{]*\{(?=[^{}]*"projectHash"\s*:)[^{}]*"messages"\s*:\s*\[')


def _header(fields: Record) -> Header:
    id, time = string(fields.get("sessionId")), milliseconds(fields.get("startTime"))
    return Header("gemini-cli", id, "", time)


def _find_header(records: Sequence[Record]) -> Header | None:
    """It waits for the first message, which may name the folder."""
    return _find_bare_header(records) if "type" in records[-1] else None


def _find_bare_header(records: Sequence[Record]) -> Header | None:
    is_header = records and {"sessionId", "projectHash"} <= records[0].keys()
    return _header(records[0]) if is_header else None


def _complete(path: str, header: Header, records: Sequence[Record]) -> Header:
    above = os.path.dirname(path)
    is_nested = os.path.basename(os.path.dirname(above)) == "chats"
    parent = os.path.basename(above) if is_nested or records[0].get("kind") == "subagent" else ""
    return replace(header, project=project.folder_of(path, records), started_by=parent)


def _is_document(top: bytes, file: BinaryIO) -> bool:
    return _DOCUMENT.match(json_document.opening_of(top, file)) is not None


def _parse(path: str, content: bytes) -> ParsedDocument:
    fields, found = json_document.split(content)
    messages = list(found)
    records = [fields, *(each for _, each in messages if isinstance(each, dict))]
    header = _complete(path, _header(fields), records)
    return ParsedDocument(header, messages, GeminiReader(header))


FORMATS = (
    LineFormat(
        is_record=is_record,
        find_header=_find_header,
        find_bare_header=_find_bare_header,
        complete_header=_complete,
        needs_header=lambda record: record.get("type") == "gemini" and "timestamp" in record,
        reader=lambda _, header: GeminiReader(header),
    ),
    DocumentFormat(noun="session", recognises=_is_document, parse=_parse),
)
