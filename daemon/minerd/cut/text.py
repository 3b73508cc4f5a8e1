"""Makes untrusted text safe to show, and shortens it with a mark that says how much is gone."""

import re
from collections.abc import Callable
from functools import cache

import re2

from minerd.cut import phrases
from minerd.cut.passage import Span
from minerd_protocol._wording.formats import format_size, printable

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_PLAIN = bytes(range(0x20, 0x7F)) + b"\n\t"
# This finds data URLs and the like, since image data is never copied, wherever it stands.
_INLINE_DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")
_ERROR_LINE = re2.compile(
    rb"(?m)^[ \t]*(?:(?i:error|fatal)(?:\[\w+\])?:|\w+(?:Error|Exception)(?: \[\w+\])?: |ERROR "
    rb"|panic: |Traceback \(|(?:--- )?FAIL(?:ED)?[ :\t]|npm (?:ERR!|error)|not ok |E   |"
    rb"\xc3\x97 |\xe2\x9c\x96 |\xe2\x9c\x97 )"
    rb"|: (?:fatal )?error[ :]| - error TS|: command not found|: No such file or directory"
    rb"|: Permission denied"
)
_LINE_CHARACTERS = 240


def clean(text: str) -> str:
    """Leave newlines as the only line break, and no other control character than the tab."""
    if ";base64," in text:
        text = _INLINE_DATA.sub(lambda data: left_out(len(data[0])), text)
    unusual = text.encode().translate(None, _PLAIN)
    if not unusual or unusual.decode().isprintable():
        return text
    return printable(_LINE_BREAK.sub("\n", _COLOUR.sub("", text)))


def size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def left_out(byte_count: int) -> str:
    return phrases.LEFT_OUT.format(format_size(byte_count))


def gap_mark() -> re.Pattern[str]:
    """Matches what `left_out` writes, however that is worded.

    Gaps are made at several steps, with redaction in between, so their places are known only once
    a text is finished. The cut then finds them with this, and stores them in the ledger.
    """
    return _with_any_size(phrases.LEFT_OUT)


@cache
def _with_any_size(phrase: str) -> re.Pattern[str]:
    before, after = map(re.escape, phrase.split("{}"))
    return re.compile(rf"{before}[\d.,]+ [A-Z]?B{after}")


def spans_between(marks: re.Pattern[str], text: str, start: int, end: int) -> list[Span]:
    """The stretches of `text[start:end]` that the marks leave."""
    spans: list[Span] = []
    if start >= end:
        return spans
    for mark in marks.finditer(text, start, end):
        if mark.start() > start:
            spans.append([start, mark.start()])
        start = mark.end()
    if start < end:
        spans.append([start, end])
    return spans


def shorten(text: str, limit: int, mark: Callable[[int], str] = left_out) -> str:
    """Keep the start and the end, cutting between words where there are any."""
    if len(text) <= limit + 40:
        return text
    head, tail = text[: limit * 2 // 3], text[-(limit // 3) :]
    head = head[: _last_space(head)]
    tail = tail[len(tail) - _last_space(tail[::-1]) :]
    return f"{head} {mark(size(text) - size(head) - size(tail))} {tail}"


def _last_space(text: str) -> int:
    space = max(text.rfind(" ", -40), text.rfind("\n", -40))
    return space if space > 0 else len(text)


def error_lines(text: str, most: int) -> list[str]:
    """The first distinct lines that report an error, whole."""
    data = (_COLOUR.sub("", text) if "\x1b" in text else text).encode()
    lines: list[str] = []
    position = 0
    for _ in range(most * 4):
        match = _ERROR_LINE.search(data, position)
        if match is None or len(lines) == most:
            break
        start = data.rfind(b"\n", 0, match.start()) + 1
        position = data.find(b"\n", match.start()) + 1 or len(data)
        if (line := data[start:position].decode().strip()) not in lines:
            lines.append(line)
    return lines


def shorten_line(line: str) -> str:
    return shorten(line, _LINE_CHARACTERS)


def shorten_output(text: str) -> str:
    """A failed call's output: its start, its end, and the error lines between them."""
    if len(text) <= 1500:
        return text
    lines = text.split("\n")
    wanted = set(error_lines(text, 6))
    kept: list[str] = []
    skipped = 0
    for number, line in enumerate(lines):
        if number < 6 or number >= len(lines) - 8 or line.strip() in wanted:
            wanted.discard(line.strip())
            if skipped:
                kept.append(left_out(skipped))
            kept.append(shorten_line(line))
            skipped = 0
        else:
            skipped += size(line) + 1
    return "\n".join(kept)
