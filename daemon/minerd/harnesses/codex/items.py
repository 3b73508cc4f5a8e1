"""Turns what passed between Codex and the model into entries. Damage raises one of MISSHAPEN."""

import re

from minerd.harnesses.codex.calls import parsed, to_call
from minerd.harnesses.codex.messages import user_message
from minerd.harnesses.entry import Entry, Outcome
from minerd.harnesses.fields import string
from minerd.harnesses.records import Record

# The provider runs these itself, so no result is stored.
HOSTED_TOOLS = ("web_search", "image_generation")
# The app acts on these, and does not show them. A `::code-comment` is part of the answer.
_DIRECTIVE = re.compile(r"::(?!code-comment)[a-z][a-z-]*\{.*\}\s*")
_CITATIONS = "<oai-mem-citation>", "</oai-mem-citation>"


def to_entries(item: Record) -> list[Entry]:
    kind = item["type"]
    if kind == "message":
        return [_message(item)]
    if kind == "reasoning":
        parts = [*(item.get("summary") or ()), *(item.get("content") or ())]
        thinking = "\n".join(string(part.get("text")) for part in parts)
        return [Entry("assistant", outcome="ok", thinking=thinking)]
    if kind == "agent_message":
        return [Entry("prompt", text_of(item))]
    if kind.endswith("_call"):
        entry = Entry("assistant", outcome="ok", calls=[to_call(item)])
        if kind.removesuffix("_call") not in HOSTED_TOOLS:
            return [entry]
        outcome: Outcome = "error" if item.get("status") == "failed" else "ok"
        return [entry, Entry("result", outcome=outcome, call_id=entry.calls[0].id)]
    return [Entry("bookkeeping")]


def text_of(item: Record) -> str:
    content = item["content"]
    if isinstance(content, str):
        return content
    return "\n".join([part["text"] for part in content if part["type"].endswith("text")])


def _message(item: Record) -> Entry:
    if item["role"] == "user":
        return user_message(item)
    text = text_of(item)
    if item["role"] != "assistant":
        return Entry("system", text)
    if text.startswith('{"author":') and isinstance(letter := parsed(text), dict):
        return Entry("prompt", string(letter.get("content")))
    final = item.get("phase") != "commentary"
    return Entry(
        "assistant", _without_directives(text), "ok", settles="completed" if final else None
    )


def _without_directives(text: str) -> str:
    """An answer without its last lines that are meant for the app, unless they are all of it."""
    if not text.rstrip().endswith(("}", _CITATIONS[1])):
        return text
    lines = text.rstrip().split("\n")
    while lines:
        if lines[-1] == _CITATIONS[1] and _CITATIONS[0] in lines:
            while lines.pop() != _CITATIONS[0]:
                pass
        elif not lines[-1].strip() or _DIRECTIVE.fullmatch(lines[-1]):
            lines.pop()
        else:
            break
    kept = "\n".join(lines)
    return kept if kept and len(kept) < len(text.rstrip()) else text
