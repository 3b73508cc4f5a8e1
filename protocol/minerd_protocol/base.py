"""The base classes and the small types of all messages."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler
from pydantic.alias_generators import to_camel
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from minerd_protocol import _detail
from minerd_protocol._docstrings import field_docstrings


class Model(BaseModel):
    """camelCase on the wire, snake_case in Python. Unknown fields come from a newer daemon."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        """Adds the fields' docstrings. `use_attribute_docstrings` would have every process read
        the source of every model, which doubles the time that they take to import."""
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema)["properties"]
        for name, text in field_docstrings(cls).items():
            if (field := cls.model_fields.get(name)) and not field.description:
                properties[field.alias]["description"] = text
        return schema


class Params(Model):
    """A misspelt parameter is refused, never ignored."""

    model_config = ConfigDict(extra="forbid")


class NoParams(Params):
    pass


# Such text can stand in a path or in a child's environment.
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
Analyst = Literal["signals", "pi", "claude", "codex", "command", "coordinator"]
Detail = _detail.Detail


class Progress(Model):
    """The params of the `progress` notification."""

    request_id: int | float | str | None = None
    run_id: str | None = None
    phase: str
    """`catalog`, `index`, `archive`, `cut` and `rules` count bytes; `analysis` and `synthesis`
    count tasks, and `research` tool calls."""
    done: int
    total: int
