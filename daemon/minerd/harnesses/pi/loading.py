"""The instruction files and the skills that Pi loads."""

from collections.abc import Iterator
from pathlib import Path

from minerd.harnesses.harness import Environment, expand, home_of
from minerd.harnesses.start import SHARED_SKILLS, Instructions, Start

AGENT_DIR = "PI_CODING_AGENT_DIR"
NAMES = "AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"
_APPENDED = "APPEND_SYSTEM.md"


def agent_folder(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(AGENT_DIR) or "~/.pi/agent", environment, cwd)


def instructions(start: Start) -> Iterator[Instructions]:
    own = agent_folder(start.environment, start.folder)
    for path in start.first_in(own, NAMES):
        yield Instructions(path, is_users_own=True)
    if start.has(appended := start.folder / ".pi" / _APPENDED):
        yield Instructions(appended, from_subfolders=False)
    elif start.has(own / _APPENDED):
        yield Instructions(own / _APPENDED, is_users_own=True)
    for folder in start.from_the_top:
        yield from map(Instructions, start.first_in(folder, NAMES))


def skill_folders(start: Start) -> Iterator[Path]:
    yield home_of(start.environment) / SHARED_SKILLS
    yield agent_folder(start.environment, start.folder) / "skills"
    yield from (folder / SHARED_SKILLS for folder in start.from_the_root() or start.from_the_top)
    yield start.folder / ".pi/skills"
