"""Puts a remedy into the words of an agent's tools. A model that followed a terminal's words
would go round the dialogs."""

from collections.abc import Iterable

from pydantic.alias_generators import to_camel

from minerd.api.tool_context import TOOL_FOR_COMMAND
from minerd.base.settings import Settings
from minerd_protocol._remedies import RemedyPart, for_terminal
from minerd_protocol.run import Failure
from minerd_protocol.tools import TOOLS

_PARAMETER_FOR_OPTION = {"confirm": "confirmed_run_id", "as": "form"}


def for_tools(parts: Iterable[RemedyPart]) -> str:
    return "".join(map(_words, parts))


def advice_for(failure: Failure) -> str:
    """The oldest runs stored a hint alone."""
    return for_tools(failure.remedy) or failure.hint


def _words(part: RemedyPart) -> str:
    if "toolText" in part:
        return str(part["toolText"])
    if part.get("command") in TOOL_FOR_COMMAND:
        return TOOL_FOR_COMMAND[part["command"]]
    if "option" in part:
        name = _PARAMETER_FOR_OPTION.get(part["option"], part["option"].replace("-", "_"))
        if any(name in tool.params.model_fields for tool in TOOLS.values()):
            return f"{to_camel(name)} {part.get('value', '')}".rstrip()
        if name in Settings.model_fields:
            return f"{name} in the user's config.toml"
    return for_terminal([part])  # Only the user can do this, so the model passes it on.
