"""Codex stores a session as JSON lines."""

from minerd.harnesses.codex.header import find_bare_header, find_header
from minerd.harnesses.codex.reader import CodexReader, is_message, is_record
from minerd.harnesses.flow import Flow
from minerd.harnesses.formats import LineFormat

FORMATS = (
    LineFormat(
        is_record=is_record,
        find_header=find_header,
        find_bare_header=find_bare_header,
        needs_header=is_message,
        reader=lambda _, header: CodexReader(Flow(header.time)),
    ),
)
