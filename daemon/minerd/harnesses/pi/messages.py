"""Turns one Pi record into an entry. A field of the wrong type raises one of MISSHAPEN."""

import re
from typing import Any

from minerd.harnesses.entry import Entry, Outcome, TokenUsage, ToolCall
from minerd.harnesses.fields import count, dollars, read_extent, string
from minerd.harnesses.records import Record

_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]+">\n(.*?)\n</skill>(?:\n\n|\Z)', re.S)
_EXIT_STATUS = re.compile(r"Command exited with code (-?\d{1,9})")
_ABORT_STATUSES = ("Command aborted", "Operation aborted")
_NO_OUTPUT = "(no output)"
# How OpenClaw opens the prompts that it writes itself.
_HARNESS_OPENINGS = (
    "[Subagent Context]",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
    "[cron:",
    "[OpenClaw heartbeat poll]",
    "Read HEARTBEAT.md if it exists",
    "A new session was started via /new or /reset",
    "Pre-compaction memory flush",
)
# These stand before the human's words: a file given to `pi @FILE`, and what OpenClaw says of the
# chat, of events since the last turn, and of the time.
_PREFIX = re.compile(
    r'(?:<file name="[^"\n]+">(?:\n.*?\n|[^\n]*?)</file>(?=\n|\Z)'
    r"|[A-Z][\w ]{,60} \(untrusted[\w ,]*\):\n```json\n.*?\n```"
    r"|System(?: \(untrusted\))?: \[\d{4}-\d\d-\d\d [^\n]*"
    r"|\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)? [\w+:-]+\] )\s*",
    re.S,
)
_BRANCH_SUMMARIES = ("branchSummary", "branch_summary")
_STOP_OUTCOMES: dict[str, Outcome] = {"error": "error", "aborted": "aborted"}


def to_entry(record: Record) -> Entry:
    kind = record["type"]
    if kind == "message":
        message = record["message"]
        convert = _ROLES.get(message["role"])
        return convert(message) if convert else Entry("bookkeeping")
    if kind == "custom_message":
        return _custom(record)
    if kind in ("compaction", "branch_summary"):
        return _summary(record)
    if kind in ("usage", "model_usage"):
        return Entry("bookkeeping", model=_model(record), usage=_usage(record))
    return Entry("bookkeeping")


def _model(message: Record) -> str | None:
    model, provider = message.get("model"), message.get("provider")
    return (f"{provider}/{model}" if provider else str(model)) if model else None


def _usage(message: Record) -> TokenUsage | None:
    usage = message.get("usage")
    if not isinstance(usage, dict):
        return None
    cost, written = usage.get("cost"), count(usage.get("cacheWrite"))
    return TokenUsage(
        count(usage.get("input")),
        count(usage.get("output")),
        count(usage.get("cacheRead")),
        written,
        dollars(cost.get("total") if isinstance(cost, dict) else cost),
        min(written, count(usage["cacheWrite1h"])) if "cacheWrite1h" in usage else 0,
    )


def _duration(message: Record) -> int | None:
    return None if (duration := message.get("durationMs")) is None else count(duration)


def _content(entry: Entry, content: Any) -> Entry:
    if isinstance(content, str):
        entry.text = content
        return entry
    texts, thoughts, calls = [], [], []
    for block in content or ():
        kind = block["type"]
        if kind == "text":
            texts.append(block["text"])
        elif kind == "toolCall":
            calls.append(_call(block))
        elif kind == "thinking":
            thoughts.append(block.get("thinking") or "")
        elif kind == "image":
            entry.images += 1
    entry.text = "\n".join(texts)
    entry.thinking = "\n".join(thoughts)
    entry.calls = calls
    return entry


def _call(block: Record) -> ToolCall:
    # Arguments are whatever the model wrote, so nothing in them counts as damage.
    arguments = block.get("arguments")
    if not isinstance(arguments, dict):
        arguments = {} if arguments is None else {"input": arguments}
    name = string(block.get("name"))
    call = ToolCall(string(block.get("id")), name, "other", arguments)
    if name in ("bash", "exec", "powershell"):
        if command := string(arguments.get("command")):
            call.action, call.target = "shell", command
    elif path := string(arguments.get("path") or arguments.get("file_path")):
        if name == "read":
            call.action, call.target, call.extent = "read", path, read_extent(arguments)
        elif name == "write":
            call.action, call.target = "write", path
            call.changes = [("", string(arguments.get("content")))]
        elif name == "edit":
            edits = arguments.get("edits")
            call.action, call.target = "edit", path
            call.changes = [
                (string(edit.get("oldText")), string(edit.get("newText")))
                for edit in (edits if isinstance(edits, list) else [arguments])
                if isinstance(edit, dict)
            ]
    return call


def _user(message: Record) -> Entry:
    entry = _content(Entry("human"), message["content"])
    provenance = message.get("provenance")
    if (
        message.get("synthetic") is True
        or message.get("attribution") == "agent"
        or (isinstance(provenance, dict) and provenance.get("kind") != "external_user")
        or entry.text.startswith(_HARNESS_OPENINGS, _own_start(entry.text))
    ):
        entry.kind = "prompt"
    elif skill := _SKILL.match(entry.text):
        entry.skill, entry.injected = skill[1], skill[2]
        entry.text = f"/skill:{skill[1]} {entry.text[skill.end() :]}".rstrip()
    return entry


