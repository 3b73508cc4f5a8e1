"""Finds the line of an output that tells most, and prepares text for quotes, titles and keys."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Generic

import re2

from minerd.base.pattern_set import Meaning, PatternSet

QUOTE_LENGTH = 200
_NAME_LENGTH = 80
_GIST_WORDS = 12

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNFIT_FOR_NAMES = re.compile(r"[^\w@+=:~$/.\[\]-]+")

_compiled = cache(re2.compile)


@dataclass(slots=True, frozen=True)
class LineMatch(Generic[Meaning]):
    meaning: Meaning
    quote: str
    captured: str


class LinePatterns(Generic[Meaning]):
    """Patterns that also say which line of an output matched, and what they captured in it."""

    def __init__(self, rows: Iterable[tuple[str, Meaning]]) -> None:
        by_line = [(f"(?m){pattern}", meaning) for pattern, meaning in rows]
        self._patterns = PatternSet((row[0], row) for row in by_line)

    def first(self, text: str) -> LineMatch[Meaning] | None:
        """The earliest match of the first pattern that matches at all."""
        if not (matching := self._patterns.matching(text)):
            return None
        pattern, meaning = matching[0]
        # A pattern is compiled on its own only once it has matched, which most never do.
        match = _compiled(pattern).search(text)
        start = text.rfind("\n", 0, match.start()) + 1
        quote = quote_of(text[start:].partition("\n")[0], match.start() - start)
        return LineMatch(meaning, quote, next(filter(None, match.groups()), ""))


# These go from a stated error down to the words that errors tend to have.
_TELLING = LinePatterns(
    (pattern, True)
    for pattern in [
        r"^(?:[\w.$]+\.)?\w+(?:Error|Exception): .*\w",
        r"""(?i)^[^\w\n]*(?:\w+ )?(?:fatal|error|panic)(?:\[\w+\])?"?:[ "]*\w.{8}""",
        r"(?i)\b(?:fatal|error|panic)\b:? +\w.{8}",
        r"(?i)\b(?:cannot|can't|could not|couldn't|unable to|failed to|not found|no such|invalid"
        r"|unknown|unrecognized|unexpected|expected|denied|refused|missing|not allowed)\b",
    ]
)
# Warnings come with success and failure alike, and a stack frame says where but not what.
_BESIDE_THE_POINT = re.compile(r"(?i)\s*(?:(?:npm )?warn(?:ing)?\b|hint:|note:|at |file \"|> )")

# This backtracks, and so is given only quotes, which are short.
_PARTICULARS = re.compile(
    r"""\[redacted:[^\]]*\]
      | (?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*[`']|‘[^’]*’|“[^”]*”)
      | (?<!\S)\S*(?:[/\\\d]|\w\.\w)\S*""",
    re.VERBOSE,
)
_JSON_MESSAGE = re.compile(r'"(?:error|message|detail)": ?"((?:\\.|[^"\\])*)')
_SEVERITY = re.compile(r"(?i)^\W*(?:(?:error|fatal)\b\W*)+")
_GAPS = re.compile(r"…(?:[^\w…]*…)+")


def readable(output: str) -> str:
    """The output without the lone surrogates that RE2 refuses. No quote reaches across one."""
    return _SURROGATE.sub("\n", output).strip()


def telling_line(output: str) -> str | None:
    """A quote of the line that best says what went wrong, if any line does."""
    lines = [line for line in output.split("\n") if not _BESIDE_THE_POINT.match(line)]
    found = _TELLING.first("\n".join(lines))
    return found.quote if found else None


def first_line(output: str) -> str | None:
    lines = [line for line in output.split("\n") if any(map(str.isalpha, line))]
    chosen = [line for line in lines if not _BESIDE_THE_POINT.match(line)] or lines
    return quote_of(chosen[0]) if chosen else None


def quote_of(line: str, focus: int = 0) -> str:
    """The whole line, or of a long one the part around the focus."""
    whole = " ".join(line.split())
    if len(whole) <= QUOTE_LENGTH:
        return whole
    start = len(" ".join(line[:focus].split()))
    start = 0 if start < QUOTE_LENGTH // 2 else min(start, len(whole) - QUOTE_LENGTH)
    part = whole[start : start + QUOTE_LENGTH]
    whole_words = part.rpartition(" ")[0] if start + QUOTE_LENGTH < len(whole) else part
    return (whole_words if len(whole_words) > QUOTE_LENGTH // 2 else part).strip()


def gist(line: str) -> str:
    """An error line without what differs from case to case: paths, numbers, hashes and names."""
    if message := _JSON_MESSAGE.search(line):
        line = message[1].replace("\\n", " ").replace('\\"', '"')
    general = _GAPS.sub("…", _PARTICULARS.sub("…", _SEVERITY.sub("", line)))
    words = re.sub(r"[`*<>|]", "", general).split()
    return " ".join(words[:_GIST_WORDS] + ["…"] * (len(words) > _GIST_WORDS)).strip(" .,:;")


def name_of(text: str) -> str:
    """A name from a session, made fit to stand in a title or a key."""
    return _UNFIT_FOR_NAMES.sub(" ", text).strip()[-_NAME_LENGTH:] or "unnamed"
