"""Brings a message of version 1 into the form of version 2. Damage raises one of MISSHAPEN."""

from minerd.harnesses.fields import string
from minerd.harnesses.records import Record

RAN_BY_USER = "The following tool was executed by the user"


def in_second_form(message: Record) -> Record:
    """It keeps what that form has no place for: `injected`, `summary`, and parts that are lost."""
    if "info" not in message:
        return message
    info, parts = message["info"], [each for each in message["parts"] if isinstance(each, dict)]
    common = {"time": info["time"], "lost": len(message["parts"]) - len(parts)}
    return common | (_prompt(parts) if info["role"] == "user" else _answer(info, parts))


def _prompt(parts: list[Record]) -> Record:
    texts = [part for part in parts if part["type"] == "text" and not part.get("ignored")]
    typed = "\n\n".join(part["text"] for part in texts if not part.get("synthetic"))
    injected = "\n\n".join(part["text"] for part in texts if part.get("synthetic"))
    files = [part for part in parts if part["type"] == "file"]
    # A command that runs as a subagent has no text of its own.
    if task := next((part for part in parts if part["type"] == "subtask"), None):
        command = string(task.get("command"))
        return {
            "type": "user",
            "text": f"/{command}",
            "injected": task["prompt"],
            "command": command,
        }
    if typed or files:
        return {"type": "user", "text": typed, "injected": injected, "files": files}
    return {"type": "synthetic", "text": injected}


def _answer(info: Record, parts: list[Record]) -> Record:
    content = [_tool(part) if part["type"] == "tool" else part for part in parts]
    answer = {
        **{name: info.get(name) for name in ("finish", "cost", "tokens")},
        "type": "assistant",
        "model": {
            "id": info.get("modelID"),
            "providerID": info.get("providerID"),
            "variant": info.get("variant"),
        },
        "content": content,
    }
    if error := info.get("error"):
        details = error.get("data") or {}
        answer["error"] = {
            "type": "aborted" if error["name"] == "MessageAbortedError" else error["name"],
            "message": details.get("message") or error["name"],
            "status": details.get("statusCode"),
        }
    if info.get("summary") is True and not error:
        summary = "\n".join(part["text"] for part in parts if part["type"] == "text")
        answer |= {"type": "compaction", "status": "completed", "summary": summary}
    return answer


def _tool(part: Record) -> Record:
    state = part["state"]
    times, images = state.get("time") or {}, state.get("attachments") or []
    content = [{"type": "text", "text": string(state.get("output"))}, *images]
    return {
        "type": "tool",
        "id": part["callID"],
        "name": part["tool"],
        "state": {**state, "content": content, "error": {"message": state.get("error")}},
        "time": {"created": times.get("start"), "completed": times.get("end")},
    }
