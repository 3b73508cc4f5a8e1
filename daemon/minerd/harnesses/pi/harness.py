"""Pi's row in the table, and where it keeps its sessions."""

import json
from collections.abc import Iterator
from pathlib import Path

from minerd.harnesses.harness import (
    Environment,
    Harness,
    HistoryFolder,
    default_origin,
    expand,
    home_of,
)

_AGENT_DIR, _SESSION_DIR = "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"
_INSTRUCTIONS = "AGENTS.override.md", "AGENTS.md", "CLAUDE.md"


def _agent_folder(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(_AGENT_DIR) or "~/.pi/agent", environment, cwd)


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    if chosen := environment.get(_SESSION_DIR):
        yield expand(chosen, environment, cwd), _SESSION_DIR
        return
    agent_folder = _agent_folder(environment, cwd)
    # A project's own folder holds that project alone, so it adds to the general one.
    if cwd != home_of(environment) and (own := _session_dir_setting(cwd / ".pi")):
        yield expand(own, environment, cwd), "sessionDir in the project's Pi settings"
    if general := _session_dir_setting(agent_folder):
        yield expand(general, environment, cwd), "sessionDir in Pi's settings"
    else:
        yield agent_folder / "sessions", default_origin(HARNESS.title)


def _session_dir_setting(folder: Path) -> str | None:
    try:
        value = json.loads((folder / "settings.json").read_bytes()).get("sessionDir")
    except (OSError, ValueError, AttributeError):
        return None  # Pi, too, goes on without settings that it cannot read.
    return value if isinstance(value, str) else None


HARNESS = Harness(
    name="pi",
    title="Pi",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=_agent_folder,
    project_instructions=_INSTRUCTIONS,
    user_instructions=_INSTRUCTIONS,
    folder_variables=(_AGENT_DIR, _SESSION_DIR),
    session_id_variable="PI_SESSION_ID",
    session_file_variable="PI_SESSION_FILE",
    sends_live_reports=True,
)
