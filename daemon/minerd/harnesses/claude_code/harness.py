"""Claude Code's row in the table, and where it keeps its sessions."""

from collections.abc import Iterator
from pathlib import Path

from minerd.harnesses.claude_code import loading
from minerd.harnesses.claude_code.loading import CONFIG_DIR
from minerd.harnesses.claude_code.retention import retention
from minerd.harnesses.harness import Environment, Harness, HistoryFolder, default_origin
from minerd.harnesses.start import SHARED_INSTRUCTIONS


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    origin = CONFIG_DIR if environment.get(CONFIG_DIR) else default_origin(HARNESS.title)
    yield loading.config_folder(environment, cwd) / "projects", origin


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
    folder_variables=(CONFIG_DIR,),
    session_id_variable="CLAUDE_CODE_SESSION_ID",
)
