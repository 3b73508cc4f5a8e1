"""Tells who wrote each part of a message that has the role `user`."""

import html
import re
from dataclasses import replace

from minerd.harnesses.codex.envelope import open_envelope
from minerd.harnesses.codex.outputs import read_header
from minerd.harnesses.codex.questions import later_reply
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.flow import between, stop
from minerd.harnesses.records import Record

_TAG = re.compile(r"\s*<(permissions instructions|[\w-]+)[ >]")
_SETTING = re.compile(
    r"skills|INSTRUCTIONS|.*[_ ](?:context|instructions)|(?:app|in-app-browser)-context"
    r"|recommended_plugins|(?:collaboration|multi_agent|persistent)_mode|model_switch"
    r"|side_conversation|realtime_conversation"
)
_NOTICE = re.compile(
    r".*[_-](?:notification|reminder|notice|warning)|external_.*|hook_prompt|user_action"
    r"|rollout_budget|command_sessions"
)
_HARNESS_PROMPTS = ("goal_context", "codex_internal_context", "codex_delegation", "heartbeat")
_SCHEDULED = re.compile(r"Automation: .*\nAutomation ID: ")
_NOTICES = (
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
    "Warning: Your account was flagged",
)
_SUMMARIES = (
    "Another language model started to solve this problem",
    "You were originally given instructions from a user over one or more turns",
)
_SIDE_CHAT = re.compile(
    r"\s*Side conversation boundary\.(?:.*avoid disrupting the main thread\.\s*|.*)", re.S
)
_APPROVALS = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")
_COMMANDS = {
    "init": re.compile(r"Generate a file named AGENTS\.md that serves as a contributor guide"),
    "review": re.compile(
        r"Review the (?:current code changes \(staged, unstaged, and untracked files\)"
        r"|code changes (?:against the base branch '|introduced by commit ).*) .*rovide prioritized"
    ),
}
_MEDIA_LABEL = re.compile(r"<(?:image|audio)(?: name=.*)?>|</(?:image|audio)>")
_CAPTION = re.compile(r"The next image (?:is untrusted|shows|was attached) .* Comment \d+\.")
_SPOKEN = re.compile(r"^user: (.+)", re.M)


def user_message(item: Record) -> Entry:
    content = item["content"]
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    entries = [
        entry
        for part, author in zip(parts, _authors(item, len(parts)), strict=True)
        if part["type"].endswith("text") and not _MEDIA_LABEL.fullmatch(part["text"])
        for entry in _fragments(part["text"], author)
    ]
    images = sum(part["type"] == "input_image" for part in parts)
    own = [entry for entry in entries if entry.kind == "human"]
    if not own and not (images and "user" in _authors(item, len(parts))):
        joined = "\n".join(entry.text for entry in entries)
        return replace(entries[0], text=joined) if entries else Entry("bookkeeping")
    added = (entry.injected if entry.kind == "human" else entry.text for entry in entries)
    return replace(
        own[0] if own else Entry("human"),
        text="\n".join(entry.text for entry in own),
        injected="\n".join(filter(None, added)),
        about="\n".join(filter(None, (entry.about for entry in own))),
        picked=len(own) == 1 and own[0].picked,
        images=images,
    )


def _authors(item: Record, parts: int) -> list[str]:
    """Newer versions say where each part came from. Otherwise it is taken to be the user's."""
    facts = item.get("internal_chat_message_metadata_passthrough") or {}
    authors = [
        "schedule" if kind.startswith("user.heartbeat") else kind.partition(".")[0]
        for kind in facts.get("content_item_kinds") or ()
    ]
    if len(authors) != parts:
        named = set(authors) - {"unknown"}
        authors = ["user" if "user" in named else min(named, default="user")] * parts
    for position, about in enumerate((facts.get("content_item_metadata") or [])[:parts]):
        if authors[position] == "unknown" and (origin := (about or {}).get("provenance")):
            authors[position] = string(origin.get("type")) or "unknown"
    return ["user" if author == "unknown" else author for author in authors]


