"""Rebuilds the system prompt and the tools from a session's system messages, as Pi does."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from minerd.harnesses.fields import MISSHAPEN, string
from minerd.harnesses.records import Record


class _Step(NamedTuple):
    parent: int | None
    message: Any
    is_checkpoint: bool  # A compaction restates all that came before it.


@dataclass
class PromptAndTools:
    contents: list[str] = field(default_factory=list)
    sections: dict[str, str] = field(default_factory=dict)
    tools: dict[str, Record] = field(default_factory=dict)

    @property
    def prompt(self) -> str:
        return "\n\n".join(filter(None, (*self.contents, *self.sections.values())))

    def apply(self, message: Record) -> None:
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "\n".join(block["text"] for block in content if block["type"] == "text")
        self.contents.append(content)
        for name, text in (message.get("sections") or {}).items():
            if isinstance(text, str):
                self.sections[name] = text
            else:
                self.sections.pop(name, None)
        for tool in message.get("toolsRemoved") or ():
            self.tools.pop(tool["name"], None)
        for tool in message.get("toolsAdded") or ():
            self.tools[tool["name"]] = tool


class Replay:
    """Feed it every entry, in order. It keeps only the links and the system messages."""

    def __init__(self) -> None:
        self.last_id: str | None = None
        self._steps: list[_Step] = []
        self._positions: dict[str, int] = {}

    def add(self, record: Record) -> None:
        kind, message = record.get("type"), record.get("message")
        # Format 1 has no links, and a lost parent is bridged. Parents are earlier, so none loops.
        parent = len(self._steps) - 1 if self._steps else None
        if kind == "session" or record.get("parentId", "") is None:
            parent = None
        elif (known := self._positions.get(string(record.get("parentId")))) is not None:
            parent = known
        if kind == "compaction":
            message = record.get("systemMessage")
        if not (isinstance(message, dict) and message.get("role") == "system"):
            message = None
        if kind != "session" and (id := string(record.get("id"))):
            self._positions[id], self.last_id = len(self._steps), id
        self._steps.append(_Step(parent, message, kind == "compaction" and message is not None))

    def at(self, leaf_id: str | None) -> PromptAndTools | None:
        """None if the branch has no system message, as in all older sessions."""
        position = self._positions.get(leaf_id or "", len(self._steps) - 1 if self._steps else None)
        messages = []
        while position is not None:
            step = self._steps[position]
            if step.message:
                messages.append(step.message)
            position = None if step.is_checkpoint else step.parent
        in_force = PromptAndTools()
        for message in reversed(messages):
            with suppress(*MISSHAPEN):
                in_force.apply(message)
        return in_force if messages else None
