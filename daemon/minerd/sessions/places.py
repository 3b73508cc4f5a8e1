"""Finds history as each harness finds it, and tells which session a caller is in."""

from collections.abc import Mapping
from pathlib import Path

from minerd.sessions.pi.places import session_folders

HARNESSES = ("pi",)


def harness_folders(environment: Mapping[str, str], cwd: Path) -> list[tuple[Path, str]]:
    """Each folder, with the words that say why it is searched."""
    return list(session_folders(environment, cwd))


def own_session(environment: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The id and the file of the session whose shell tool has this environment."""
    return environment.get("PI_SESSION_ID") or None, environment.get("PI_SESSION_FILE") or None


def user_instruction_folders(environment: Mapping[str, str]) -> list[Path]:
    """Where Pi, Claude Code and Codex keep the instructions that hold for every project."""
    home = Path(environment.get("HOME") or Path.home())
    defaults = {
        "PI_CODING_AGENT_DIR": ".pi/agent",
        "CLAUDE_CONFIG_DIR": ".claude",
        "CODEX_HOME": ".codex",
    }
    return [
        home / (environment.get(name) or path).removeprefix("~/") for name, path in defaults.items()
    ]
