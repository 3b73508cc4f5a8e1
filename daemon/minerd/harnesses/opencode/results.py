"""A call's result, with what the human did in its dialog. Damage raises one of MISSHAPEN."""

import re

from minerd.harnesses.answered import answered
from minerd.harnesses.entry import Entry, ToolCall
from minerd.harnesses.fields import milliseconds, string
from minerd.harnesses.flow import elapsed, replies, stop
from minerd.harnesses.records import Record

_REJECTED = re.compile(
    r"(?:Error: )?The user (?:rejected permission|declined this tool call|dismissed this question)"
)
_FEEDBACK = "with the following feedback:"
_CUT_SHORT = re.compile(r"(?:Error: )?Tool execution (?:aborted|interrupted|was interrupted)")
_EXIT_LINE = re.compile(r"Exited with code -?\d+")


def result_entries(call: ToolCall, part: Record) -> list[Entry]:
    """None for a call that never ended."""
    state, times = part["state"], part.get("time") or {}
    if state["status"] not in ("completed", "error"):
        return []
    start, end = (milliseconds(times.get(name)) for name in ("created", "completed"))
    result = Entry("result", outcome="ok", call_id=call.id, duration=elapsed(start, end), time=end)
    details = state.get("metadata") or {}
    if state["status"] == "error":
        return _failed(result, state["error"], details)
    content = state.get("content") or []
    texts = [each["text"] for each in content if each["type"] == "text"]
    result.images = sum(string(each.get("mime")).startswith("image/") for each in content)
    if call.action == "shell":
        texts = [text for text in texts if not _EXIT_LINE.fullmatch(text)]
        if type(code := details.get("exit")) is int and code:
            result.outcome, result.exit_code = "error", code
        elif "User aborted the command" in (ending := "".join(texts)[-300:]):
            result.outcome = "aborted"
        elif code is None and "terminated command after exceeding timeout" in ending:
            result.outcome = "error"
    result.text = "\n".join(texts)
    return [result, *(_answers(call, details) if call.name == "question" else ())]


def _failed(result: Entry, error: Record, details: Record) -> list[Entry]:
    text, kind = string(error.get("message")), error.get("type")
    # Version 2 gives the reason that was typed, and nothing else.
    is_corrected = kind == "permission.rejected" and not text.startswith("Permission denied")
    if _REJECTED.match(text) or is_corrected:
        result.outcome, result.rejected = "aborted", True
        reason = text.partition(_FEEDBACK)[2] if _REJECTED.match(text) else text
        return [result, stop(result), *replies(result, [reason.strip()])]
    is_cut_short = kind == "aborted" or details.get("interrupted") or _CUT_SHORT.match(text)
    result.outcome, result.text = "aborted" if is_cut_short else "error", text
    return [result]


def _answers(call: ToolCall, details: Record) -> list[Entry]:
    entries, questions = [], call.arguments.get("questions")
    asked = questions if isinstance(questions, list) else []
    for question, given in zip(asked, details.get("answers") or [], strict=False):
        options = {each["label"] for each in question.get("options") or ()}
        picked, typed = [a for a in given if a in options], [a for a in given if a not in options]
        entries += answered(string(question.get("question")), picked, typed)
    return entries
