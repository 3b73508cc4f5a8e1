"""Finds history as each harness finds it, and tells which session a caller is in."""

import os
from collections.abc import Mapping
from pathlib import Path

from minerd.harnesses.pi.places import session_folders

HARNESSES = ("pi", "claude-code", "codex")

# The variable that moves each harness's folder, and where that folder is without it.
_HOMES = {
    "PI_CODING_AGENT_DIR": ".pi/agent",
    "CLAUDE_CONFIG_DIR": ".claude",
    "CODEX_HOME": ".codex",
}
_CLAUDE_CODE_DEFAULT, _CODEX_DEFAULT = "Claude Code's default folder", "Codex's default folder"
# Not everyone uses every harness, so it is no fault if one of these is missing.
DEFAULT_ORIGINS = ("Pi's default folder", _CLAUDE_CODE_DEFAULT, _CODEX_DEFAULT)


def harness_folders(environment: Mapping[str, str], cwd: Path) -> list[tuple[Path, str]]:
    """Each folder, with the words that say why it is searched."""
    folders = list(session_folders(environment, cwd))
    for variable, name, default in (
        ("CLAUDE_CONFIG_DIR", "projects", _CLAUDE_CODE_DEFAULT),
        ("CODEX_HOME", "sessions", _CODEX_DEFAULT),
    ):
        origin = variable if environment.get(variable) else default
        folders.append((_home_of(variable, environment, cwd) / name, origin))
    if os.path.lexists(archive := _home_of("CODEX_HOME", environment, cwd) / "archived_sessions"):
        folders.append((archive, "Codex's archive"))
    return folders


def own_session(environment: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The id and the file of the session whose shell tool has this environment."""
    names = "PI_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"
    id = next(filter(None, map(environment.get, names)), None)
    return id, environment.get("PI_SESSION_FILE") or None


def user_instruction_folders(environment: Mapping[str, str]) -> list[Path]:
    """Where Pi, Claude Code and Codex keep the instructions that hold for every project."""
    return [_home_of(variable, environment) for variable in _HOMES]


def _home_of(variable: str, environment: Mapping[str, str], cwd: Path | None = None) -> Path:
    home = Path(environment.get("HOME") or Path.home())
    path = environment.get(variable) or f"~/{_HOMES[variable]}"
    return home / path[2:] if path == "~" or path.startswith("~/") else (cwd or home) / path