def _fragments(text: str, author: str) -> list[Entry]:
    """Blocks of context can stand before the human's words in one part."""
    blocks, start = [], 0
    while (opening := _TAG.match(text, start)) and _SETTING.fullmatch(tag := opening[1]):
        end = text.find(closing := f"</{tag}>", start)
        # A sentence that goes on after the tag is about it.
        if end < 0 or text[end + len(closing) : end + len(closing) + 1] not in ("\n", "<"):
            break
        end += len(closing)
        if tag in _HARNESS_PROMPTS or len(text.rstrip()) == end:
            break
        blocks.append(Entry("system", text[start:end].strip()))
        start = end
    entry = _fragment(text[start:].lstrip("\n") if start else text)
    if entry.kind != "human":
        return [replace(entry, text=text) if blocks else entry]
    if author != "user":
        return [Entry("prompt" if author == "schedule" else "note", text)]
    return [*blocks, entry]


def _fragment(text: str) -> Entry:
    """Codex wraps most of what it writes itself in a tag."""
    opening = _TAG.match(text)
    tag = opening[1] if opening and text.rstrip().endswith(f"</{opening[1]}>") else ""
    if tag and (entry := _tagged(tag, text)):
        return entry
    if text.startswith("# AGENTS.md instructions"):
        return Entry("system", text)
    if text.startswith(_NOTICES) or _CAPTION.match(text):
        return Entry("note", text)
    if text.startswith(_SUMMARIES):
        return Entry("summary", text)
    if _SCHEDULED.match(text):
        return Entry("prompt", text)
    if preamble := _SIDE_CHAT.match(text):
        question = text[preamble.end() :]
        return Entry("human", question, injected=preamble[0]) if question else Entry("system", text)
    if text.lstrip().startswith(_APPROVALS):
        return _approval(text)
    if not (entry := open_envelope(text)):
        return _typed(text)
    return _approval(text) if entry.text.startswith(_APPROVALS) else entry


def _approval(text: str) -> Entry:
    """The human pressed a button, which sent the agent's own plan back to it."""
    return Entry("human", "[approved the plan]", picked=True, injected=text)


def _typed(text: str) -> Entry:
    for name, expansion in _COMMANDS.items():
        if expansion.match(text):
            return Entry("human", f"/{name}", injected=text, slash_command=name)
    return Entry("human", text, picked=text == "Implement the plan.")


def _tagged(tag: str, text: str) -> Entry | None:
    if tag == "user_shell_command":
        return _shell(between(text, tag))
    if tag == "skill":
        return Entry("note", text, skill=text.partition("<name>")[2].partition("</name>")[0])
    if tag == "turn_aborted":
        return stop()
    if tag == "send_user_message_question_reply":
        return later_reply(between(text, tag))
    if tag == "realtime_delegation":
        return _spoken(text)
    if tag in _HARNESS_PROMPTS:
        return Entry("prompt", text)
    if _SETTING.fullmatch(tag):
        return Entry("system", text)
    return Entry("note", text) if _NOTICE.fullmatch(tag) else None


def _shell(text: str) -> Entry:
    command, _, result = text.partition("</command>")
    header, _, output = between(result, "result").partition("\nOutput:\n")
    entry = Entry("shell", output.rstrip(), command=command.partition(">")[2].strip())
    read_header(entry, header)
    entry.outcome = "error" if entry.exit_code else "ok"
    entry.exit_code = entry.exit_code or None
    return entry


def _spoken(text: str) -> Entry:
    """A voice model hands over a request, with a transcript of what both sides said."""
    said = "\n".join(_SPOKEN.findall(between(text, "transcript_delta")))
    if not said and between(text, "source"):
        return Entry("note", text)  # The call has ended, and the input only says so.
    return Entry("human", html.unescape(said or between(text, "input")), injected=text)
