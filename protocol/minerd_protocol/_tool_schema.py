"""Describes the agent tools to a host."""

import inspect
from collections.abc import Iterable
from typing import Any

from minerd_protocol._declare import Tool, ToolParams
from minerd_protocol.agent import ToolInfo, ToolList
from minerd_protocol.base import Params


def describe_tools(tools: Iterable[Tool]) -> ToolList:
    return ToolList(
        tools=[
            ToolInfo(
                name=tool.name,
                description=tool.description,
                input_schema=_schema(tool.params),
                always=tool.always,
                annotations={
                    "readOnlyHint": tool.effect == "reads",
                    "destructiveHint": tool.effect == "destroys",
                },
            )
            for tool in tools
        ]
    )


def _schema(params: type[Params]) -> dict[str, Any]:
    schema = params.model_json_schema()
    properties = {}
    for name, field in params.model_fields.items():
        described = schema["properties"][field.alias]
        if (description := _inherited_description(params, name)) is not None:
            described["description"] = description
        properties[field.alias] = _plain(described)
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}


def _inherited_description(params: type[Params], name: str) -> str | None:
    """Returns None where the field keeps the description that it was declared with."""
    for base in params.__mro__:
        if issubclass(base, ToolParams):
            if name in inspect.get_annotations(base):
                return None
            if name in base.descriptions:
                return base.descriptions[name]
    return "" if issubclass(params, ToolParams) else None


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """Leaves out nullable unions, which some providers refuse, and all that only costs tokens."""
    merged = {**field.get("anyOf", [{}])[0], **field}
    wanted = "type", "enum", "minimum", "description"
    kept = {key: value for key, value in merged.items() if key in wanted and value != ""}
    return {**kept, "items": _plain(merged["items"])} if "items" in merged else kept
