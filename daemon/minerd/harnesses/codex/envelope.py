"""The sections that Codex's app and IDE extension put before a request, in the same text."""

import re

from minerd.harnesses.codex.calls import parsed
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.flow import between

_REQUEST = re.compile(r"^## My request( for Codex)?:\s*", re.M)
_TITLES = (
    "Response annotations|Selected text|Diff comments|Browser comments|Context from my IDE"
    "|(?:Files|Applications) (?:mentioned|pasted) by|In app browser|Chrome tabs|Page context"
    "|Worktree instructions|Failing PR checks|Pull request (?:merge conflict|repair|fix)"
    "|MCP app context|Open LaTeX document|Suggested artifact action|Review findings"
    "|Code review guidelines|Prior conversation with|Referenced (?:chats|ChatGPT)"
)
# The app begins a section with a line break, which it trims from what a person types.
_OPENING = re.compile(
    rf"\s*(?:##? (?:{_TITLES}|My request)|<(?:page-comment|in-app-browser)-context)|\n##? .*:\n"
)
_SECTION = re.compile(rf"^(?=##? (?:{_TITLES})|</?(?:page-comment|in-app-browser)-context)", re.M)
_COMMENT = re.compile(r"^## (?:User Comment|Comment|Requested annotation) \d+\n", re.M)
_COMMENT_TEXT = re.compile(r"^Comment:\n", re.M)
_FROM_PULL_REQUEST = re.compile(r"^Pull request(?: discussion)?: ", re.M)
_SELECTION = re.compile(r"^## Selection \d+(?:: )?", re.M)
_BUTTONS = ("## Code review guidelines", "## Pull request fix")


def open_envelope(text: str) -> Entry | None:
    """The human's comments and request, if the text is such a message."""
    request = _REQUEST.search(text)
    if not request or not (request[1] or _OPENING.match(text)):
        return None
    own: list[str] = []
    about: list[str] = []
    injected = ""
    for section in _SECTION.split(text[: request.start()]):
        if section.startswith("# Response annotations"):
            remarks = _annotations(section)
        elif section.startswith(("# Diff comments", "# Browser comments")):
            remarks = [_comment(block) for block in _COMMENT.split(section)[1:]]
        elif section.startswith("# Selected text"):
            remarks = [(block, "") for block in _SELECTION.split(section)[1:]]
        else:
            remarks = []
        about += [subject.strip() for subject, _ in remarks]
        own += [remark.strip() for _, remark in remarks]
        injected += "" if remarks else section
    return Entry(
        "human",
        "\n\n".join(filter(None, [*own, text[request.end() :]])),
        injected=injected if injected.strip() else "",
        about="\n\n".join(filter(None, about)),
        picked=text.lstrip().startswith(_BUTTONS),
    )


def _annotations(section: str) -> list[tuple[str, str]]:
    items = parsed(between(section, "response-annotations"))
    return [
        (string(item.get("text")), string(item.get("annotation")))
        for item in (items if isinstance(items, list) else ())
        if isinstance(item, dict)
    ]


def _comment(block: str) -> tuple[str, str]:
    """What was commented on, and the human's words. A pull request's comment is a reviewer's."""
    block, _, guidance = block.partition("\nAdditional user guidance:\n")
    subject, *comment = _COMMENT_TEXT.split(block, maxsplit=1)
    if guidance or _FROM_PULL_REQUEST.search(subject):
        return block, guidance
    return subject, "".join(comment)
