"""What every reader yields. Plain dataclasses, because there is one entry for each line read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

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


class Usage(NamedTuple):
    """The four counts do not overlap, and none is negative."""

    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float | None  # US dollars, as recorded. None where the harness records none.


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str
    action: Action
    arguments: Mapping[str, object]
    target: str = ""  # The command of a shell call, or the path of a file call.
    extent: str = ""  # The part of the file that a read asked for.
    changes: Sequence[tuple[str, str]] = ()  # Old and new text of an edit or a write.
    skill: str = ""  # The skill that the call loads, if it succeeds.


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
    skill: str = ""  # The skill that a prompt, or the note that expands it, invokes by name.
    usage: Usage | None = None  # On any kind of entry that has a fingerprint.
    # Shared by the entries of one response that is spread over several records, and by their
    # copies. They are one call, whose usage is the largest that any of them states.
    generation: int = 0
    duration: int | None = None  # Of a response or a tool call, in milliseconds.
    thinking_level: str = ""
    # How the cycle ends, if nothing follows this entry.
    settles: Literal["completed", "aborted", "failed"] | None = None
    # Where copies keep their times: tells the entry from the others of its cycle even after its
    # text was edited, and lets a live report name it without that text.
    moment: int = 0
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
