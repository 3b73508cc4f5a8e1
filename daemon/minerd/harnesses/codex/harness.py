"""Codex's row in the table, and where it keeps its sessions."""

import os
from collections.abc import Iterator
from pathlib import Path

from minerd.harnesses.codex import loading
from minerd.harnesses.codex.loading import HOME
from minerd.harnesses.harness import Environment, Harness, HistoryFolder, default_origin
from minerd.harnesses.resumption import Resumption, Stored, is_uuid


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    home = loading.home(environment, cwd)
    yield home / "sessions", HOME if environment.get(HOME) else default_origin(HARNESS.title)
    if os.path.lexists(archive := home / "archived_sessions"):
        yield archive, "Codex's archive"


def _resume(session: Stored, environment: Environment, cwd: Path) -> Resumption:
    id, home = session.session_id, loading.home(environment, cwd)
    if not is_uuid(id):
        return Resumption(note="Its id is not one that Codex resumes.")
    if session.path.is_relative_to((home / "sessions").resolve()):
        return Resumption(["codex", "resume", id])
    if session.path.is_relative_to((home / "archived_sessions").resolve()):
        return Resumption(["codex", "resume", id], first=["codex", "unarchive", id])
    return Resumption(note=f"Codex resumes only the sessions in {home}, and this one is elsewhere.")


HARNESS = Harness(
    name="codex",
    title="Codex",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=loading.home,
    instructions=loading.instructions,
    skill_folders=loading.skill_folders,
    project_instructions=loading.NAMES,
    user_instructions=loading.NAMES,
    resume=_resume,
    folder_variables=(HOME,),
    session_id_variable="CODEX_THREAD_ID",
)
