"""Claude Code stores a session as JSON lines."""

from minerd.harnesses.claude_code.header import find_header, is_record
from minerd.harnesses.claude_code.reader import ClaudeCodeReader
from minerd.harnesses.claude_code.side_files import is_side_file
from minerd.harnesses.flow import Flow
from minerd.harnesses.formats import LineFormat

FORMATS = (
    LineFormat(
        is_record=is_record,
        find_header=find_header,
        may_precede_header=is_record,  # Any number of titles and snapshots can.
        reader=lambda _, header: ClaudeCodeReader(Flow(header.time)),
        is_side_file=is_side_file,
    ),
)
