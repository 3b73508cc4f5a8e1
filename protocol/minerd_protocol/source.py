"""The `source.*` and `project.*` methods."""

from typing import Annotated

from pydantic import Field

from minerd_protocol._declare import Method
from minerd_protocol.base import Count, Model, Params, Text


class InventoryParams(Params):
    workers: Count | None = None
    """The most processes that may read sessions at once."""


class SourceParams(Params):
    path: Text


class Problem(Model):
    path: str
    line: int | None = None
    reason: str


class Source(Model):
    path: str
    origin: str
    """Why this folder is searched."""
    exists: bool


class SourceDetail(Source):
    sessions: int
    bytes: int
    sessions_by_harness: dict[str, int] = {}
    """How many of the sessions each harness wrote."""
    archived: int = 0
    """How many of the sessions were deleted here, and are read from the archive."""
    optional: bool = False
    """A harness's default folder, which is missing if that harness is not used."""
    other_files: int
    empty_files: list[str] = []
    """Those of the other files that are named like a session, but have nothing in them."""
    problems: list[Problem]
    """Files and records that cannot be used: at most 100 for each file."""
    not_read: dict[str, int] = {}
    """By its title, the files of each harness that minerd knows but does not read."""
    watch_failure: str | None = None
    """Why changes here are noticed only by the next query."""


class SourceList(Model):
    sources: list[SourceDetail]
    not_read: dict[str, str] = {}
    """The folders here in which such a harness keeps its history, each with its title."""


class Project(Model):
    """A repository with its worktrees and clones, or a folder that is in none."""

    path: str
    name: str = ""
    """No other project has the same."""
    folders: list[str] = []
    """The tops of the working trees in which its sessions ran."""
    sessions: int
    bytes: int
    sessions_by_harness: dict[str, int] = {}
    """How many of the sessions each harness wrote."""
    first_date: str | None
    last_date: str | None


class ProjectParams(Params):
    project: Text
    """A folder, or a project's name."""


class JoinParams(ProjectParams):
    others: Annotated[list[Text], Field(min_length=1)]
    """Folders or names. Their sessions count as the project's from now on."""


class RenameParams(ProjectParams):
    name: Text


class ProjectChange(Model):
    projects: list[Project]
    """Those that the change was about, as they are now."""


class ProjectList(Model):
    projects: list[Project]
    sources: list[Source]


SOURCE_LIST = Method("source.list", InventoryParams, SourceList, "The sources and what they hold.")
SOURCE_ADD = Method("source.add", SourceParams, Source, "Also search a folder.")
SOURCE_REMOVE = Method("source.remove", SourceParams, Source, "Stop searching an added folder.")
PROJECT_LIST = Method(
    "project.list", InventoryParams, ProjectList, "The projects that have history."
)
PROJECT_JOIN = Method(
    "project.join", JoinParams, ProjectChange, "Count other folders as part of a project."
)
PROJECT_SPLIT = Method(
    "project.split", ProjectParams, ProjectChange, "Count a folder as a project of its own."
)
PROJECT_RENAME = Method("project.rename", RenameParams, ProjectChange, "Give a project a name.")
PROJECT_RESET = Method(
    "project.reset", ProjectParams, ProjectChange, "Undo a join, a split or a rename."
)
