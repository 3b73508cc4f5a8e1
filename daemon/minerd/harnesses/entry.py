"""What every reader yields. These are plain dataclasses, since each line read makes one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal[
    "human",  # A prompt that a person wrote.
    "prompt",  # A prompt that a parent agent or the harness wrote.
    "assistant",
    "result",  # The result of a tool call.
    "shell",  # A command that the human ran through the harness.
    "summary",  # The harness wrote it in place of compacted or abandoned context.
    "note",  # Other text that the harness put before the model.
    "system",
    "bookkeeping",
    "damaged",
]
Outcome = Literal["ok", "error", "aborted", "unanswered"]
Action = Literal["shell", "read", "edit", "write", "other"]


class TokenUsage(NamedTuple):
    """The four counts do not overlap, and none is negative."""

    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float | None  # US dollars, as recorded. None where the harness records none.
    cache_write_1h: int = 0  # The part of `cache_write` that is kept for an hour, and costs more.
    service: str = ""  # Such as `fast` or `priority`. It is empty for the standard one.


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
    """One thing that was said or done in a session, in terms that hold for every harness."""

    kind: Kind
    text: str = ""  # For a damaged entry, the reason.
    outcome: Outcome | None = None
    model: str | None = None
    thinking: str = ""
    # What a harness or a front end added to a human's prompt, such as a skill or its own orders.
    injected: str = ""
    # What a human's prompt refers to, in another's words: a question asked, or selected text.
    about: str = ""
    pasted: Sequence[tuple[int, int]] = ()  # These stretches of a human's `text`, in order.
    picked: bool = False  # The human chose `text` among options that the agent had worded.
    error: str = ""
    images: int = 0
    calls: Sequence[ToolCall] = ()
    call_id: str = ""  # The call that a result answers.
    # The call that a result answers, if a script made it. No response lists such a call.
    script_call: ToolCall | None = None
    tool: str | None = None
    command: str = ""  # The command line of a `shell` entry.
    slash_command: str = ""  # The name of the one that a prompt invokes.
    # A result's command has not ended. The calls that wait for it have this as their target.
    running_as: str = ""
    exit_code: int | None = None
    queued: bool = False  # A prompt typed while the agent was still at work.
    # A queued prompt that is a copy. Its original may have begun a cycle.
    may_begin_cycle: bool = False
    in_dialog: bool = False  # A prompt given in a tool's dialog, such as a rejection's reason.
    stops_one_call: bool = False  # An abort after which the response's other calls may still end.
    rejected: bool = False  # An aborted result of a call that the human did not allow.
    of_branch: bool = False  # A summary of an abandoned branch, and so no compaction.
    skill: str = ""  # The skill that a prompt, or the note that expands it, invokes by name.
    usage: TokenUsage | None = None  # Any kind of entry that has a fingerprint may have it.
    # The entries of one response that is spread over several records share this number, as do
    # their copies. They are one call, whose usage is the largest that any of them states.
    generation: int = 0
    duration: int | None = None  # A response or a tool call took so many milliseconds.
    thinking_level: str = ""
    # How the cycle ends, if nothing follows this entry.
    settles: Literal["completed", "aborted", "failed"] | None = None
    # Where copies keep their times, this number tells the entry from the others of its cycle even
    # after its text was edited, and lets a live report name it without that text.
    moment: int = 0
    index: int = 0  # Position in the session. One line can hold several entries.
    line: int = 0  # It counts from 1: a file's lines, or a session's records in a database.
    time: int = 0  # Milliseconds since the epoch, like every time in the daemon.
    cycle: int = 0  # It counts from 1. What precedes the first prompt is cycle 0.
    cycle_start: int = 0
    fingerprint: int = 0  # Copies of an entry have the same. It is 0 where none was computed.


@dataclass(slots=True, frozen=True)
class Header:
    """What a session says of itself before its first entry."""

    harness: str
    session_id: str
    project: str  # The folder that it ran in.
    time: int
    parent: str | None = None  # The file name, or the key, of the session it was forked from.
    unsupported: str | None = None  # The format's name, if this version cannot read it.
    repository: str = ""  # The address of its git remote, as recorded. It may hold a password.
    main_worktree: str = ""  # The repository's own folder, if the session names it.
    branch: str = ""  # The one that was checked out when it began.
    started_by: str = ""  # For a subagent, the id of its parent's session, if it names that.
