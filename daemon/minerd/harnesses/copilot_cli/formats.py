"""Copilot CLI stores a session as JSON lines."""

from collections.abc import Sequence

from minerd.harnesses.copilot_cli.reader import CopilotReader
from minerd.harnesses.entry import Header
from minerd.harnesses.fields import milliseconds, string
from minerd.harnesses.flow import Flow
from minerd.harnesses.formats import LineFormat
from minerd.harnesses.records import Record


def _is_record(value: Record) -> bool:
    return {"type", "data", "id", "timestamp"} <= value.keys()


def _find_header(records: Sequence[Record]) -> Header | None:
    start = records[-1].get("data")
    if records[-1].get("type") != "session.start" or not isinstance(start, dict):
        return None
    context = start["context"] if isinstance(start.get("context"), dict) else {}
    host, name = string(context.get("repositoryHost")), string(context.get("repository"))
    return Header(
        "copilot-cli",
        string(start.get("sessionId")),
        string(context.get("cwd")),
        milliseconds(start.get("startTime") or records[-1].get("timestamp")),
        repository=name and f"https://{host or 'github.com'}/{name}",
        branch=string(context.get("branch")),
    )


FORMATS = (
    LineFormat(
        is_record=_is_record,
        find_header=_find_header,
        needs_header=lambda record: record.get("type") == "user.message" and _is_record(record),
        reader=lambda _, header: CopilotReader(Flow(header.time)),
    ),
)
