"""A call's result, with what the human did in its dialog. Damage raises one of MISSHAPEN."""

import json
import re
from contextlib import suppress

from minerd.harnesses.answered import answered
from minerd.harnesses.entry import Entry, ToolCall
from minerd.harnesses.fields import MISSHAPEN, milliseconds, string
from minerd.harnesses.flow import stop
from minerd.harnesses.records import Record

_REJECTED = ("User denied execution", "User did not allow tool call")
_OPENING, _CLOSING = "<untrusted_context>\n", "\n</untrusted_context>"
# The lines that follow a command's output. Old versions write each of them, most as `(none)`.
_TRAILER = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_OUTPUT = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?Output: (?:\(empty\)$)?", re.S | re.M)


def response_of(call: Record) -> tuple[str, int]:
    """Its text, and the number of its images."""
    parts = call.get("result") or []
    parts = [
        part for part in (parts if isinstance(parts, list) else [parts]) if isinstance(part, dict)
    ]
    responses = [
        part["functionResponse"]["response"] for part in parts if "functionResponse" in part
    ]
    texts = (string(each.get("error") or each.get("output")) for each in responses)
    text = "\n".join(each.removeprefix(_OPENING).removesuffix(_CLOSING) for each in texts)
    return text, sum("inlineData" in part for part in parts)


def result_entries(call: ToolCall, record: Record) -> list[Entry]:
    """None for a call that never ended."""
    if (status := record["status"]) not in ("success", "error", "cancelled"):
        return []
    text, images = response_of(record)
    result = Entry("result", text or string(record.get("resultDisplay")), "ok", images=images)
    result.call_id, result.time = call.id, milliseconds(record.get("timestamp"))
    if status == "cancelled":
        result.outcome, result.text = "aborted", ""
        result.rejected = any(reason in text[:200] for reason in _REJECTED)
        return [result, stop(result)] if result.rejected else [result]
    if call.action == "shell":
        _take_trailer(result)
    if status == "error":
        result.outcome = "error"
    return [result, *(_answers(call, text) if call.name == "ask_user" else ())]


def _take_trailer(result: Entry) -> None:
    if not (opening := _OUTPUT.match(result.text)):
        return
    lines, told = result.text[opening.end() :].split("\n"), dict[str, str]()
    while len(lines) > 1 and (found := _TRAILER.fullmatch(lines[-1])) and found[1] not in told:
        if found[1] == "Error" and "Signal" not in told:  # It is the command's own.
            break
        told[found[1]] = found[2].replace("(none)", "")
        lines.pop()
    result.text = "\n".join(filter(None, ["\n".join(lines), told.get("Error")]))
    if re.fullmatch(r"-?[1-9]\d{0,9}", code := told.get("Exit Code", "")):
        result.outcome, result.exit_code = "error", int(code)
    elif told.get("Signal", "") not in ("", "0") or told.get("Error"):
        result.outcome = "error"


def _answers(call: ToolCall, text: str) -> list[Entry]:
    entries, questions = [], call.arguments.get("questions")
    with suppress(*MISSHAPEN):
        given = json.loads(text)["answers"]
        for number, question in enumerate(questions if isinstance(questions, list) else ()):
            answer = string(given.get(str(number)))
            options = {each["label"] for each in question.get("options") or ()} | {"Yes", "No"}
            is_picked = answer in options or set(answer.split(", ")) <= options
            entries += answered(
                string(question["question"]), [answer] * is_picked, [answer] * (not is_picked)
            )
    return entries
