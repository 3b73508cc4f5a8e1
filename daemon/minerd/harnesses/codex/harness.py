"""Codex's row in the table, and where it keeps its sessions."""

import os
from collections.abc import Iterator
from pathlib import Path

from minerd.harnesses.harness import Environment, Harness, HistoryFolder, default_origin, expand

_HOME = "CODEX_HOME"
_INSTRUCTIONS = "AGENTS.override.md", "AGENTS.md"


def _home(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(_HOME) or "~/.codex", environment, cwd)


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    home = _home(environment, cwd)
    yield home / "sessions", _HOME if environment.get(_HOME) else default_origin(HARNESS.title)
    if os.path.lexists(archive := home / "archived_sessions"):
        yield archive, "Codex's archive"


HARNESS = Harness(
    name="codex",
    title="Codex",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=_home,
    project_instructions=_INSTRUCTIONS,
    user_instructions=_INSTRUCTIONS,
    folder_variables=(_HOME,),
    session_id_variable="CODEX_THREAD_ID",
)
