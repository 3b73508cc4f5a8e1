"""`change.rules`: what is in force for a project, and what the user had to say again."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import Method, Tool, ToolParams
from minerd_protocol.base import Count, Model, NoParams, Params, Text

SinceBasis = Literal["commit", "applied", "file"]


class RulesParams(Params):
    project: Text | None = None
    """A folder, or a project's name. By default the caller's folder."""
    workers: Count | None = None


class Reminder(Model):
    """The human said a rule again. The quote is verified and redacted."""

    quote: str
    timestamp: datetime
    date: str
    """The day in the caller's time zone."""
    session_id: str
    source: str
    line: int
    harness: str
    unseen: Literal["not-loaded", "older-session"] | None
    """Why the agent may not have had the rule: its harness does not load it, or its session began
    before the rule was written."""


class RuleInForce(Model):
    """A paragraph of an instruction file, or an item of a list there."""

    text: str
    path: str
    line: int
    end_line: int
    tokens: int
    """An estimate, which errs high."""
    harnesses: list[str]
    """Those that load it."""
    since: str
    """The day from which it has stood in these words."""
    since_basis: SinceBasis
    """What tells that: git, the applying of its finding, or else the time of its file."""
    finding_id: str | None
    """The finding that it was applied from."""
    change_id: str | None
    """The change that wrote it, unless the user did and marked the finding."""
    sessions_since: int
    """The sessions in which it could have come up."""
    occurrences_since: int
    """The cycles in which the human said it again. None at all does not show that it is obeyed."""
    quotes: list[Reminder]
    """One for each occurrence, the latest first."""


class SkillInForce(RuleInForce):
    """Its `text` is its description, and its `tokens` are what listing it costs each request. It
    is said again when a prompt spells out its steps."""

    name: str
    file_tokens: int
    """What it costs when it is used."""


class FileInForce(Model):
    path: str
    is_users_own: bool
    """It holds for every project."""
    harnesses: list[str]
    """Those that load it."""
    tokens: int
    """Those of the whole file, with its headings and code."""


class RulesInForce(Model):
    project: str
    harnesses: list[str]
    """Those that the project has sessions of."""
    sessions: int
    files: list[FileInForce]
    rules: list[RuleInForce]
    """In the order of their files and lines."""
    skills: list[SkillInForce]
    warnings: list[str]


class CameUp(Model):
    """A rule or a skill that came from a finding, and that the human has said again since."""

    finding_id: str
    change_id: str | None
    project: str
    path: str
    line: int
    text: str
    occurrences_since: int
    checked_at: datetime
    """When that was counted."""


class SaidAgain(Model):
    said_again: list[CameUp]


class RulesTool(ToolParams):
    project: Annotated[Text | None, Field(description="A folder. By default the current one.")] = (
        None
    )


CHANGE_RULES = Method(
    "change.rules",
    RulesParams,
    RulesInForce,
    "A project's rules and skills, and the times that each was said again.",
)
CHANGE_REMINDERS = Method(
    "change.reminders",
    NoParams,
    SaidAgain,
    "Applied rules that have come up again, as they were last counted.",
    handshake=False,
)

MINER_RULES = Tool(
    "miner_rules",
    RulesTool,
    "Tell which of a project's rules and skills the user has had to say again, with quotes.",
    effect="reads",
)
