"""A task's `snippet.md`, written and read back.

Session text is always indented and headings never are. So no text can pose as a label or leave
its block, and a Markdown viewer shows it as code, where no markup takes effect.
"""

import re
import time
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from minerd.cut.passage import Passage
from minerd.cut.text import shorten

_INDENT = "    "
# It opens with a literal and not with `^`, which is found several times as fast.
_HEADING = re.compile(r"#(?<![^\n]#)(?:# \[(E\d+)\] | Session ).*\n\n")
# Agents' read tools return nothing of a very long line.
_LINE_CHARACTERS = 8000

_KIND_WORDS = {
    "template": "template of the message above",
    "choice": "picked from the agent's options",
    "shell": "shell command",
    "provider-error": "provider error",
    "thinking": "thinking",
    "note": "note",
}
_OUTCOME_WORDS = {"error": "failed", "aborted": "aborted", "unanswered": "no result recorded"}


def session_heading(number: int, project: str, moment: int | None = None) -> str:
    # The name is short enough, in any script, to leave room in the smallest task.
    shown = shorten(" ".join(project.replace("`", "'").split()), 80)
    date = "" if moment is None else time.strftime(" · %Y-%m-%d", time.gmtime(moment // 1000))
    return f"# Session {number} in `{shown or 'an unknown folder'}`{date}\n\n"


def wrapped(passage: Passage) -> Passage:
    """The passage as a snippet holds it: very long lines are broken, and its spans move along."""
    text = passage.text
    if len(text) <= _LINE_CHARACTERS:
        return passage
    breaks: list[int] = []
    start = 0
    for line in text.split("\n"):
        breaks += range(start + _LINE_CHARACTERS, start + len(line), _LINE_CHARACTERS)
        start += len(line) + 1
    spans, pasted = (
        each and [[a + bisect_right(breaks, a), b + bisect_left(breaks, b)] for a, b in each]
        for each in (passage.spans, passage.pasted)
    )
    lines = (text[first:last] for first, last in pairwise([0, *breaks, len(text)]))
    return replace(passage, text="\n".join(lines), spans=spans, pasted=pasted)


def block(passage: Passage, *, timed: bool = True) -> str:
    """All of a passage's block but the label, which is not known until it is in a task."""
    words: list[str] = [passage.speaker]
    if passage.kind in _KIND_WORDS:
        words.append(_KIND_WORDS[passage.kind])
    if passage.outcome in _OUTCOME_WORDS and passage.kind in ("call", "shell"):
        words.append(_OUTCOME_WORDS[passage.outcome or ""])
    if passage.follows == "work":
        words.append("while the agent was working")
    if passage.abandoned:
        words.append("abandoned branch")
    if passage.continued:
        words.append("continued")
        if passage.pasted and passage.pasted[0][0] == 0:
            words.append("within a paste")
    body = wrapped(passage).text.replace("\n", "\n" + _INDENT)
    when = f" · {_minute(passage.time // 60_000)}" if timed else ""
    return f"{', '.join(words)}{when}\n\n{_INDENT}{body}\n\n"


@lru_cache(maxsize=16)
def _minute(minutes: int) -> str:
    return time.strftime("%Y-%m-%d %H:%MZ", time.gmtime(minutes * 60))


def texts_by_label(snippet: str) -> dict[str, str]:
    """The text under each label, which is what a quote is checked against."""
    parts = _HEADING.split(snippet)
    return {
        label: body[len(_INDENT) : -2].replace("\n" + _INDENT, "\n")
        for label, body in zip(parts[1::2], parts[2::2], strict=True)
        if label
    }
