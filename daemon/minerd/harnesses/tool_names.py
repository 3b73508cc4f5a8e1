"""Makes a `ToolCall` for a harness whose tools differ from the usual ones only in their names."""

from collections.abc import Mapping
from typing import Literal

from minerd.harnesses.entry import Action, ToolCall
from minerd.harnesses.fields import read_extent, string
from minerd.harnesses.patches import apply_patch_to

Tools = Mapping[str, Action | Literal["patch", "skill"]]


def tool_call(id: str, name: str, given: object, tools: Tools) -> ToolCall:
    arguments = given if isinstance(given, dict) else {} if given is None else {"input": given}
    call = ToolCall(id, name, "other", arguments)

    def first(*names: str) -> str:
        return next(filter(None, (string(arguments.get(each)) for each in names)), "")

    kind, path = tools.get(name), first("filePath", "file_path", "absolute_path", "path")
    if kind == "patch":
        apply_patch_to(call, first("patchText", "input"))
    elif kind == "skill":
        call.skill = first("name", "skill", "id")
    elif kind == "shell" and (command := first("command")):
        call.action, call.target = kind, command
    elif kind == "read" and path:
        call.action, call.target, call.extent = kind, path, _extent(arguments)
    elif kind in ("edit", "write") and path:
        old = first("oldString", "old_string", "old_str")
        new = first("newString", "new_string", "new_str", "content", "file_text")
        call.action, call.target, call.changes = kind, path, [(old, new)]
    return call


def _extent(arguments: Mapping[str, object]) -> str:
    match arguments.get("view_range") or [arguments.get("start_line"), arguments.get("end_line")]:
        case [int(first), int(last)] if last >= first:
            return read_extent({"offset": first, "limit": last - first + 1})
        case [int(first), _]:
            return read_extent({"offset": first})
        case [None, int(last)]:
            return read_extent({"limit": last})
    return read_extent(arguments)