def _own_start(text: str) -> int:
    start = 0
    while prefix := _PREFIX.match(text, start):
        start = prefix.end()
    return start


def set_prefixes_apart(prompt: Entry) -> None:
    if start := _own_start(prompt.text):
        prompt.injected, prompt.text = prompt.text[:start].strip(), prompt.text[start:]
        if not prompt.text and not prompt.images:
            prompt.kind, prompt.text, prompt.injected = "prompt", prompt.injected, ""


def _assistant(message: Record) -> Entry:
    entry = _content(Entry("assistant"), message.get("content"))
    entry.outcome = _STOP_OUTCOMES.get(message.get("stopReason", ""), "ok")
    entry.model, entry.usage, entry.duration = _model(message), _usage(message), _duration(message)
    entry.thinking_level = string(message.get("thinkingLevel"))
    if entry.outcome == "error":
        entry.error, entry.settles = string(message.get("errorMessage")), "failed"
    elif entry.outcome == "aborted":
        entry.settles = "aborted"
    elif not entry.calls and message.get("stopReason") != "deferred":
        entry.settles = "completed"
    return entry


def _result(message: Record) -> Entry:
    entry = _content(Entry("result", outcome="ok"), message.get("content"))
    entry.call_id = string(message.get("toolCallId"))
    entry.tool = string(message.get("toolName"))
    entry.usage, entry.duration = _usage(message), _duration(message)
    if message.get("isError"):
        _fail(entry)
        if entry.outcome == "aborted":
            entry.settles = "aborted"
    elif entry.text == _NO_OUTPUT:
        entry.text = ""
    return entry


def _fail(result: Entry) -> None:
    result.outcome = "error"
    output, _, status = result.text.rstrip().rpartition("\n")
    if exited := _EXIT_STATUS.fullmatch(status):
        result.exit_code, result.text = int(exited[1]), output.rstrip()
    elif status in _ABORT_STATUSES:
        result.outcome, result.text = "aborted", output.rstrip()
    if result.text == _NO_OUTPUT:
        result.text = ""


def script_results(nested: object, script: Entry) -> list[Entry]:
    """The calls that a script, or any other tool, made. Of their output only errors are stored."""
    calls = nested.get("calls") if isinstance(nested, dict) else None
    results = []
    for position, made in enumerate(calls if isinstance(calls, list) else (), 1):
        if not isinstance(made, dict):
            continue
        call, error = _call(made), string(made.get("error"))
        call.id = call.id or f"{script.call_id}/{position}"
        result = Entry("result", error, "ok", call_id=call.id, script_call=call, tool=call.name)
        result.duration = _duration(made)
        if made.get("status") == "error":
            _fail(result)
            if error and script.outcome == "error" and error in script.text:
                # That failure ended the script, and belongs to one call only.
                script.outcome, script.text = "ok", script.text.partition(error)[0].rstrip()
        elif made.get("status") == "unfinished":
            result.outcome = "aborted"
        results.append(result)
    return results


def _shell(message: Record) -> Entry:
    if message.get("excludeFromContext"):
        return Entry("bookkeeping")  # The human kept it from the model on purpose.
    entry = Entry("shell", string(message.get("output")), "ok")
    entry.command = string(message.get("command"))
    code = message.get("exitCode")
    if message.get("cancelled"):
        entry.outcome = "aborted"
    elif isinstance(code, int) and code:
        entry.outcome, entry.exit_code = "error", code
    return entry


def _note(message: Record) -> Entry:
    return _content(Entry("note"), message.get("content"))


def _custom(message: Record) -> Entry:
    """oh-my-pi stores `/skill:name` so, in place of a prompt."""
    entry, details = _note(message), message.get("details")
    is_skill = message.get("customType") == "skill-prompt" and message.get("attribution") == "user"
    if is_skill and isinstance(details, dict):
        entry.kind, entry.injected, entry.skill = "human", entry.text, string(details.get("name"))
        typed = f"/skill:{entry.skill} {string(details.get('args'))}".rstrip()
        entry.text = string(details.get("prompt")) or typed
    return entry


def _summary(message: Record) -> Entry:
    entry = Entry("summary", string(message.get("summary")), usage=_usage(message))
    entry.of_branch = message.get("role", message.get("type")) in _BRANCH_SUMMARIES
    return entry


def _system(message: Record) -> Entry:
    entry = _content(Entry("system"), message.get("content"))
    sections = (message.get("sections") or {}).values()
    entry.text = "\n\n".join(filter(None, (entry.text, *map(string, sections))))
    return entry


_ROLES = {
    "user": _user,
    "assistant": _assistant,
    "toolResult": _result,
    "bashExecution": _shell,
    "custom": _custom,
    "hookMessage": _note,
    "developer": _note,
    "branchSummary": _summary,
    "compactionSummary": _summary,
    "system": _system,
}
