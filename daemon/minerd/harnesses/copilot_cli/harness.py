"""Copilot CLI's row in the table, where it keeps its sessions, and what it loads."""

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
from minerd.harnesses.resumption import Resumption, Stored, is_uuid
from minerd.harnesses.start import SHARED_INSTRUCTIONS, SHARED_SKILLS, Instructions, Start

_HOME, _OWN = "COPILOT_HOME", "copilot-instructions.md"
_NAMES = SHARED_INSTRUCTIONS, f".github/{_OWN}", "CLAUDE.md", "GEMINI.md"
_SKILLS = SHARED_SKILLS, ".github/skills", ".claude/skills"


def _own_folder(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(_HOME) or "~/.copilot", environment, cwd)


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    origin = _HOME if environment.get(_HOME) else default_origin(HARNESS.title)
    yield _own_folder(environment, cwd) / "session-state", origin


def _instructions(start: Start) -> Iterator[Instructions]:
    for path in start.all_in(_own_folder(start.environment, start.folder), [_OWN]):
        yield Instructions(path, is_users_own=True)
    for folder in start.from_the_root() or [start.folder]:
        yield from map(Instructions, start.all_in(folder, _NAMES))


def _skill_folders(start: Start) -> Iterator[Path]:
    yield _own_folder(start.environment, start.folder) / "skills"
    yield home_of(start.environment) / SHARED_SKILLS
    for folder in start.from_the_root() or [start.folder]:
        yield from (folder / name for name in _SKILLS)


def _resume(session: Stored, environment: Environment, cwd: Path) -> Resumption:
    own = (_own_folder(environment, cwd) / "session-state").resolve()
    if not session.path.is_relative_to(own):
        return Resumption(note=f"Copilot CLI resumes only the sessions in {own}.")
    if not is_uuid(session.session_id):
        return Resumption(note="Its id is not one that Copilot CLI resumes.")
    return Resumption(["copilot", f"--resume={session.session_id}"])


HARNESS = Harness(
    name="copilot-cli",
    title="Copilot CLI",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=_own_folder,
    instructions=_instructions,
    skill_folders=_skill_folders,
    project_instructions=_NAMES,
    user_instructions=(_OWN,),
    resume=_resume,
    folder_variables=(_HOME,),
    session_id_variable="COPILOT_AGENT_SESSION_ID",
)
