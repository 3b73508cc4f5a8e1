"""What is stored under the type `user`. Damage raises one of MISSHAPEN."""

import re
from typing import Any

from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import required_text
from minerd.harnesses.flow import between
from minerd.harnesses.records import Record

_CONTEXT = ("<session_context>", "<hook_context>", "This is the Gemini CLI. We are setting up")
_NUDGES = ("System: Please continue.", "System: Potential loop detected", "<state_snapshot>")
_STEERING = "User steering update:"
_FILES = "--- Content from referenced files ---"
_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\n"
    r"This produced the following result:\n```\n(?:Command exited with code (\d{1,9})\.\n?)?",
    re.S,
)


def texts_of(content: Any) -> list[str]:
    parts = content if isinstance(content, list) else [content] if content else []
    texts = (each if isinstance(each, str) else each.get("text", "") for each in parts)
    return [required_text(text) for text in texts if text]


def prompt_entries(message: Record) -> list[Entry]:
    """None for the results of calls, which the answer that made them has too."""
    content = message["content"]
    parts = (
        [each for each in content if isinstance(each, dict)] if isinstance(content, list) else []
    )
    texts, images = texts_of(content), sum("inlineData" in part for part in parts)
    if steering := [between(text, "user_input") for text in texts if text.startswith(_STEERING)]:
        return [Entry("human", text.strip(), queued=True) for text in steering]
    if any("functionResponse" in part for part in parts):
        return []
    if texts and (ran := _COMMAND.match(texts[0])):
        output = texts[0][ran.end() :].removesuffix("```").rstrip()
        code = int(ran[2]) if ran[2] else None
        return [Entry("shell", output, "error" if code else "ok", command=ran[1], exit_code=code)]
    sent = "\n".join(text for text in texts if not text.startswith(_CONTEXT))
    context = "\n".join(text for text in texts if text.startswith(_CONTEXT))
    own, mark, files = sent.partition(_FILES)
    # What was sent has files and commands expanded.
    typed = "\n".join(texts_of(message.get("displayContent"))) or own.strip()
    if not (typed or images):
        return [Entry("system", context)] if context else []
    if typed.startswith(_NUDGES):
        return [Entry("note", typed)]
    command = re.match(r"/([\w:-]+)(?:\s|$)", typed) if typed != own.strip() else None
    entry = Entry("human", typed, images=images, slash_command=command[1] if command else "")
    entry.injected = "\n".join(filter(None, [own if command else "", mark + files, context]))
    return [entry]
