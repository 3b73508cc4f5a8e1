"""What every reader yields. Plain dataclasses, because there is one entry for each line read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "human",  # A prompt that a person wrote.
    "prompt",  # A prompt that a parent agent or the harness wrote.
    "assistant",
    "result",  # The result of a tool call.
    "shell",  # A command that the human ran through the harness.
    "summary",  # Written by the harness in place of compacted or abandoned context.
    "note",  # Other text that the harness put before the model.
    "system",
    "bookkeeping",
    "damaged",
]
Outcome = Literal["ok", "error", "aborted", "unanswered"]
Action = Literal["shell", "read", "edit", "write", "other"]


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str
    action: Action
    arguments: Mapping[str, object]
    target: str = ""  # The command of a shell call, or the path of a file call.
    extent: str = ""  # The part of the file that a read asked for.
    changes: Sequence[tuple[str, str]] = ()  # Old and new text of an edit or a write.


@dataclass(slots=True)
class Entry:
    kind: Kind
    text: str = ""  # For a damaged entry, the reason.
    outcome: Outcome | None = None
    model: str | None = None
    thinking: str = ""
    injected: str = ""  # What the harness expanded into a human's prompt, such as a skill.
    error: str = ""
    images: int = 0
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    tool: str | None = None
    command: str = ""
    exit_code: int | None = None
    queued: bool = False  # A prompt typed while the agent was still at work.
    index: int = 0  # Position in the session. One line can hold several entries.
    line: int = 0
    time: int = 0  # Milliseconds since the epoch, like every time in the daemon.
    cycle: int = 0  # Counted from 1. What precedes the first prompt is cycle 0.
    cycle_start: int = 0
    fingerprint: int = 0  # Equal for copies of an entry; 0 where none was computed.


@dataclass(slots=True, frozen=True)
class Header:
    harness: str
    session_id: str
    project: str
    time: int
    parent: str | None = None  # The file name of the session that this one was forked from.
    unsupported: str | None = None  # The format's name, if this version cannot read it.
