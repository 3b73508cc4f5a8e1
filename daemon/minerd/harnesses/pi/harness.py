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
from minerd.harnesses.pi import loading
from minerd.harnesses.resumption import Resumption, Stored

_SESSION_DIR = "PI_CODING_AGENT_SESSION_DIR"


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    if chosen := environment.get(_SESSION_DIR):
        yield expand(chosen, environment, cwd), _SESSION_DIR
        return
    agent_folder = loading.agent_folder(environment, cwd)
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


def _resume(session: Stored, _environment: Environment, _cwd: Path) -> Resumption:
    """By its file, since ids are not unique."""
    if not session.is_plain:
        return Resumption(note="Pi resumes no compressed or exported session.")
    if session.has_folder:
        return Resumption(["pi", "--session", str(session.path)])
    return Resumption(["pi", "--fork", str(session.path)], "Pi goes on in a copy of it.")


HARNESS = Harness(
    name="pi",
    title="Pi",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=loading.agent_folder,
    instructions=loading.instructions,
    skill_folders=loading.skill_folders,
    project_instructions=loading.NAMES,
    user_instructions=loading.NAMES,
    skills_need="Pi loads a project's skills only once you trust the project.",
    resume=_resume,
    folder_variables=(loading.AGENT_DIR, _SESSION_DIR),
    session_id_variable="PI_SESSION_ID",
    session_file_variable="PI_SESSION_FILE",
    sends_live_reports=True,
)
