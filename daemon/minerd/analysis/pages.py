"""Renders the Markdown templates. Untrusted text goes through `code`, `inline` or `prose`."""

import re
from collections.abc import Callable
from functools import cache

import jinja2

from minerd_protocol import PROMPT_MARK
from minerd_protocol.comparing import words
from minerd_protocol.describe import amount
from minerd_protocol.display import describe_usage, format_size, harness_name, plural, printable

_SPECIAL = re.compile(r"[\\`*<\[\]|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# What a viewer would turn into a link, and spans that are code already.
_VERBATIM = re.compile(
    r"(?<!`)`([^`]+)`(?!`)|((?:\b[a-z][a-z0-9+.-]{1,30}://|\bwww\.|\b[\w.+-]{1,64}@(?=[\w-]+\.\w))\S+)",
    re.I,
)
_BLOCK_OPENING = re.compile(r"^(\d*)([#>+=:-]|(?<=\d)[.)])")

SHARED_FILTERS: dict[str, Callable[..., str]] = {
    "plural": plural,
    "size": format_size,
    "spending": describe_usage,
    "number": "{:,}".format,
    "amount": amount,
    "harness": harness_name,
    "words": words,
}


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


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


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("minerd.analysis"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["prompt_mark"] = PROMPT_MARK
    environment.filters.update(SHARED_FILTERS, code=code, inline=inline, prose=prose, fenced=fenced)
    return environment
