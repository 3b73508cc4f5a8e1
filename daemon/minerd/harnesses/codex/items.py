"""Turns what passed between Codex and the model into entries. Damage raises one of MISSHAPEN."""

import re
from dataclasses import replace

from minerd.harnesses.codex.calls import parsed, to_call
from minerd.harnesses.codex.outputs import read_header
from minerd.harnesses.entry import Entry, Outcome
from minerd.harnesses.fields import string
from minerd.harnesses.flow import between, stop
from minerd.harnesses.records import Record

_TAG = re.compile(r"\s*<(permissions instructions|[\w-]+)[ >]")
_SETTING = re.compile(
    r"skills|INSTRUCTIONS|.*[_ ](?:context|instructions)|recommended_plugins|collaboration_mode"
)
_NOTICE = re.compile(
    r".*[_-](?:notification|reminder|notice|warning)|external_.*|hook_prompt|user_action"
)
_HARNESS_PROMPTS = ("goal_context", "codex_internal_context", "codex_delegation", "heartbeat")
_NOTICES = (
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
    "Warning: Your account was flagged",
)
_SUMMARIES = (
    "Another language model started to solve this problem",
    "You were originally given instructions from a user over one or more turns",
)
_CONTEXT_BEFORE_REQUEST = ("# Context from my IDE", "# Files mentioned by", "# In app browser")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:\s*", re.M)
_IMAGE_LABEL = re.compile(r"<image(?: name=.*)?>|</image>")
# The provider runs these itself, so no result is stored.
HOSTED_TOOLS = ("web_search", "image_generation")


def to_entries(item: Record) -> list[Entry]:
    kind = item["type"]
    if kind == "message":
        return [_message(item)]
    if kind == "reasoning":
        parts = [*(item.get("summary") or ()), *(item.get("content") or ())]
        thinking = "\n".join(string(part.get("text")) for part in parts)
        return [Entry("assistant", outcome="ok", thinking=thinking)]
    if kind == "agent_message":
        return [Entry("prompt", "\n".join(_texts(item)))]
    if kind.endswith("_call"):
        entry = Entry("assistant", outcome="ok", calls=[to_call(item)])
        if kind.removesuffix("_call") not in HOSTED_TOOLS:
            return [entry]
        outcome: Outcome = "error" if item.get("status") == "failed" else "ok"
        return [entry, Entry("result", outcome=outcome, call_id=entry.calls[0].id)]
    return [Entry("bookkeeping")]


def _sources(item: Record) -> set[str]:
    """Newer versions say where each part of a message came from."""
    facts = item.get("internal_chat_message_metadata_passthrough") or {}
    return {kind.partition(".")[0] for kind in facts.get("content_item_kinds") or ()} - {"unknown"}


def _texts(item: Record) -> list[str]:
    content = item["content"]
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content if part["type"].endswith("text")]


def _message(item: Record) -> Entry:
    texts = _texts(item)
    text = "\n".join(texts)
    if item["role"] == "assistant":
        if text.startswith('{"author":') and isinstance(letter := parsed(text), dict):
            return Entry("prompt", string(letter.get("content")))
        final = item.get("phase") != "commentary"
        return Entry("assistant", text, "ok", settles="completed" if final else None)
    if item["role"] != "user":
        return Entry("system", text)
    entries = [_fragment(text) for text in texts if not _IMAGE_LABEL.fullmatch(text)]
    images = sum(isinstance(p, dict) and p["type"] == "input_image" for p in item["content"])
    own = [entry for entry in entries if entry.kind == "human"]
    if not own and not images:
        joined = "\n".join(entry.text for entry in entries)
        return replace(entries[0], text=joined) if entries else Entry("bookkeeping")
    text = "\n".join(entry.text for entry in own)
    if (sources := _sources(item)) and "user" not in sources:
        return Entry("note", text)
    added = (entry.injected if entry.kind == "human" else entry.text for entry in entries)
    return Entry("human", text, injected="\n".join(filter(None, added)), images=images)


def _fragment(text: str) -> Entry:
    """One part of a `user` message. Codex wraps those that it writes itself in a tag."""
    opening = _TAG.match(text)
    tag = opening[1] if opening and text.rstrip().endswith(f"</{opening[1]}>") else ""
    if tag == "user_shell_command":
        command, _, result = between(text, tag).partition("</command>")
        header, _, output = between(result, "result").partition("\nOutput:\n")
        entry = Entry("shell", output.rstrip(), command=command.partition(">")[2].strip())
        read_header(entry, header)
        entry.outcome = "error" if entry.exit_code else "ok"
        entry.exit_code = entry.exit_code or None
        return entry
    if tag == "skill":
        return Entry("note", text, skill=text.partition("<name>")[2].partition("</name>")[0])
    if tag == "turn_aborted":
        return stop()
    if tag == "send_user_message_question_reply" and (replies := parsed(between(text, tag))):
        return Entry("human", "\n\n".join(string(reply["answer"]) for reply in replies))
    if tag in _HARNESS_PROMPTS:
        return Entry("prompt", text)
    if _SETTING.fullmatch(tag) or text.startswith("# AGENTS.md instructions"):
        return Entry("system", text)
    if _NOTICE.fullmatch(tag) or text.startswith(_NOTICES):
        return Entry("note", text)
    if text.startswith(_SUMMARIES):
        return Entry("summary", text)
    if text.lstrip().startswith(_CONTEXT_BEFORE_REQUEST) and (request := _REQUEST.search(text)):
        return Entry("human", text[request.end() :], injected=text[: request.start()])
    return Entry("human", text)
