"""The harnesses whose history minerd knows when it sees it, but does not read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from minerd.harnesses.harness import Environment, expand

OPENING_BYTES = 2048


class _Unread(NamedTuple):
    title: str
    folders: tuple[str, ...]  # Where it keeps its history.
    path: str  # A file is its own if both of these patterns are found.
    opening: bytes


_UNREAD = (
    _Unread("Droid", ("~/.factory/sessions",), "", rb'\A\W*\{[^\n]*"type" *: *"session_start"'),
    _Unread("Cursor", (), "", rb'\A\W*\{ *"role" *: *"user" *, *"message" *: *\{ *"content"'),
    _Unread(
        "Cursor",
        ("~/.cursor/projects", "~/.cursor/chats"),
        r"/agent-transcripts/|/\.cursor/chats/.*/store\.db$|/Cursor/User/.*/state\.vscdb$",
        b"",
    ),
    _Unread(
        "Amp",
        ("~/.local/share/amp/threads",),
        r"\.json$",
        rb'\A\W*\{[^{\[]*"id" *: *"T-[0-9a-f-]{36}"',
    ),
    _Unread("OpenCode before 1.2", (), r"/storage/session/.*/ses_\w+\.json$", b""),
    _Unread("Copilot CLI before 0.0.342", (), r"/history-session-state/[^/]+\.json$", b""),
)


def harness_of(path: str, opening: bytes) -> str | None:
    """Ask it of a file that no reader takes."""
    fitting = (e for e in _UNREAD if re.search(e.path, path) and re.search(e.opening, opening))
    return next((each.title for each in fitting), None)


def folders_found(environment: Environment, cwd: Path) -> Iterator[tuple[str, Path]]:
    """Blocks. Each title with a folder of its history."""
    for each in _UNREAD:
        paths = (expand(folder, environment, cwd) for folder in each.folders)
        yield from ((each.title, path) for path in paths if os.path.isdir(path))
