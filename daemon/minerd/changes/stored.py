"""The stored type of a change's record. It may gain fields that are not required. Any other
change needs a new format."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

FORMAT = 1


class StoredEdit(TypedDict):
    path: str
    before: str | None  # In base64.
    after: str | None
    isLink: bool


class StoredChange(TypedDict):
    formatVersion: int
    changeId: str
    runId: str
    runPath: str
    findingId: str
    title: str
    projects: list[str]
    form: Literal["rule", "skill"]
    action: Literal["add", "reword", "remove"]
    text: str
    path: str
    root: str
    appliedAt: str
    edits: list[StoredEdit]
    newFolders: list[str]
    marked: bool  # It was this change that marked the finding.
    undoneBy: list[StoredEdit] | None
    undoKey: NotRequired[str | None]  # The key of the request that undid it.
