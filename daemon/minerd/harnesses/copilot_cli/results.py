"""How a call ended, with what the human did in its dialog. Damage raises one of MISSHAPEN."""

import re

from minerd.harnesses.answered import answered
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.flow import replies, stop
from minerd.harnesses.records import Record

SHELLS = ("bash", "powershell")
_EXITED = re.compile(r"\n?<[^<>\n]{0,80}(?:completed|exited) with exit code (-?\d{1,9})>\s*\Z")
_STILL_RUNNING = re.compile(r"<command with (?:shellId|id): (\S{1,80}) is still running")
_REJECTED, _FEEDBACK = "The user rejected this tool call", "User feedback:"
_PICKED, _TYPED = "User selected: ", "User responded: "


def rejection(call_id: str, feedback: str) -> list[Entry]:
    result = Entry("result", outcome="aborted", call_id=call_id, rejected=True)
    return [result, stop(result), *replies(result, [feedback.strip()])]


def result_entries(data: Record, tool: str) -> list[Entry]:
    given = data.get("result") or {}
    text = string(
        given.get("content") if data["success"] else (data.get("error") or {}).get("message")
    )
    if not data["success"] and text.startswith(_REJECTED):
        return rejection(string(data["toolCallId"]), text.partition(_FEEDBACK)[2])
    result = Entry("result", text, "ok" if data["success"] else "error")
    result.call_id = string(data["toolCallId"])
    code = (data.get("shellExecution") or {}).get("exitCode")
    if tool.endswith(SHELLS):
        if exited := _EXITED.search(text, max(0, len(text) - 200)):
            result.text, code = text[: exited.start()], int(exited[1])
        elif running := _STILL_RUNNING.search(text, max(0, len(text) - 500)):
            result.running_as = running[1]
    if type(code) is int and code and not tool.startswith("stop_"):
        result.outcome, result.exit_code = "error", code
    if tool == "ask_user" and text.startswith((_PICKED, _TYPED)):
        reply = text.partition(": ")[2]
        return [
            result,
            *answered("", *([[reply], []] if text.startswith(_PICKED) else [[], [reply]])),
        ]
    return [result]
