"""Tool results. They bear no mark of failure: the text tells, and in some versions an event."""

import re

import orjson

from minerd.harnesses.codex.calls import parsed
from minerd.harnesses.codex.script_source import unquoted
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import count, string
from minerd.harnesses.flow import stop
from minerd.harnesses.records import Record

_HEADER_START = ("Command: ", "Chunk ID: ", "Exit code: ", "Process ", "Wall time", "Script ")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.M)
_SECONDS = re.compile(r"^(?:Wall time|Duration):? (\d{1,9}(?:\.\d+)?) seconds$", re.M)
_RUNNING = re.compile(r"^(Process|Script) running with (?:session|cell) ID (\S+)$", re.M)
# Codex shortens a long output in the middle, after which it is no longer JSON.
_CUT_RESULT = re.compile(
    r'(?:Warning: truncated output.*\n.*\n\n)?\{"chunk_id":.{0,80}?'
    r'"(exit_code|session_id)":(-?\d{1,9}),.{0,80}?"output":"'
)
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


def to_results(item: Record) -> list[Entry]:
    entry, parts = read_output(item)
    if parts and parts[0].startswith(('{"output"', '{"metadata"')):
        parts = [_unwrapped(entry, parsed(part), part) for part in parts]
    entry.text = "\n".join(filter(None, parts))
    return judged(entry)


def read_output(item: Record) -> tuple[Entry, list[str]]:
    """A result with what its header says, and the parts of its text."""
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
    if parts and _ABORTED.match(parts[0]):
        entry.outcome, parts = "aborted", []
    elif parts:
        parts[0] = _below_header(entry, parts[0])
    return entry, parts


def _below_header(entry: Entry, text: str) -> str:
    header, found, rest = text.partition("\nOutput:")
    if found and header.startswith(_HEADER_START):
        read_header(entry, header)
        return rest.removeprefix("\n")
    if exited := _EXIT_CODE.match(text):
        entry.exit_code = int(exited[1])
        return text[exited.end() + 1 :]
    return text


def judged(entry: Entry) -> list[Entry]:
    """The result with its outcome, and an interruption if the human rejected the call."""
    ran = entry.exit_code is not None or entry.duration is not None
    if (not ran or entry.outcome == "error") and _REJECTED.match(entry.text):
        entry.outcome, entry.text, entry.rejected = "aborted", "", True
        return [entry, stop(entry)]
    if entry.exit_code or (not ran and _FAILED.match(entry.text)):
        entry.outcome = "error"
    entry.exit_code = entry.exit_code or None
    return [entry]


def printed_results(text: str) -> list[Entry]:
    """What a script printed at once: some commands' results, or else just text."""
    value = parsed(text) if text.startswith(("{", "[{")) else None
    values = [
        each.get("value", each) if isinstance(each, dict) else each  # As from Promise.allSettled.
        for each in (value if isinstance(value, list) else [value])
    ]
    if not all(isinstance(each, dict) and "output" in each for each in values):
        values = [value]
    results = [Entry("result", outcome="ok") for _ in values]
    for result, each in zip(results, values, strict=True):
        if each is None and (cut := _CUT_RESULT.match(text)):
            each = {cut[1]: int(cut[2]), "output": unquoted(text[cut.end() - 1 :].rstrip("}"), {})}
        result.text = _unwrapped(result, each, text) if each is not None else _ran(result, text)
    return results


def _ran(result: Entry, text: str) -> str:
    return _below_header(result, text) if text.startswith("Exit code: ") else text


def event_result(event: Record) -> Entry:
    """The result of a call, from the event at its end."""
    entry = Entry("result", outcome="error" if tells_of_failure(event) else "ok")
    code, took = event.get("exit_code"), event.get("duration")
    entry.exit_code = code if isinstance(code, int) and code else None
    if isinstance(took, dict):
        entry.duration = count(took.get("secs")) * 1000 + count(took.get("nanos")) // 10**6
    match event.get("error") or event.get("result"):
        case {"Err": str(text)} | {"message": str(text)} | str(text):
            entry.text = text
        case {"Ok": {"content": list(parts)}} | {"content": list(parts)}:
            entry.text = "\n".join(string(part.get("text")) for part in parts)
        case _:
            streams = string(event.get("stdout")) + string(event.get("stderr"))
            entry.text = string(event.get("aggregated_output")) or streams
    return entry


def tells_of_failure(event: Record) -> bool:
    """`event` is that of a call's end, or the item that it completes."""
    if event.get("exit_code") or event.get("status") == "failed" or event.get("success") is False:
        return True
    match event.get("result"):
        case {"Err": _} | {"Ok": {"isError": True}} | {"isError": True}:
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


def _unwrapped(entry: Entry, value: object, text: str) -> str:
    """The output within a command's result, given as JSON and as text."""
    if not isinstance(value, dict) or not isinstance(value.get("output"), str):
        return "" if value == {} else text
    facts = value["metadata"] if isinstance(value.get("metadata"), dict) else value
    code = facts.get("exit_code")
    seconds = facts.get("duration_seconds", facts.get("wall_time_seconds"))
    if isinstance(code, int):
        entry.exit_code = entry.exit_code or code
    elif isinstance(facts.get("session_id"), int):
        entry.running_as = f"process {facts['session_id']}"
    if isinstance(seconds, (int, float)):
        entry.duration = count(seconds * 1000)
    return string(value["output"])
