"""`session.*`: listing sessions, and reading one."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import Method
from minerd_protocol.base import Count, Model, Params, Text
from minerd_protocol.selection import Coverage, Selection

_Position = Annotated[str, Field(pattern=r"^[0-9]{1,12}(\.[0-9]{1,9})?$")]


class SessionFacts(Model):
    reference: str
    """A short name that leads to this session and no other, as the history is now."""
    session_id: str
    """Several sessions may have the same."""
    source: str
    harness: str
    project: str
    project_name: str
    folder: str
    """Where it ran."""
    started_at: datetime | None
    last_prompt_at: datetime | None
    prompts: int
    """The human's. A subagent's session has none, and neither has a script's."""
    bytes: int


class ListedSession(SessionFacts):
    first_prompt: str
    """The start of what the human typed, redacted and on one line. If they typed nothing, that of
    the first prompt."""
    line: int | None
    """That prompt's."""


class SessionListParams(Params):
    selection: Selection = Selection()
    """Sessions that other agents are still writing are always listed."""
    unattended: bool = False
    """Also the sessions in which no human wrote a prompt: those of subagents and scripts."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 20
    offset: Annotated[int, Field(ge=0)] = 0
    workers: Count | None = None


class SessionList(Model):
    sessions: list[ListedSession]
    """The one with the latest prompt first."""
    total: int
    next_offset: int | None
    unattended: int
    """How many sessions were left out because no human wrote in them."""
    coverage: Coverage


class SessionReadParams(Params):
    """Give at most one of `around`, `start` and `end`. With none, the page is the session's first,
    or lies around the line that `session` names."""

    session: Text
    """An id, a unique prefix of one, a path or a file's name, with or without `:LINE`."""
    around: Count | None = None
    """A line of the session's file."""
    context: Annotated[int, Field(ge=0, le=1000)] = 8
    """How many passages to give on each side of that line."""
    start: _Position | None = None
    """A line, or a page's `later`."""
    end: _Position | None = None
    """A page's `earlier`. This page ends before it."""
    detail: Literal["conversation", "standard", "full"] = "standard"
    max_characters: Annotated[int, Field(ge=4000, le=2_000_000)] = 100_000


class SessionPassage(Model):
    """A message, or a call with its result. Its text is redacted."""

    line: int
    timestamp: datetime | None
    speaker: Literal["human", "assistant", "tool", "harness"]
    kind: str
    """Such as `message`, `call`, `thinking`, `interruption` or `note`."""
    text: str
    failed: bool
    abandoned: bool
    """It is on a branch that the session later left."""
    continued: bool
    """It goes on from the passage before, which was too long for one."""
    marked: bool
    """It is what stands at the line that was asked for."""


class ResumeCommand(Model):
    """How to go on with a session in its harness."""

    command: str | None
    """For a shell, with the change of folder. None if the harness cannot resume the session."""
    arguments: list[str] = []
    """The program and its arguments, to be run in `folder`."""
    first: list[str] = []
    """Those of a program that must run before, if any."""
    folder: str | None = None
    note: str = ""
    """Why there is no command, or what to know before running it."""


class SessionPage(Model):
    session: SessionFacts
    passages: list[SessionPassage]
    around: int | None
    lines: int
    """The last line of the file that holds an entry."""
    earlier: str | None
    """Pass it as `end` for the page before. None on the first."""
    later: str | None
    """Pass it as `start` for the page after. None on the last."""
    damaged_lines: list[int]
    """The first of the session's lines that could not be read."""
    parent: SessionFacts | None
    """The session whose agent started this one."""
    subagents: list[SessionFacts]
    resume: ResumeCommand


SESSION_LIST = Method(
    "session.list", SessionListParams, SessionList, "Sessions by their first prompts, newest first."
)
SESSION_READ = Method(
    "session.read",
    SessionReadParams,
    SessionPage,
    "A page of one session, and the command that resumes it.",
)
