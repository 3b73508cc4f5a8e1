"""OpenCode stores its sessions in a database, and exports one as a JSON document."""

import re
from typing import BinaryIO

from minerd.harnesses import json_document
from minerd.harnesses.formats import DocumentFormat, ParsedDocument
from minerd.harnesses.opencode.database import Database
from minerd.harnesses.opencode.reader import OpenCodeReader, header_of

_EXPORT = re.compile(rb'\A[^{]*\{\s*"info"\s*:\s*\{.*?"id"\s*:\s*"ses_', re.S)


def _is_export(top: bytes, file: BinaryIO) -> bool:
    return _EXPORT.match(json_document.opening_of(top, file)) is not None


def _parse(_path: str, content: bytes) -> ParsedDocument:
    fields, messages = json_document.split(content)
    header = header_of(fields.get("info"))
    return ParsedDocument(header, messages, OpenCodeReader(header))


FORMATS = (Database(), DocumentFormat(noun="export", recognises=_is_export, parse=_parse))
