"""Answers what a host asks of every server as it starts, without the SDK.

The SDK takes most of a second to load, and Codex begins its first turn without the tools of a
server that is so slow. Most sessions never call a tool, and so never load it.
"""

import json
import os
import sys
from typing import Any

from minerd_protocol import VERSION

Json = dict[str, Any]

# In this revision each request stands alone, so the SDK can take over at any one.
STATELESS_REVISION = "2026-07-28"
PROMPT = {"name": "miner", "description": "Find out what keeps coming up in past sessions"}
_META = "io.modelcontextprotocol/"


def listed_tools() -> list[Json]:
    """A host cannot call what is not listed, and its model pays for the list in each session."""
    with open(os.path.join(os.path.dirname(__file__), "pi", "tools.json"), "rb") as manifest:
        return [_compact(tool) for tool in json.load(manifest)["tools"]]


def _compact(tool: Json) -> Json:
    """The result that leads to a tool explains it. A flag may vouch for the user, so it says so."""
    properties = {}
    for name, field in tool["inputSchema"]["properties"].items():
        is_explained = tool["always"] or field.get("type") == "boolean"
        kept = "type", "enum", "items", *["description"] * is_explained
        properties[name] = {key: value for key, value in field.items() if key in kept}
    schema: Json = {"type": "object", "properties": properties}
    if required := tool["inputSchema"]["required"]:
        schema["required"] = required
    hint = "readOnlyHint" if tool["annotations"]["readOnlyHint"] else "destructiveHint"
    return {
        "name": tool["name"],
        "description": tool["description"],
        "inputSchema": schema,
        "annotations": {hint: tool["annotations"][hint]},
    }


def answer_until_needed() -> bytes:
    """Returns the first line that is for the SDK, or nothing at the end of the input."""
    for line in sys.stdin.buffer:
        if (reply := _reply(line)) is None:
            return line
        print(json.dumps(reply, separators=(",", ":")), flush=True)
    return b""


def _reply(line: bytes) -> Json | None:
    try:
        request = json.loads(line)
        id, method = request["id"], request["method"]
        revision = request["params"]["_meta"][f"{_META}protocolVersion"]
    except (ValueError, LookupError, TypeError):
        return None
    if revision != STATELESS_REVISION or (result := _result(method)) is None:
        return None
    result |= {"resultType": "complete", "cacheScope": "private", "ttlMs": 0}
    result["_meta"] = {f"{_META}serverInfo": {"name": "minerd", "version": VERSION}}
    return {"jsonrpc": "2.0", "id": id, "result": result}


def _result(method: object) -> Json | None:
    if method == "server/discover":
        offered = dict.fromkeys(("prompts", "tools"), {"listChanged": False})  # noqa: RUF024
        return {"supportedVersions": [STATELESS_REVISION], "capabilities": offered}
    if method == "tools/list":
        return {"tools": listed_tools()}
    return {"prompts": [PROMPT]} if method == "prompts/list" else None
