"""The text that stands for a tool call and its result."""

import json
from collections.abc import Callable
from itertools import chain, islice

from minerd.cut.text import error_lines, left_out, shorten, shorten_line, shorten_output, size
from minerd.harnesses.entry import Entry, ToolCall
from minerd_protocol._wording.display import format_size

# Cleans and redacts. It runs before any shortening, which could leave half a secret unrecognised.
Scrub = Callable[[str], str]

WAITED = "waiting for the command that was started earlier"

_EXCERPT_LINES = 8
_HUNKS_COMPARED = 8


def call_line(call: ToolCall, scrub: Scrub, limit: int | None) -> str:
    if call.action == "shell":
        line = f"$ {call.target}"
    elif call.action == "other":
        line = f"{call.name} {_arguments(call, scrub)}"
    elif call.action == "read":
        line = f"read {call.target} ({call.extent})" if call.extent else f"read {call.target}"
    else:
        removed = sum(_line_count(old) for old, _ in call.changes)
        added = sum(_line_count(new) for _, new in call.changes)
        change = f"-{removed} +{added}" if call.action == "edit" else f"+{added}"
        others = f", with {call.extent}" if call.extent else ""
        line = f"{call.action} {call.target} ({change} lines{others})"
    line = scrub(line).strip()
    return (shorten(line, limit) if limit else line).replace("\n", " ⏎ ")


def _arguments(call: ToolCall, scrub: Scrub) -> str:
    """Strings are scrubbed before they are escaped: an escaped line break can hide a secret."""

    def scrubbed(value: object) -> object:
        if isinstance(value, dict):
            return {key: scrubbed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [scrubbed(item) for item in value]
        return scrub(value) if isinstance(value, str) else value

    try:
        return json.dumps(scrubbed(call.arguments), ensure_ascii=False)
    except RecursionError:
        return "[arguments left out: nested too deeply]"


def _line_count(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n")) if text else 0


def brief_result(call: ToolCall, result: Entry, scrub: Scrub) -> str:
    if not result.text:
        return ""
    if result.outcome == "error":
        return shorten_output(scrub(result.text).strip())
    mark = f"[result: {format_size(size(result.text))}]"
    # What a file tool returns is the file's content, in which an error is only a word.
    if call.action not in ("shell", "other"):
        return mark
    lines = (shorten_line(scrub(line)) for line in error_lines(result.text, 3))
    return "\n".join((*lines, mark))


def changed_lines(call: ToolCall, scrub: Scrub) -> str:
    if call.action == "edit" and not any(chain(*call.changes)):
        return scrub(_arguments(call, scrub))  # A fork's edit tool, with arguments of its own.
    return "\n".join(
        f"{sign} {line}"
        for change in call.changes
        for sign, text in zip("-+", change, strict=True)
        for line in scrub(text).splitlines()
    )


def revises(edit: ToolCall, earlier: ToolCall) -> bool:
    """It replaces what the earlier edit wrote, or makes the same replacement again."""
    return edit.target == earlier.target and any(
        old and (old in written or old == replaced)
        for old, _ in edit.changes[:_HUNKS_COMPARED]
        for replaced, written in earlier.changes[:_HUNKS_COMPARED]
    )


def edit_excerpt(call: ToolCall, scrub: Scrub) -> str:
    """The first lines that the call removed and added, without those that it left as they were."""
    removed: list[str] = []
    added: list[str] = []
    gone = 0
    for old, new in call.changes:
        old, new = scrub(old), scrub(new)
        gone += sum(size(text) + (not text.endswith("\n")) for text in (old, new) if text)
        before, after = old.splitlines(), new.splitlines()
        same = set(before).intersection(after)
        removed += islice((f"- {line}" for line in before if line not in same), _EXCERPT_LINES)
        added += islice((f"+ {line}" for line in after if line not in same), _EXCERPT_LINES)
    kept = removed[: _EXCERPT_LINES // 2], added[:_EXCERPT_LINES]
    gone -= sum(size(line) - 1 for line in chain(*kept))
    lines = [shorten_line(line) for line in chain(*kept)]
    return "\n".join([*lines, left_out(gone)] if gone > 0 else lines)
