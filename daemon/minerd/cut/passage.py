"""A passage is one labelled block of a snippet, together with its row in the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from minerd.cut.spans import without
from minerd.harnesses.entry import Action, Outcome

Speaker = Literal["human", "assistant", "tool", "harness"]
PassageKind = Literal[
    "message",  # What the human or the assistant said, or a prompt by the harness.
    "template",  # It stood in the human's message before, and in others around other requests.
    "choice",  # The human picked it among the agent's options.
    "interruption",  # The speaker is whoever gave the prompt that was cut short.
    "shell",  # A command that the human ran.
    "call",  # The first line names the call; the lines after it are its output or an excerpt.
    "provider-error",
    "thinking",
    "note",
]
# This is what a prompt came after. "work" means that the agent had not answered yet, and
# "error" that its turn had failed, or had ended without a trace.
Follows = Literal["start", "answer", "work", "interruption", "error", "rewind"]

# A span is the start and the end of a stretch of text, in characters.
Span = Sequence[int]

# In a passage's `command` and `arguments`, this word stands where the middle was left out.
GAP = "…"


@dataclass(slots=True, frozen=True)
class SessionRef:
    """The session that a passage comes from."""

    source: str  # The file's path. It identifies the session, since ids are not unique.
    session_id: str
    project: str  # The project's path. In an older cut, the folder that the session ran in.
    harness: str
    # An older cut has none of these.
    project_name: str = ""
    folder: str = ""  # Where the session ran, which may be in a worktree.
    inside: str = ""  # That folder's path within its working tree.


@dataclass(slots=True)
class Passage:
    """The text under one label, and the facts about it. `ledger.py` says which are stored."""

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
    revises: bool = False  # The edit replaces what an edit of the same cycle wrote.
    follows: Follows | None = None
    before: str | None = None  # What the agent did last, or else said. A call has its own line.
    continued: bool = False  # This is a later part of an entry too large for one task.
    label: str = ""
    command: str | None = None  # What a shell call ran, redacted, with its line breaks.
    arguments: str | None = None  # A failed call of another tool has them as redacted JSON.
    waits: bool = False  # The call only waited for `command`, which an earlier call had started.
    images: int = 0  # This many images were attached, and left out.
    # In a message, a call or a provider error, the session's own text lies in these spans. This
    # is None where the cut added nothing.
    spans: Sequence[Span] | None = None
    partial: bool = False  # A read asked for only part of its file.
    pasted: Sequence[Span] | None = None  # The human pasted these parts of a message.

    @property
    def content(self) -> str:
        """The text without what the cut added to it, which for a call leaves its output.

        A line break stands for each gap, so that no quote of a line reaches across one.
        """
        return self.text if self.spans is None else self._within(self.spans)

    @property
    def typed(self) -> str:
        """The content without what was pasted."""
        return self._within(without(self.spans or (), self.pasted)) if self.pasted else self.content

    def _within(self, spans: Sequence[Span]) -> str:
        return "\n".join([self.text[start:end] for start, end in spans])

    def part(self, start: int, end: int) -> "Passage":
        """A piece of a passage that is too large for one task."""

        def clipped(spans: Sequence[Span] | None) -> Sequence[Span] | None:
            return spans and [
                [max(first, start) - start, min(last, end) - start]
                for first, last in spans
                if first < end and last > start
            ]

        spans, pasted = clipped(self.spans), clipped(self.pasted) or None
        text = self.text[start:end]
        return replace(self, text=text, continued=start > 0, spans=spans, pasted=pasted)
