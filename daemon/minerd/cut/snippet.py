"""A task's `snippet.md` and `ledger.json`, written and read back.

Session text is always indented and headings never are. So no text can pose as a label or leave
its block, and a Markdown viewer shows it as code, where no markup takes effect.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter

import orjson

from minerd.cut.passage import Passage, SessionRef
from minerd.cut.text import shorten

_INDENT = "    "
# Not `^#`: a pattern that opens with a literal is found several times as fast.
_HEADING = re.compile(r"#(?<![^\n]#)(?:# \[(E\d+)\] | Session ).*\n\n")
# Agents' read tools return nothing of a very long line.
_LINE_CHARACTERS = 8000
_LONG_LINE = re.compile(rf"([^\n]{{{_LINE_CHARACTERS}}})(?=[^\n])")

_ROW_FIELDS = [field.name for field in fields(Passage) if field.name not in ("text", "session")]
_ROW_KEYS = [re.sub(r"_(.)", lambda part: part[1].upper(), name) for name in _ROW_FIELDS]
_DEFAULTS = {field.name: field.default for field in fields(Passage)}
_BLANK_ROW = {key: _DEFAULTS[name] for key, name in zip(_ROW_KEYS, _ROW_FIELDS, strict=True)}
_row_values = attrgetter(*_ROW_FIELDS)

_KIND_WORDS = {
    "shell": "shell command",
    "provider-error": "provider error",
    "thinking": "thinking",
    "note": "note",
}
_OUTCOME_WORDS = {"error": "failed", "aborted": "aborted", "unanswered": "no result recorded"}


def session_heading(number: int, project: str) -> str:
    # Short enough, in any script, to leave room in the smallest task.
    shown = shorten(" ".join(project.replace("`", "'").split()), 80)
    return f"# Session {number} in `{shown or 'an unknown folder'}`\n\n"


def block(passage: Passage) -> str:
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
    text = passage.text
    if len(text) > _LINE_CHARACTERS:
        text = "\n".join(
            _LONG_LINE.sub("\\1\n", x) if len(x) > _LINE_CHARACTERS else x for x in text.split("\n")
        )
    body = text.replace("\n", "\n" + _INDENT)
    return f"{', '.join(words)} · {_minute(passage.time // 60_000)}\n\n{_INDENT}{body}\n\n"


@lru_cache(maxsize=16)
def _minute(minutes: int) -> str:
    return time.strftime("%Y-%m-%d %H:%MZ", time.gmtime(minutes * 60))


def encode_ledger(passages: Sequence[Passage]) -> bytes:
    sessions: list[dict[str, object]] = []
    current = None
    for passage in passages:
        if passage.session is not current:
            current = passage.session
            rows: list[dict[str, object]] = []
            sessions.append(
                {
                    "source": current.source,
                    "sessionId": current.session_id,
                    "project": current.project,
                    "harness": current.harness,
                    "labels": rows,
                }
            )
        row = zip(_ROW_KEYS, _row_values(passage), strict=True)
        rows.append({key: value for key, value in row if value is not None and value is not False})
    return orjson.dumps({"sessions": sessions}, option=orjson.OPT_APPEND_NEWLINE)


def decode(snippet: bytes, ledger: bytes) -> list[Passage]:
    parts = _HEADING.split(snippet.decode())
    texts = {
        label: body[len(_INDENT) : -2].replace("\n" + _INDENT, "\n")
        for label, body in zip(parts[1::2], parts[2::2], strict=True)
    }
    passages = []
    for listed in orjson.loads(ledger)["sessions"]:
        session = SessionRef(
            listed["source"], listed["sessionId"], listed["project"], listed["harness"]
        )
        for row in listed["labels"]:
            passages.append(Passage(texts[row["label"]], session, *(_BLANK_ROW | row).values()))
    return passages
