"""A passage is one labelled block of a snippet, together with its row in the ledger."""

from dataclasses import dataclass
from typing import Literal

from minerd.harnesses.entry import Action, Outcome

Speaker = Literal["human", "assistant", "tool", "harness"]
PassageKind = Literal[
    "message",  # What the human or the assistant said, or a prompt by the harness.
    "interruption",  # The text is INTERRUPTED when the speaker is the human.
    "shell",  # A command that the human ran.
    "call",  # The first line names the call; the lines after it are its output or an excerpt.
    "provider-error",
    "thinking",
    "note",
]
# What was going on when a prompt arrived. "work" means that the agent had not answered yet.
Follows = Literal["start", "answer", "work", "interruption", "error", "rewind"]

INTERRUPTED = "[interrupted by the human]"


@dataclass(slots=True, frozen=True)
class SessionRef:
    source: str  # The file's path. It identifies the session, since ids are not unique.
    session_id: str
    project: str
    harness: str


@dataclass(slots=True)
class Passage:
    text: str
    session: SessionRef
    speaker: Speaker
    kind: PassageKind
    entry: int
    line: int
    cycle: int
    time: int
    abandoned: bool = False
    model: str | None = None
    tool: str | None = None
    action: Action | None = None
    target: str | None = None  # The path of a read, an edit or a write.
    outcome: Outcome | None = None
    exit_code: int | None = None
    call_entry: int | None = None  # The assistant entry that made this call.
    revises: bool = False  # An edit of text that an edit of the same cycle had put there.
    follows: Follows | None = None
    before: str | None = None  # What the agent did last, or else said. A call has its own line.
    continued: bool = False  # A later part of an entry that was too large for one task.
    label: str = ""
