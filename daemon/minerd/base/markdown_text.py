"""Puts untrusted text into Markdown so that none of it takes effect as markup."""

import re

from minerd_protocol._wording.formats import printable

_SPECIAL = re.compile(r"[\\`*<\[\]|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# What a viewer would turn into a link, and spans that are code already.
_VERBATIM = re.compile(
    r"(?<!`)`([^`]+)`(?!`)|((?:\b[a-z][a-z0-9+.-]{1,30}://|\bwww\.|\b[\w.+-]{1,64}@(?=[\w-]+\.\w))\S+)",
    re.I,
)
_BLOCK_OPENING = re.compile(r"^(\d*)([#>+=:-]|(?<=\d)[.)])")


def code(text: object) -> str:
    """A code span, in which nothing is markup."""
    line = _line(str(text))
    fence = "`" * (_longest_backticks(line) + 1)
    space = " " if "`" in line[:1] + line[-1:] or not line else ""
    return f"{fence}{space}{line}{space}{fence}"


def inline(text: str) -> str:
    """One line in which only code spans keep their meaning."""
    parts = _VERBATIM.split(_line(text))
    pieces = [
        _SPECIAL.sub(r"\\\g<0>", part) if at % 3 == 0 else code(part)
        for at, part in enumerate(parts)
        if part
    ]
    # Two spans that touch would fuse their fences.
    joined = "".join(
        f" {piece}" if piece[0] == "`" and at and pieces[at - 1][-1] == "`" else piece
        for at, piece in enumerate(pieces)
    )
    return _BLOCK_OPENING.sub(r"\1\\\2", joined)


def prose(text: str) -> str:
    """Paragraphs and plain lists."""
    lines = []
    for line in text.split("\n"):
        item = re.match(r"\s*(?:[-*+]|(\d{1,3})[.)]) +", line)
        bullet = "" if not item else f"{item[1]}. " if item[1] else "- "
        content = inline(line[item.end() if item else 0 :].replace("**", ""))
        lines.append(content and bullet + content)
    return "\n".join(lines)


def fenced(lines: list[str]) -> str:
    body = "\n".join(map(_line, lines))
    fence = "`" * max(3, _longest_backticks(body) + 1)
    return f"{fence}text\n{body}\n{fence}"


def _line(text: str) -> str:
    return printable(" ".join(text.split()))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
