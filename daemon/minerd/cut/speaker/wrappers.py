"""The tagged blocks that front ends put before and after what the human typed."""

import re

from minerd.cut.spans import Stretch

# People write tags too, such as <context> or <task>. A program's have a name of several words.
_PROGRAM_WORDS = frozenset(
    "system context reminder notification hook internal ide environment metadata additional"  # noqa: SIM905
    " attached attachments injected untrusted instruction instructions editor selection".split()
)
_NAME = r"[a-zA-Z][\w-]{0,60}"
_OPENING = re.compile(rf"\s*<({_NAME})( [^<>\n]{{0,1000}})?>")
_CLOSING = re.compile(rf"</({_NAME})>\Z")
_LONGEST_CLOSING = 64
_MOST_BLOCKS = 50
# Some front ends tag the human's words instead, on lines of their own.
_REQUEST = re.compile(r"^<(user[_-](?:query|question|message|request|prompt))>", re.I | re.M)


def wrapped_parts(text: str) -> list[Stretch]:
    """A block in the midst of the text is being quoted, and stays the human's."""
    start, end = 0, len(text.rstrip())
    for _ in range(_MOST_BLOCKS):
        opening = _OPENING.match(text, start, end)
        if not opening or not _is_programs(opening[1], opening[2]):
            break
        if (found := text.find(f"</{opening[1]}>", opening.end(), end)) < 0:
            break
        start = found + len(opening[1]) + len("</>")
    for _ in range(_MOST_BLOCKS):
        closing = _CLOSING.search(text, max(start, end - _LONGEST_CLOSING), end)
        if not closing or (found := text.rfind(f"\n<{closing[1]}", start, end)) < 0:
            break
        opening = _OPENING.match(text, found, end)
        if not opening or opening[1] != closing[1] or not _is_programs(opening[1], opening[2]):
            break
        end = max(start, len(text[:found].rstrip()))
    if request := _tagged_request(text, start, end):
        start, end = request
    return [
        (first, last) for first, last in ((0, start), (end, len(text))) if text[first:last].strip()
    ]


def _is_programs(name: str, attributes: str | None) -> bool:
    words = re.split("[_-]", name.lower())
    is_elaborate = len(words) > 1 or bool(attributes) or words == ["system"]
    return is_elaborate and not _PROGRAM_WORDS.isdisjoint(words)


def _tagged_request(text: str, start: int, end: int) -> Stretch | None:
    """It counts only if nothing but other blocks stands around it."""
    if not text[start:end].lstrip().startswith("<") or text[end - 1] != ">":
        return None
    opening = _REQUEST.search(text, start, end)
    if opening and (found := text.rfind(f"</{opening[1]}>", opening.end(), end)) >= 0:
        return opening.end(), found
    return None
