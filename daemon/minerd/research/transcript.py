"""Follows what a research child prints: its activity as it comes, and in the end its answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from minerd.llm import pi_child
from minerd_protocol._wording.formats import printable

_LINE_CHARACTERS = 200
_STREAMING = {"thinking_start": "thinking", "text_start": "writing"}


def one_line(text: str) -> str:
    line = printable(" ".join(text.lstrip()[: 10 * _LINE_CHARACTERS].split()))
    return line if len(line) <= _LINE_CHARACTERS else f"{line[: _LINE_CHARACTERS - 1]}…"


@dataclass(kw_only=True)
class Transcript(pi_child.Events):
    max_bytes: int
    on_activity: Callable[[str, bool], None]  # The line, and whether it is a tool call.
    byte_count: int = 0
    # How many answers there were when Pi first summarised its context.
    compacted_after: int | None = None

    def take(self, data: bytes) -> bool:
        self.byte_count += len(data)
        if self.byte_count > self.max_bytes:
            return False
        super().take(data)
        return not self.overlong and not self.query_overflowed

    @property
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def query_overflowed(self) -> bool:
        """Pi would go on from a summary of a request that no model has read whole."""
        before = self.answers[: self.compacted_after]
        return self.compacted and all(each.get("stopReason") == "error" for each in before)

    def _note(self, event: dict[str, Any]) -> None:
        super()._note(event)
        match event["type"]:
            case "agent_start":
                self.on_activity("waiting for the model", False)
            case "tool_execution_start":
                self.on_activity(one_line(_call(event["toolName"], event["args"])), True)
            case "message_update":
                if activity := _STREAMING.get(event["assistantMessageEvent"]["type"]):
                    self.on_activity(activity, False)
            case "auto_retry_start":
                self.on_activity("waiting to try the provider again", False)
            case "compaction_start":
                if self.compacted_after is None:
                    self.compacted_after = len(self.answers)
                self.on_activity("summarising its context", False)


def _call(tool: str, arguments: object) -> str:
    match tool, arguments:
        case "bash", {"command": command}:
            return f"$ {command}"
        case "read", {"path": path}:
            return f"read {path}"
    return tool
