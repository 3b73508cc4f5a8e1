"""A tool's result, with what the human did in its dialog. Damage raises one of MISSHAPEN."""

import re
from collections.abc import Mapping, Sequence

from minerd.harnesses.claude_code.inputs import (
    INTERRUPTED,
    prompt_entries,
    texts_of,
    without_context,
)
from minerd.harnesses.claude_code.origins import has_no_terminal
from minerd.harnesses.claude_code.questions import LEFT_DIALOG, Question, answers, answers_so_far
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.flow import between, replies, stop
from minerd.harnesses.records import Record

_REJECTED = re.compile(
    r"The user doesn't want to (?:proceed with this tool use|take this action)"
    r"|The agent proposed a plan that was rejected by the user"
    r"|Permission for this tool use was denied.{0,200} The user said:"
)
# The harness dropped the call, through no fault of the call's and not at the human's word.
_CANCELLED = ("Sibling tool call errored", "Cancelled: parallel tool call", "[Tool call ")
_REASON = re.compile(r"[Tt]he user (?:said|provided the following reason for the rejection):\s*")
_AFTER_REASON = "\n\nNote: The user's next message"
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,9})(?:\n|\Z)")
_NO_OUTPUT = re.compile(r"\(\w+ completed with no output\)")


def to_entries(record: Record, questions: Mapping[str, Sequence[Question]]) -> list[Entry]:
    """Those of any `user` record. `questions` are the open ones, by their call's id."""
    content = record["message"]["content"]
    if isinstance(content, str):
        return prompt_entries(content, record)
    results = [block for block in content if block["type"] == "tool_result"]
    if not results:
        return prompt_entries(content, record)
    entries = [entry for block in results for entry in _result(block, record, questions)]
    # Beside a result stands what the human typed while approving the call.
    rest = [block for block in content if block["type"] != "tool_result"]
    for entry in prompt_entries(rest, record) if texts_of(rest)[0] else ():
        entry.queued = entry.kind in ("human", "prompt")
        entries.append(entry)
    return entries


def _result(
    block: Record, record: Record, questions: Mapping[str, Sequence[Question]]
) -> list[Entry]:
    texts, images = texts_of(block.get("content"))
    text = "\n".join(texts)
    if "<system-reminder" in text:
        text = without_context(text).own
    entry = Entry("result", text, "ok", images=images, call_id=string(block.get("tool_use_id")))
    asked = questions.get(entry.call_id)
    if not block.get("is_error"):
        if _NO_OUTPUT.fullmatch(text):
            entry.text = ""
        outcome = record.get("toolUseResult")
        if asked is None and not (isinstance(outcome, dict) and "questions" in outcome):
            return [entry]
        return [entry, *answers(asked or (), text, outcome)]
    entry.outcome = "error"
    if text.startswith("<tool_use_error>"):
        text = between(text, "tool_use_error") or text
    if exited := _EXIT_CODE.match(text):
        entry.exit_code, text = int(exited[1]), text[exited.end() :]
    if mark := INTERRUPTED.match(text):
        entry.outcome, entry.exit_code, entry.text = "aborted", None, text[mark.end() :]
        return [entry, stop(entry)]
    entry.text = text
    if not exited and _is_rejection(text, record):
        if _REJECTED.match(text) or not has_no_terminal(record):  # A program's wording is kept.
            entry.outcome, entry.text = "aborted", ""
            entry.rejected = True
        reason = _reason(text, record)
        if reason.startswith(LEFT_DIALOG):
            return [entry, *answers_so_far(asked or (), reason), stop(entry)]
        return [entry, stop(entry), *replies(entry, [reason])]
    if not exited and text.startswith(_CANCELLED):
        entry.outcome = "aborted"
    return [entry]


def _is_rejection(text: str, record: Record) -> bool:
    """A call that there was nobody to ask about is stored as "user-rejected" too."""
    if record.get("toolDenialByPerson"):
        return True
    if record.get("toolDenialUnanswered"):
        return False
    decision = record.get("permissionDecision")
    is_refusal = isinstance(decision, dict) and decision.get("decision") != "accept"
    if is_refusal and (source := string(record["permissionDecision"].get("source"))):
        return source.startswith("user")
    if _REJECTED.match(text):
        return True
    return record.get("toolDenialKind") == "user-rejected" and not has_no_terminal(record)


def _reason(rejection: str, record: Record) -> str:
    reason = string(record.get("userFeedback"))
    if not reason and (found := _REASON.search(rejection, 0, 400)):
        reason = rejection[found.end() :].partition(_AFTER_REASON)[0].strip()
    return reason
