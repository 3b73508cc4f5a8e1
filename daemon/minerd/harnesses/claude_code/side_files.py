"""The files that Claude Code keeps beside a transcript.

Only its place tells such a file: the saved output of a command can be a whole session.
"""

import os
import re
from functools import lru_cache

from minerd.harnesses.claude_code.harness import HARNESS
from minerd.harnesses.file import header_of

_SESSION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SIDE_FOLDERS = ("tool-results", "model-calls")
_DEEPEST = 4


def is_side_file(path: str) -> bool:
    if path.endswith(".record"):
        return True
    return any(
        is_certain or _is_transcript(f"{owner}.jsonl")
        for owner, is_certain in _owners(os.path.dirname(path))
    )


@lru_cache(64)
def _owners(folder: str) -> list[tuple[str, bool]]:
    """The folders above that may be a session's own, each with whether the names alone say so."""
    owners = []
    for _ in range(_DEEPEST):
        folder, name = os.path.split(folder)
        above = os.path.basename(folder)
        is_session_id = _SESSION_ID.fullmatch(above) is not None
        if name in _SIDE_FOLDERS:
            # A project's folder is its path, with dashes for the slashes.
            owners.append((folder, is_session_id or above.startswith("-") or above == "subagents"))
        elif is_session_id and name != "subagents":
            owners.append((folder, False))
    return owners


def _is_transcript(path: str) -> bool:
    header = header_of(path)
    return header is not None and header.harness == HARNESS.name
