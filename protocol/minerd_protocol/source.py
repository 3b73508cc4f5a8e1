"""The `source.*` and `project.*` methods."""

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
    optional: bool = False
    """A harness's default folder, which is missing if that harness is not used."""
    other_files: int
    problems: list[Problem]
    """Files and records that cannot be used: at most 100 for each file."""


class SourceList(Model):
    sources: list[SourceDetail]


class Project(Model):
    path: str
    sessions: int
    bytes: int
    sessions_by_harness: dict[str, int] = {}
    """How many of the sessions each harness wrote."""
    first_date: str | None
    last_date: str | None


class ProjectList(Model):
    projects: list[Project]
    sources: list[Source]


SOURCE_LIST = Method("source.list", InventoryParams, SourceList, "The sources and what they hold.")
SOURCE_ADD = Method("source.add", SourceParams, Source, "Also search a folder.")
SOURCE_REMOVE = Method("source.remove", SourceParams, Source, "Stop searching an added folder.")
PROJECT_LIST = Method(
    "project.list", InventoryParams, ProjectList, "The projects that have history."
)
