"""The text that stands for a tool call and its result."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice

from minerd.cut import phrases
from minerd.cut.passage import GAP
from minerd.cut.text import (
    error_lines,
    gap_mark,
    left_out,
    shorten,
    shorten_line,
    shorten_output,
    size,
)
from minerd.harnesses.entry import Entry, ToolCall
from minerd_protocol._wording.formats import format_size

# A scrubber cleans and redacts. It runs first, since shortening could leave half a secret unseen.
Scrub = Callable[[str], str]

_LONGEST_IN_LEDGER = 8000
_EXCERPT_LINES = 8
_HUNKS_COMPARED = 8


@dataclass(slots=True)
class CallLine:
    """How a call is named to a reader, and what it asked for without the words around that."""

    text: str
    # It is taken from the scrubbed line, so it can hold no secret that the line hides.
    asked: str


def call_line(call: ToolCall, scrub: Scrub, limit: int | None, *, waits: bool = False) -> CallLine:
    """`waits` says that the call only waited for its command, which an earlier one started."""
    asked, after = call.target, ""
    if call.action == "shell":
        before, after = phrases.SHELL_PROMPT, phrases.WAITING if waits else ""
    elif call.action == "other":
        before, asked = f"{call.name} ", _arguments(call, scrub)
    elif call.action == "read":
        before, after = "read ", f" ({call.extent})" if call.extent else ""
    else:
        removed = sum(_line_count(old) for old, _ in call.changes)
        added = sum(_line_count(new) for _, new in call.changes)
        change = f"-{removed} +{added}" if call.action == "edit" else f"+{added}"
        others = f", with {call.extent}" if call.extent else ""
        before, after = f"{call.action} ", f" ({change} lines{others})"
    whole = scrub(f"{before}{asked}{after}")
    line = shorten(whole.strip(), limit) if limit else whole.strip()
    asked = whole.removeprefix(before).removesuffix(after).rstrip()
    return CallLine(line.replace("\n", phrases.LINE_BREAK), asked)


def for_ledger(asked: str, limit: int | None) -> str:
    """A command or arguments, as short as on the call's line, and with none of the cut's words."""
    return shorten(gap_mark().sub(GAP, asked), limit or _LONGEST_IN_LEDGER, lambda _size: GAP)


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


def brief_result(call: ToolCall, result: Entry, scrub: Scrub) -> tuple[str, str]:
    """What is kept of the output, and the mark that stands for the rest. Either may be empty."""
    if not result.text:
        return "", ""
    if result.outcome == "error":
        return shorten_output(scrub(result.text).strip()), ""
    mark = phrases.RESULT_SIZE.format(format_size(size(result.text)))
    # What a file tool returns is the file's content, in which an error is only a word.
    if call.action not in ("shell", "other"):
        return "", mark
    return "\n".join([shorten_line(scrub(line)) for line in error_lines(result.text, 3)]), mark


def changed_lines(call: ToolCall, scrub: Scrub) -> str:
    if call.action == "edit" and not any(chain(*call.changes)):
        return scrub(_arguments(call, scrub))  # A fork's edit tool can have other arguments.
    return "\n".join(
        f"{sign} {line}"
        for change in call.changes
        for sign, text in zip("-+", change, strict=True)
        for line in scrub(text).splitlines()
    )


def revises(edit: ToolCall, earlier: ToolCall) -> bool:
    """Whether the edit replaces what the earlier one wrote, or makes its replacement again."""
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
