"""Changes to instruction files and skills, and the rules that are in force."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import Method, Tool, ToolParams
from minerd_protocol.base import Model, NoParams, Text
from minerd_protocol.findings import Finding, FindingReference
from minerd_protocol.run import Failure, Keyed, RunParams

ChangeForm = Literal["rule", "skill"]
ChangeAction = Literal["add", "reword", "remove"]


class ChangeOptions(RunParams):
    form: ChangeForm | None = None
    """By default a chore becomes a skill, and anything else a rule."""
    to: Annotated[Text, Field(min_length=1)] | None = None
    """A project's folder, or the very file. The home folder stands for the user's own files."""
    text: Annotated[Text, Field(max_length=20_000)] | None = None
    """Other words for one finding, in the shape of a proposed change's `text`."""


class ProposeParams(ChangeOptions):
    findings: Annotated[list[FindingReference], Field(max_length=1000)] = []
    """Ids or numbers. By default the recurring findings that propose something and are open."""


class ApplyParams(ChangeOptions):
    finding: FindingReference
    change_id: str
    """From `change.propose` with the same options. It says that a person accepted that diff."""


class ChangedFile(Model):
    path: str
    """With links followed."""
    is_new: bool
    link: str | None = None
    """It is a symbolic link, to this."""
    tokens_before: int
    """An estimate that errs high. Of a skill, only its name and description are always sent."""
    tokens_after: int


class Change(Model):
    change_id: str
    """A digest of the finding, and of each file before and after."""
    run_id: str
    finding_id: str
    title: str
    form: ChangeForm
    action: ChangeAction
    text: str
    """A rule, on one line. Or a skill's name, when to use it and each step, a line for each."""
    path: str | None
    """The file that has the words, or the first if there are several."""
    files: list[ChangedFile]
    """Empty if there is nothing to write."""
    diff: str
    """A patch for git, with paths that start in `root`."""
    diff_base64: str | None = None
    """Its exact bytes, where a file is not UTF-8."""
    root: str
    applied: bool
    """It was written, and is not undone."""
    applied_at: datetime | None = None
    notes: list[str] = []


class ProposedChange(Change):
    finding: Finding
    """With its best quotes."""
    refusal: Failure | None = None
    """Why it cannot be written as it is."""
    needs_place: bool = False
    """The refusal is for want of `to`."""


class ProposedChanges(Model):
    changes: list[ProposedChange]
    """Each diff starts from the files as the ones before it leave them. All have one `root`."""


class UndoParams(Keyed):
    change: Annotated[Text, Field(min_length=1, max_length=100)]
    """An id, a unique prefix of one, or `last` for the latest that is not undone."""


class ChangeList(Model):
    changes: list[Change]
    """The latest first."""


class ApplyTool(ToolParams):
    run: Text = Field(description="A run's id or folder, or `last`.")
    finding: FindingReference = Field(description="Its id or number.")
    form: ChangeForm | None = None
    text: Annotated[Text, Field(max_length=20_000)] | None = Field(
        None,
        description="Only if the user wants other words. For a skill: its name, when to use it "
        "and each step, a line for each.",
    )


CHANGE_PROPOSE = Method(
    "change.propose",
    ProposeParams,
    ProposedChanges,
    "The diffs that would make rules and skills of a run's findings. It writes nothing.",
)
CHANGE_APPLY = Method(
    "change.apply", ApplyParams, Change, "Write a proposed change, and mark its finding applied."
)
CHANGE_UNDO = Method("change.undo", UndoParams, Change, "Take a change back.")
CHANGE_LIST = Method("change.list", NoParams, ChangeList, "The changes that were made.")

MINER_APPLY_FINDING = Tool(
    "miner_apply_finding",
    ApplyTool,
    "Show the user the diff that makes a rule or a skill of a finding. It is written only if "
    "they accept.",
)
