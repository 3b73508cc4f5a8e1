"""Finds what was pasted into a prompt without a mark: code, logs, a terminal, the agent's words.

To lose a sentence of the human's is worse than to miss a paste, so doubt leaves text typed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from minerd.base.pattern_set import PatternSet
from minerd.cut.spans import Stretch, joined
from minerd.cut.speaker.reviews import review_parts

_PROGRAM_LINES = PatternSet(
    (pattern, True)
    for pattern in (
        r"^(?:\t| {4})",
        r"^\s*(?:[|>$%{}<+➜❯✓✔✗✘×●⎿⏺]|//|/\*|@@|---|===|\*\*\*|[\x{2500}-\x{259f}])",
        r"^\s*(?:\[[^\]]*\]\s*$|\[[\w:. -]+\] |\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|E {2,}|-  +|-\t)",
        r"^\s*(?:at \S+ \(|at \S+:\d|File \"|Traceback |Caused by:|npm (?:ERR|WARN|error|warn))",
        r"^\s*(?:Uncaught )?[\w.]*(?:Error|Exception|Warning)(?: \[\w+\])?:",
        r"^\s*(?:error|warning|fatal|panic|hint|remote|Expected|Received)(?:\[\w+\]| \w+\d)?:",
        r"^\s*(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS)\b",
        r"^\s*[\w./\\-]+(?::\d+:|\(\d+,\d+\):)|^\S+@\S+[:$#]|^(?:ba|z)?sh: |^PS \S+> ",
        r"^\s*(?:(?:const|let|var) \w+ ?[=:]|(?:def|func|fn|function) \w+\(|import \S+$)",
        r"[{}]\s*$|\);\s*$| \\$| \| .* \| |\S {5,}\S|\w=\S+ \w+=\S+ \w+=",
        r"^\s*['\"]?(?:[~.]*/|\w+://)(?:\S*|.*\.\w+['\"])\s*$",
        r"^(?:exit (?:status|code) \d+|(?:Usage|Flags):)\s*$",
        r"^(?:Username|Password) for '|^\S+ .*[\x{e0a0}-\x{e0d4}]|^[\w-]+: [^:]+: [^:]+: \S",
    )
)
# One such line is enough: an agent's screen, or an error with its chain of causes.
_SURELY_OUTPUT = re.compile(r"[⏺⎿]|(?:error|fatal|panic): [^:]+: [^:]+: ")
# People type these too: a nested list, an attachment's mark, an address, a tag at the margin.
_TYPED_TOO = re.compile(r"\s*(?:(?:[-*+•]|\d{1,2}[.)]) \S|\[Image\b|['\"]?(?:[~.]*/|\w+://))|</?\w")
_SHELL_PROMPT = re.compile(r"[$%➜❯] +\S|\S+@\S+[:$#].* |PS \S+> ")
_OPENED_BY_PROGRAM = re.compile(r"exit \w+ \d|\w+ for '|\S+ on [\ue0a0-\ue0d4]")
_WORD = re.compile(r"[^\W\d_]+(?:['’]\w+)?[,.;!?]*")
_LINE = re.compile(r"^.*$", re.M)
_ADDRESS = re.compile(r"[?？]\s*$|\b(?:I|i|we|let's|pls)\b")
_CLOSING_WORDS = 12
_SHORTEST_ECHO = 40
_LONGEST_ECHOED = 50_000
# People write above and below what they paste, so the middle of a longer text is not looked at.
_END_CHARACTERS = 50_000


@dataclass(slots=True)
class _Line:
    start: int
    end: int
    text: str
    by_program: bool


def is_program_line(line: str) -> bool:
    return bool(_PROGRAM_LINES.matching(line))


def pasted_parts(text: str, agent_said: str) -> list[Stretch]:
    """`agent_said` is the message that the prompt replies to."""
    found: list[Stretch] = []
    ends = [(0, len(text))]
    if len(text) > 2 * _END_CHARACTERS:
        ends = [(0, _END_CHARACTERS), (len(text) - _END_CHARACTERS, len(text))]
        found.append((ends[0][1], ends[1][0]))
    said = _plain(agent_said[-_LONGEST_ECHOED:]) if len(text) >= _SHORTEST_ECHO else ""
    for start, end in ends:
        found += _fenced(text, start, end)
        lines = [_line(each) for each in _LINE.finditer(text, start, end)]
        found += ((line.start, line.end) for line in lines if said and _is_echo(line.text, said))
        found += _output(lines)
        found += ((start + a, start + b) for a, b in review_parts(text[start:end]))
    return joined(found, text)


def _fenced(text: str, start: int, end: int) -> Iterator[Stretch]:
    opened = None
    for line in _LINE.finditer(text, start, end) if "```" in text else ():
        if not line[0].lstrip().startswith("```") or line[0].count("```") > 1:
            continue
        if opened is None:
            opened = line.start()
        else:
            yield opened, line.start() + line[0].rindex("`") + 1
            opened = None


def _line(found: re.Match[str]) -> _Line:
    by_program = is_program_line(found[0]) and not _TYPED_TOO.match(found[0])
    return _Line(found.start(), found.end(), found[0], by_program)


def _plain(text: str) -> str:
    """A terminal shows Markdown without its marks, and breaks its lines."""
    return " ".join(text.replace("`", "").replace("*", "").split())


def _is_echo(line: str, said: str) -> bool:
    words = _plain(line).lstrip(">-•●⏺0123456789. ")
    return len(words) >= _SHORTEST_ECHO and words in said


def _output(lines: list[_Line]) -> Iterator[Stretch]:
    paragraphs = [list(group) for full, group in groupby(lines, _has_text) if full]
    follows_output = False
    for paragraph in paragraphs:
        marked = [at for at, line in enumerate(paragraph) if line.by_program]
        commands = any(_SHELL_PROMPT.match(paragraph[at].text) for at in marked)
        sure = any(_SURELY_OUTPUT.match(paragraph[at].text) for at in marked)
        enough = sure or len(marked) > 1 or (commands and len(paragraph) > 1)
        if not enough and not (follows_output and not any(map(_is_prose, paragraph))):
            follows_output = False
            continue
        first, last = (marked[0], marked[-1]) if enough else (0, len(paragraph) - 1)
        while last + 1 < len(paragraph) and not _is_prose(paragraph[last + 1]):
            last += 1
        follows_output = last + 1 == len(paragraph)
        # A paste can begin or end within a typed line, which then stays typed as a whole.
        first += _opens_with_words(paragraph[first].text)
        last -= _closes_with_words(paragraph[last].text)
        # Between a program's lines, only a person speaks to the agent.
        for spoken, group in groupby(paragraph[first : last + 1], _is_addressed):
            if not spoken:
                part = list(group)
                yield part[0].start, part[-1].end


def _has_text(line: _Line) -> bool:
    return bool(line.text.strip())


def _is_prose(line: _Line) -> bool:
    """Mostly plain words, from the margin."""
    if line.by_program or line.text.startswith("  "):
        return False
    words = line.text.split()
    return line.text.rstrip().endswith("?") or 3 * sum(map(_is_word, words)) >= 2 * len(words)


def _is_word(word: str) -> bool:
    return _WORD.fullmatch(word) is not None


def _is_addressed(line: _Line) -> bool:
    return _is_prose(line) and _ADDRESS.search(line.text) is not None


def _opens_with_words(line: str) -> bool:
    if _OPENED_BY_PROGRAM.match(line):
        return False
    words = line.split(maxsplit=2)[:2]
    return line[0].isalpha() and not line[1:2].isupper() and all(map(_is_word, words))


def _closes_with_words(line: str) -> bool:
    ending = line.rsplit(maxsplit=_CLOSING_WORDS)[1:]
    spoken = len(ending) == _CLOSING_WORDS and sum(map(_is_word, ending)) >= _CLOSING_WORDS - 1
    return not line[0].isspace() and (spoken or bool(_ADDRESS.search(line[-200:])))
