"""The `research.*` methods."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from minerd_protocol._declare import Method, Tool, ToolParams
from minerd_protocol.base import Model, Params, Progress, Text
from minerd_protocol.run import Keyed, Usage

RequestKey = Annotated[str, Field(max_length=100)]


class AskParams(Keyed):
    query: str
    """The whole request. The child knows nothing else."""
    timeout_seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """For the whole research, a retry included. By default there is none."""
    model: Text | None = None
    """As Pi's `--model` takes it. By default Pi's own default."""
    request_key: RequestKey | None = None
    """Any unique text, by which the same agent can cancel. A repeat starts no second child while
    the first is at work, or after a cancellation or a crash of the daemon ended it."""


class CancelResearchParams(Params):
    research_id: str | None = None
    request_key: RequestKey | None = None
    """That of `research.ask`, or the `callId` of a `context_get` call."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.research_id is None) == (self.request_key is None):
            raise ValueError("give either researchId or requestKey")
        return self


class Activity(Progress):
    """`progress` in the phase `research`. `done` counts the child's tool calls; `total` is 0."""

    research_id: str
    request_key: str | None
    activity: str
    """One short, printable line, such as `read src/app.py`."""


class ResearchInfo(Model):
    research_id: str
    query: str
    """Its start, on one printable line."""
    cwd: str
    agent_id: str | None
    started_at: datetime
    tool_calls: int
    activity: str


class Answer(Model):
    research_id: str
    answer: str
    """Whole, and as the model wrote it."""
    model: str
    """The one that answered, as `provider/id`."""
    attempts: int
    """2 if the first child's answer was empty."""
    tool_calls: int
    seconds: float
    usage: Usage
    warnings: list[str]


class Cancelled(Model):
    research_id: str
    cancelled: bool
    """False if no such research was at work."""


class ContextGet(ToolParams):
    query: str
    """The whole question, with the paths, URLs or versions that it needs."""


RESEARCH_ASK = Method(
    "research.ask", AskParams, Answer, "Have an isolated Pi child research a question."
)
RESEARCH_CANCEL = Method(
    "research.cancel",
    CancelResearchParams,
    Cancelled,
    "End a research child and all that it started.",
)

CONTEXT_GET = Tool(
    "context_get",
    ContextGet,
    "Research a repository, library or technical topic in a separate agent, and get only its "
    "concise answer. It sees nothing of this conversation.",
    always=True,
    effect="destroys",  # The child has a shell.
)
