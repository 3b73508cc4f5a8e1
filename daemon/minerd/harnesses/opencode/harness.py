"""OpenCode's row in the table, where it keeps its sessions, and what it loads."""

import re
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
from minerd.harnesses.resumption import Resumption, Stored
from minerd.harnesses.start import SHARED_INSTRUCTIONS, SHARED_SKILLS, Instructions, Start

_DATA, _CONFIG, _DATABASE = "XDG_DATA_HOME", "XDG_CONFIG_HOME", "OPENCODE_DB"
_SKILLS = SHARED_SKILLS, ".claude/skills", ".opencode/skills"


def _history_folders(environment: Environment, cwd: Path) -> Iterator[HistoryFolder]:
    """Only the files. Beside them lie its logins, snapshots and whole working trees."""
    folder = expand(environment.get(_DATA) or "~/.local/share", environment, cwd) / "opencode"
    if (named := environment.get(_DATABASE)) and named != ":memory:":
        yield folder / named, _DATABASE
    for path in sorted(folder.glob("opencode*.db")) or [folder / "opencode.db"]:
        yield path, default_origin(HARNESS.title)


def _config_folder(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(_CONFIG) or "~/.config", environment, cwd) / "opencode"


def _instructions(start: Start) -> Iterator[Instructions]:
    """Version 1 falls back on CLAUDE.md. Version 2 does not, so no rule is entrusted to that."""
    for path in start.all_in(
        _config_folder(start.environment, start.folder), [SHARED_INSTRUCTIONS]
    ):
        yield Instructions(path, is_users_own=True)
    for folder in start.from_the_root() or [start.folder]:
        yield from map(Instructions, start.all_in(folder, [SHARED_INSTRUCTIONS]))


def _skill_folders(start: Start) -> Iterator[Path]:
    yield _config_folder(start.environment, start.folder) / "skills"
    for folder in home_of(start.environment), *(start.from_the_root() or [start.folder]):
        yield from (folder / name for name in _SKILLS)


def _resume(session: Stored, environment: Environment, cwd: Path) -> Resumption:
    if not session.key:
        return Resumption(note="This is an export. Import it into OpenCode to go on with it.")
    if session.path not in (path.resolve() for path, _ in _history_folders(environment, cwd)):
        return Resumption(note=f"OpenCode uses another database, unless {_DATABASE} names this.")
    if not re.fullmatch(r"ses\w+", session.key, re.ASCII):
        return Resumption(note="Its id is not one that OpenCode resumes.")
    return Resumption(["opencode", "--session", session.key])


HARNESS = Harness(
    name="opencode",
    title="OpenCode",
    package=__package__,
    history_folders=_history_folders,
    instruction_folder=_config_folder,
    instructions=_instructions,
    skill_folders=_skill_folders,
    resume=_resume,
    folder_variables=(_DATA, _CONFIG, _DATABASE),
    session_id_variable="OPENCODE_SESSION_ID",
)
