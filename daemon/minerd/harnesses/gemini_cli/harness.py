"""Gemini CLI's row in the table, where it keeps its sessions, and what it loads."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from minerd.harnesses.harness import (
    Environment,
    Harness,
    HistoryFolder,
    Retention,
    default_origin,
    expand,
    home_of,
)
from minerd.harnesses.resumption import Resumption, Stored, is_uuid
from minerd.harnesses.start import SHARED_INSTRUCTIONS, SHARED_SKILLS, Instructions, Start

_HOME, _NAME = "GEMINI_CLI_HOME", "GEMINI.md"
_DEFAULT_DAYS = 30
_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}
# Its settings may have comments.
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?\*/', re.S)


def _own_folder(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(_HOME) or "~", environment, cwd) / ".gemini"


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    origin = _HOME if environment.get(_HOME) else default_origin(HARNESS.title)
    yield _own_folder(environment, cwd) / "tmp", origin


def _setting(environment: Environment, cwd: Path, *names: str) -> object:
    """A project's comes before the user's."""
    for folder in cwd / ".gemini", _own_folder(environment, cwd):
        with suppress(OSError, ValueError, LookupError, TypeError):
            text = (folder / "settings.json").read_text("utf-8-sig")
            value = json.loads(_STRING_OR_COMMENT.sub(lambda found: found[1] or "", text))
            for name in names:
                value = value[name]
            return value
    return None


def _instructions(start: Start) -> Iterator[Instructions]:
    named = _setting(start.environment, start.folder, "context", "fileName")
    given = named if isinstance(named, list) else [named]
    names = [*dict.fromkeys([*(each for each in given if isinstance(each, str)), _NAME])]
    for path in start.all_in(_own_folder(start.environment, start.folder), names):
        yield Instructions(path, is_users_own=True)
    for folder in start.from_the_root() or [start.folder]:
        yield from map(Instructions, start.all_in(folder, names))


def _skill_folders(start: Start) -> Iterator[Path]:
    yield _own_folder(start.environment, start.folder) / "skills"
    yield home_of(start.environment) / SHARED_SKILLS
    yield from (start.folder / SHARED_SKILLS, start.folder / ".gemini/skills")


def _retention(environment: Environment, cwd: Path) -> Retention | None:
    folder, where = _own_folder(environment, cwd) / "tmp", ("general", "sessionRetention")
    if _setting(environment, cwd, *where, "enabled") is False:
        return None
    if age := re.fullmatch(r"(\d{1,9})([hdwm])", str(_setting(environment, cwd, *where, "maxAge"))):
        days = max(1, int(int(age[1]) * _DAYS_IN[age[2]]))
        return Retention(folder, days, "general.sessionRetention in its settings")
    return Retention(folder, _DEFAULT_DAYS, "its default")


def _resume(session: Stored, environment: Environment, cwd: Path) -> Resumption:
    own = (_own_folder(environment, cwd) / "tmp").resolve()
    if not session.path.is_relative_to(own):
        return Resumption(note=f"Gemini CLI resumes only the sessions in {own}.")
    if not session.has_folder:
        return Resumption(note="Gemini CLI resumes a session only in the folder that it ran in.")
    if not is_uuid(session.session_id):
        return Resumption(note="Its id is not one that Gemini CLI resumes.")
    return Resumption(["gemini", "--resume", session.session_id])


HARNESS = Harness(
    name="gemini-cli",
    title="Gemini CLI",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=_own_folder,
    instructions=_instructions,
    skill_folders=_skill_folders,
    project_instructions=(SHARED_INSTRUCTIONS, _NAME),
    user_instructions=(_NAME,),
    skills_need="Gemini CLI finds a project's skills only in a trusted folder, and not from below.",
    retention=_retention,
    resume=_resume,
    folder_variables=(_HOME,),
)
