"""The methods by which Pi and MCP hosts list the agent tools and have the daemon run one."""

from typing import Annotated, Any, Literal

from pydantic import Field

from minerd_protocol._declare import Method
from minerd_protocol.base import Model, NoParams, Params


class ToolInfo(Model):
    name: str
    description: str
    input_schema: dict[str, Any]
    always: bool
    annotations: dict[str, bool]


class ToolList(Model):
    tools: list[ToolInfo]


class CallParams(Params):
    tool: str
    arguments: dict[str, Any] = {}
    call_id: Annotated[str, Field(max_length=100)] | None = None
    """The same for a call and its repeats."""
    dialogs: bool = False
    """The host can put a question to the user. Then no approval is taken from the model."""
    answers: dict[str, str | bool | None] = {}
    """By question id. None for a dialog that was dismissed."""
    session_id: Annotated[str, Field(max_length=200)] | None = None
    """The session that makes the call, where a host tells that only now. It is left out of what
    the agent searches and mines."""
    host: Annotated[str, Field(max_length=100)] | None = None
    """An MCP host's name, by which the setting `model_confirms` knows it."""


class Question(Model):
    id: str
    kind: Literal["confirm", "input", "select"]
    title: str
    message: str = ""
    options: list[str] = []
    brief: list[str] = []
    """What is read, and where it goes at what cost: a line each, for a host that shows little."""
    lasting: bool = False
    """A yes is stored, so a host must take nothing for one but the user's explicit answer."""


class ToolResult(Model):
    text: str = ""
    next_step: str = ""
    """What the model should do now."""
    is_error: bool = False
    question: Question | None = None
    """Ask the user, then repeat the call with the answer added."""
    run_id: str | None = None
    """The agent's active run."""
    path: str | None = None
    needs_assistant: bool = False
    """The run goes no further until the model takes the next step."""


AGENT_TOOLS = Method("agent.tools", NoParams, ToolList, "The tools that a host can give its model.")
AGENT_CALL = Method("agent.call", CallParams, ToolResult, "Run one of those tools.")
