"""The base classes and the small types of all messages."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """camelCase on the wire, snake_case in Python. Unknown fields come from a newer daemon."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Params(Model):
    """A misspelt parameter is refused, never ignored."""

    model_config = ConfigDict(extra="forbid")


class NoParams(Params):
    pass


# Text that can stand in a path or in a child's environment.
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Count = Annotated[int, Field(ge=1)]

State = Literal[
    "intake",
    "confirmed",
    "preparing",
    "analyzing",
    "synthesizing",
    "completed",
    "cancelling",
    "cancelled",
    "interrupted",
    "blocked",
]
Analyst = Literal["signals", "pi", "command", "coordinator"]
Detail = Literal["conversation", "standard", "full"]


class Progress(Model):
    """The params of the `progress` notification."""

    request_id: int | float | str | None = None
    run_id: str | None = None
    phase: str
    """`catalog` and `cut` count bytes; `analysis` and `synthesis` count tasks, and `research`
    tool calls."""
    done: int
    total: int
