"""Claude Code's row in the table, and where it keeps its sessions."""

import json
from collections.abc import Iterator
from pathlib import Path

from minerd.harnesses.claude_code import loading
from minerd.harnesses.claude_code.loading import CONFIG_DIR
from minerd.harnesses.claude_code.retention import retention
from minerd.harnesses.harness import Environment, Harness, HistoryFolder, default_origin
from minerd.harnesses.resumption import Resumption, Stored, is_uuid
from minerd.harnesses.start import SHARED_INSTRUCTIONS


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    origin = CONFIG_DIR if environment.get(CONFIG_DIR) else default_origin(HARNESS.title)
    yield loading.config_folder(environment, cwd) / "projects", origin


def _resume(session: Stored, environment: Environment, cwd: Path) -> Resumption:
    """It finds an id only in its own folder, and by the file's name, which a fork's records may
    not bear."""
    if not session.is_plain:
        return Resumption(note="Claude Code resumes no compressed session. Unpack it with unzstd.")
    path, own = session.path, (loading.config_folder(environment, cwd) / "projects").resolve()
    is_found = path.parent.parent == own and is_uuid(path.stem)
    return Resumption(["claude", "--resume", path.stem if is_found else str(path)])


def _session_of_process(pid: int, environment: Environment, cwd: Path) -> str | None:
    """Its MCP servers outlive `/clear` and `/resume`."""
    file = loading.config_folder(environment, cwd) / "sessions" / f"{pid}.json"
    try:
        id = json.loads(file.read_bytes()).get("sessionId")
    except (OSError, ValueError, AttributeError):
        return None
    return id if isinstance(id, str) else None


HARNESS = Harness(
    name="claude-code",
    title="Claude Code",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=loading.config_folder,
    instructions=loading.instructions,
    skill_folders=loading.skill_folders,
    project_instructions=(*loading.NAMES, SHARED_INSTRUCTIONS),
    user_instructions=("CLAUDE.md",),
    project_skills=loading.SKILLS,
    user_skills=loading.users_skills,
    retention=retention,
    resume=_resume,
    folder_variables=(CONFIG_DIR,),
    session_id_variable="CLAUDE_CODE_SESSION_ID",
    session_of_process=_session_of_process,
)
