"""Tool results. They bear no mark of failure: the text tells, and in some versions an event."""

import re

import orjson

from minerd.harnesses.codex.calls import parsed
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import count, string
from minerd.harnesses.flow import replies, stop
from minerd.harnesses.records import Record

_HEADER_START = ("Command: ", "Chunk ID: ", "Exit code: ", "Process ", "Wall time", "Script ")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.M)
_SECONDS = re.compile(r"^(?:Wall time|Duration):? (\d{1,9}(?:\.\d+)?) seconds$", re.M)
_RUNNING = re.compile(r"^(Process|Script) running with (?:session|cell) ID (\S+)$", re.M)
_ABORTED = re.compile(r"(?:Wall time: .*\n)?(?:command )?aborted(?: by user(?: after \S+)?)?\Z")
# What the settings forbid is "rejected by user approval settings".
_REJECTED = re.compile(
    r"(?:exec command |patch |.{0,4000}Rejected\(\W{0,3})?rejected by user(?! approval)"
    r"|user rejected MCP tool call"
)
_FAILED = re.compile(
    r"apply_patch verification failed|(?:patch|exec command) rejected|error:|err:|execution error"
    r"|failed (?:in sandbox|to )|unable to |unsupported (?:custom tool )?call"
    r"|tool call (?:error|failed)|invalid |approval policy is"
    r"|(?:exec_command|write_stdin|unified exec|collab \w+) failed",
    re.I,
)


def to_results(item: Record, tool: str, nested_exit_code: int | None) -> list[Entry]:
    """`nested_exit_code` is that of the commands that a script has run."""
    output = item.get("output")
    entry = Entry("result", outcome="ok", call_id=string(item.get("call_id")))
    if isinstance(output, list):
        parts = [string(part.get("text")) for part in output]
        entry.images = sum(part.get("type") == "input_image" for part in output)
    elif isinstance(output, dict) and "output" in output:
        parts = [orjson.dumps(output).decode()]
    elif isinstance(output, dict):
        parts = [string(output.get("content"))]
        entry.outcome = "error" if output.get("success") is False else "ok"
    else:
        parts = [string(output)]
    first = parts[0] if parts else ""
    if _ABORTED.match(first):
        entry.outcome = "aborted"
        return [entry]
    header, found, rest = first.partition("\nOutput:")
    if found and header.startswith(_HEADER_START):
        read_header(entry, header)
        parts[0] = rest.removeprefix("\n")
    elif exited := _EXIT_CODE.match(first):
        entry.exit_code, parts[0] = int(exited[1]), first[exited.end() + 1 :]
    structured = tool in ("exec", "wait") or first.startswith(('{"output"', '{"metadata"'))
    texts = [_unwrapped(entry, part) if structured else part for part in parts]
    entry.text = "\n".join(filter(None, texts)).removeprefix("Script error:\n")
    if tool in ("exec", "wait") and nested_exit_code:
        entry.exit_code = nested_exit_code
    ran = entry.exit_code is not None or entry.duration is not None
    if (not ran or entry.outcome == "error") and _REJECTED.match(entry.text):
        entry.outcome, entry.text = "aborted", ""
        return [entry, stop(entry)]
    if entry.exit_code or (not ran and _FAILED.match(entry.text)):
        entry.outcome = "error"
    entry.exit_code = entry.exit_code or None
    return [entry, *(_notes(entry) if tool == "request_user_input" else ())]


def tells_of_failure(event: Record) -> bool:
    """`event` is that of a call's end, or the item that it completes."""
    if event.get("exit_code") or event.get("status") == "failed" or event.get("success") is False:
        return True
    match event.get("result"):
        case {"Err": _} | {"Ok": {"isError": True}}:
            return True
    return False


def read_header(entry: Entry, header: str) -> None:
    if exited := _EXIT_CODE.search(header):
        entry.exit_code = int(exited[1])
    if seconds := _SECONDS.search(header):
        entry.duration = round(float(seconds[1]) * 1000)
    if running := _RUNNING.search(header):
        entry.running_as = f"{'process' if running[1] == 'Process' else 'cell'} {running[2]}"
    if header.startswith("Script failed"):
        entry.outcome = "error"


def _unwrapped(entry: Entry, text: str) -> str:
    """The output within a command's result as JSON."""
    value = parsed(text) if text.startswith("{") else None
    if not isinstance(value, dict) or not isinstance(value.get("output"), str):
        return "" if value == {} else text
    facts = value["metadata"] if isinstance(value.get("metadata"), dict) else value
    code, seconds = facts.get("exit_code"), facts.get("duration_seconds")
    if isinstance(code, int):
        entry.exit_code = entry.exit_code or code
    elif "session_id" in facts:
        entry.running_as = f"process {facts['session_id']}"
    if isinstance(seconds, (int, float)):
        entry.duration = count(seconds * 1000)
    return string(value["output"])


def _notes(result: Entry) -> list[Entry]:
    """What the human typed in reply to the agent's questions, beside the options picked."""
    value = parsed(result.text)
    if not isinstance(value, dict):
        return []
    given = (answer for reply in value["answers"].values() for answer in reply["answers"])
    typed = [each.removeprefix("user_note: ") for each in given if each.startswith("user_note: ")]
    return replies(result, typed)
