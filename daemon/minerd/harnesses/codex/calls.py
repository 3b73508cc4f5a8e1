"""Codex's tool calls. Arguments are whatever the model wrote, so nothing in them is damage."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

import orjson

from minerd.harnesses.entry import ToolCall
from minerd.harnesses.fields import string
from minerd.harnesses.patches import PATCH_START, apply_patch_to
from minerd.harnesses.records import Record

SHELL_TOOLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
_SHELL_FLAGS = ("-lc", "-c", "-command", "/c")
_PATCH_COMMAND = re.compile(r"(?:cd [^\n&]+&& *)?apply_?patch\b")
_SKILL_READ = re.compile(
    r"(?:^|&& )(?:cat|sed -n|nl|head|Get-Content) [^\n;|&>]{0,300}?([\w.:-]{1,64})[/\\]SKILL\.md"
)
_PATCH_EVENTS = ("patch_apply_end", "FileChange")
_TOOL_EVENTS = ("mcp_tool_call_end", "McpToolCall", "DynamicToolCall")


def parsed(text: object) -> Any:
    """None unless it is JSON."""
    try:
        return orjson.loads(text) if isinstance(text, str) else text
    except orjson.JSONDecodeError:
        return None


def to_call(item: Record) -> ToolCall:
    name = string(item.get("name")) or item["type"].removesuffix("_call")
    given = item.get("arguments") or item.get("action") or item.get("input")
    arguments = None if "input" in item else parsed(given)
    if not isinstance(arguments, dict):
        arguments = {} if given is None else {"input": given}
    if string(item.get("namespace")).startswith("mcp__"):
        name = f"{item['namespace'].rstrip('_')}__{name}"
    return call_of(string(item.get("call_id") or item.get("id")), name, arguments)


def ended_call(event: Record) -> ToolCall | None:
    """The call whose end an event records, if it is of a kind that says what was asked."""
    kind = event.get("type")
    if kind in _PATCH_EVENTS:
        files = (_as_patch(*each) for each in (event.get("changes") or {}).items())
        return call_of("", "apply_patch", {"input": "\n".join([PATCH_START, *files])})
    if kind in _TOOL_EVENTS:
        asked = event.get("invocation") or event
        server = f"mcp__{asked['server']}" if "server" in asked else asked.get("namespace")
        name = re.sub(r"\W", "_", "__".join(filter(None, (server, asked.get("tool")))))
        arguments = asked.get("arguments")
        return ToolCall("", name, "other", arguments if isinstance(arguments, dict) else {})
    if "exit_code" in event and event.get("source") != "user_shell":
        return call_of("", "exec_command", {"cmd": event.get("command")})
    return None


def _as_patch(path: str, change: Record) -> str:
    if change.get("type") == "add":
        added = (f"+{line}" for line in string(change.get("content")).splitlines())
        return "\n".join([f"*** Add File: {path}", *added])
    verb = "Delete" if change.get("type") == "delete" else "Update"
    return f"*** {verb} File: {path}\n{string(change.get('unified_diff'))}"


def call_of(id: str, name: str, arguments: Mapping[str, object]) -> ToolCall:
    call = ToolCall(id, name, "other", arguments)
    if name in SHELL_TOOLS:
        _run(call, _command_line(arguments.get("cmd") or arguments.get("command")))
    elif name == "apply_patch":
        apply_patch_to(call, string(arguments.get("input")))
    elif name in ("read_file", "view_image"):
        if path := string(arguments.get("file_path") or arguments.get("path")):
            call.action, call.target = "read", path
    elif name == "write_stdin" and not arguments.get("chars"):
        call.target = f"process {arguments.get('session_id')}"
    elif name == "wait" and "cell_id" in arguments:
        call.target = f"cell {arguments['cell_id']}"
    return call


def _command_line(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [str(word) for word in command]
    if len(words) >= 3 and words[-2].lower() in _SHELL_FLAGS and "sh" in words[0].lower():
        return words[-1]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def _run(call: ToolCall, command: str) -> None:
    if _PATCH_COMMAND.match(command) and PATCH_START in command:
        apply_patch_to(call, command)
    elif command:
        call.action, call.target = "shell", command
        if "SKILL.md" in command and (read := _SKILL_READ.search(command)):
            call.skill = read[1]
