"""Claude Code's row in the table, and where it keeps its sessions."""

from collections.abc import Iterator
from pathlib import Path

from minerd.harnesses.harness import Environment, Harness, HistoryFolder, default_origin, expand

_CONFIG_DIR = "CLAUDE_CONFIG_DIR"


def _config_folder(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(_CONFIG_DIR) or "~/.claude", environment, cwd)


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    origin = _CONFIG_DIR if environment.get(_CONFIG_DIR) else default_origin(HARNESS.title)
    yield _config_folder(environment, cwd) / "projects", origin


HARNESS = Harness(
    name="claude-code",
    title="Claude Code",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=_config_folder,
    project_instructions=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
    user_instructions=("CLAUDE.md",),
    folder_variables=(_CONFIG_DIR,),
    session_id_variable="CLAUDE_CODE_SESSION_ID",
)
