"""Agents' access to history: their tools, and the user's approvals of it."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from minerd_protocol._declare import Method, Tool, ToolParams
from minerd_protocol.base import Model, NoParams, Params, Text


class ProjectApproval(Model):
    """Agents' tools may search and read this project's sessions."""

    project: str
    """Its path."""
    approved_at: datetime


class ApprovalList(Model):
    approvals: list[ProjectApproval]


class AllowParams(Params):
    project: Text | None = None
    """A folder, or a project's name. By default the caller's folder."""
    confirmed: bool = False
    """The user has agreed. Without it, the refusal says what they would agree to."""


class RevokeParams(Params):
    project: Text | None = None
    """A folder, or a project's name. By default the caller's folder."""
    all_projects: bool = False


class SearchTool(ToolParams):
    query: Annotated[str, Field(max_length=10_000)]
    project: Annotated[Text | None, Field(description="Another folder, or *")] = None
    page: Annotated[int, Field(gt=0, le=1000)] = 1


class ReadHitTool(ToolParams):
    hit: Annotated[str, Field(description="Its name, as a result gave it.")]


SESSION_APPROVALS = Method(
    "session.approvals",
    NoParams,
    ApprovalList,
    "The projects whose history agents may read.",
)
SESSION_ALLOW = Method(
    "session.allow", AllowParams, ProjectApproval, "Let agents' tools read a project's history."
)
SESSION_REVOKE = Method(
    "session.revoke", RevokeParams, ApprovalList, "Take approvals back. It returns those."
)

MINER_SEARCH = Tool(
    "miner_search",
    SearchTool,
    "Search past sessions by keywords, to see how something was solved here.",
    always=True,
    effect="reads",
)
MINER_READ_HIT = Tool(
    "miner_read_hit", ReadHitTool, "Read the exchange around a hit of miner_search.", effect="reads"
)
