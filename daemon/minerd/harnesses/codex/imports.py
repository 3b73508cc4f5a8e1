"""Turns that Codex imported from Claude Code or Cursor. It wrote all of each record as text."""

import re
from dataclasses import dataclass

from minerd.harnesses.entry import Entry, ToolCall
from minerd.harnesses.flow import between, stop

TURN_PREFIX = "external-import-turn-"
_TOOL_BLOCK = re.compile(
    r"^\[external_agent_tool_(call|result)(?:: ([^\]\n]*))?\]\n(.*?)"
    r"(?:^\[/external_agent_tool_\1\]|\Z)",
    re.S | re.M,
)
_FIELD = re.compile(r"^(description|command|file|input): ", re.M)
_ADDED = re.compile(
    r"<(system-reminder|ide_\w+|task-notification|teammate-message|local-command-\w+|bash-\w+"
    r"|command-message|timestamp|cursor_commands)\b.*?(?:</\1>|\Z)"
    r"|\[external unsupported block: \w+\]",
    re.S,
)
_SUMMARY = "This session is being continued from a previous conversation"
_PLAN = "Implement the following plan:"
_MARKER = "<EXTERNAL SESSION IMPORTED>"


@dataclass(slots=True)
class ImportedCalls:
    """The calls have lost their ids. Their results follow in the same order."""

    made: int = 0
    answered: int = 0

    def entries(self, role: str, text: str) -> list[Entry]:
        if role == "user":
            # A tool's result that came with some text has begun a turn.
            return [Entry("note", text) if _TOOL_BLOCK.match(text) else _prompt(text)]
        entries = []
        if (said := _TOOL_BLOCK.sub("", text).strip()) and said != _MARKER:
            entries.append(Entry("assistant", said, "ok"))
        for kind, label, body in _TOOL_BLOCK.findall(text):
            if kind == "call":
                self.made += 1
                call = _call(f"imported {self.made}", label, body)
                entries.append(Entry("assistant", outcome="ok", calls=[call]))
            else:
                self.answered += 1
                result = Entry("result", body.rstrip(), "error" if label else "ok")
                result.call_id = f"imported {self.answered}"
                entries.append(result)
        return entries


def _call(id: str, name: str, body: str) -> ToolCall:
    _, *parts = _FIELD.split(body)
    fields = {key: value.strip() for key, value in zip(parts[::2], parts[1::2], strict=True)}
    if command := fields.get("command"):
        return ToolCall(id, name, "shell", fields, command)
    return ToolCall(id, name, "other", fields)


def _prompt(text: str) -> Entry:
    if text.startswith("[Request interrupted by user"):
        return stop()
    if text.startswith(_SUMMARY):
        return Entry("summary", text)
    if text.startswith(_PLAN):
        return Entry("prompt", text)
    own = _ADDED.sub("", text).strip()
    if text.startswith("<command-name>") and not between(text, "command-args"):
        return Entry("note", text)  # A built-in command. A custom one opens with its message.
    if own.startswith("<command-name>"):
        own = f"{between(own, 'command-name')} {between(own, 'command-args')}".strip()
    if not (own := between(own, "user_query").strip() or own):
        return Entry("note", text)
    return Entry("human", own, injected="\n".join(found[0] for found in _ADDED.finditer(text)))
