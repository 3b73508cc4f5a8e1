"""What minerd must know of a harness: its row in the table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from minerd.harnesses.resumption import Resumption, Stored
from minerd.harnesses.start import SHARED_INSTRUCTIONS, SHARED_SKILLS, Instructions, Start

Environment = Mapping[str, str]
# A folder that is searched for sessions, and the words that say why.
HistoryFolder = tuple[Path, str]


class Retention(NamedTuple):
    """A harness deletes each session in `folder` so many days after the file's last change."""

    folder: Path
    days: int
    reason: str  # Words that say which setting has it so.


def _shared_instructions(start: Start) -> Iterable[Instructions]:
    return map(Instructions, start.all_in(start.folder, [SHARED_INSTRUCTIONS]))


def _shared_skills(environment: Environment, _cwd: Path) -> Path:
    return home_of(environment) / SHARED_SKILLS


@dataclass(frozen=True, kw_only=True)
class Harness:
    name: str  # Users type it and stores keep it, so it never changes.
    title: str
    package: str  # Its module `formats` defines FORMATS, and is imported only to read a file.
    # Both are given the caller's environment and folder.
    history_folders: Callable[[Environment, Path], Iterable[HistoryFolder]]
    instruction_folder: Callable[[Environment, Path], Path]  # Its files hold for every project.
    # What it loads when it is started in a folder. `loading.py` asks these.
    instructions: Callable[[Start], Iterable[Instructions]] = _shared_instructions
    skill_folders: Callable[[Start], Iterable[Path]] = lambda start: [start.folder / SHARED_SKILLS]
    # A rule is added to the first of these that it loads: in a project, or in `instruction_folder`.
    project_instructions: tuple[str, ...] = (SHARED_INSTRUCTIONS,)
    user_instructions: tuple[str, ...] = (SHARED_INSTRUCTIONS,)
    # Where a new skill goes, and what the user must do before it is found in a project.
    project_skills: str = SHARED_SKILLS
    user_skills: Callable[[Environment, Path], Path] = _shared_skills
    skills_need: str = ""
    # How it goes on with a session. It is given the caller's environment and folder, and blocks.
    resume: Callable[[Stored, Environment, Path], Resumption] = lambda *_: Resumption(
        note="minerd knows no command that resumes this harness's sessions."
    )
    # When it deletes sessions unasked, as the caller has set it up. None stands for never.
    retention: Callable[[Environment, Path], Retention | None] = lambda _environment, _cwd: None
    folder_variables: tuple[str, ...] = ()  # These move its history.
    # Its shell tool sets these, to name the session that runs the command.
    session_id_variable: str | None = None
    session_file_variable: str | None = None
    # The session that its process of this pid is in now, which a child's variables may no longer
    # name. It is also given that child's environment and folder, and blocks.
    session_of_process: Callable[[int, Environment, Path], str | None] = lambda *_: None
    sends_live_reports: bool = False  # minerd's extension runs in it, and calls `stats.ingest`.

    @property
    def variables(self) -> tuple[str, ...]:
        """Every environment variable that moves its history or names the caller's session."""
        names = *self.folder_variables, self.session_id_variable, self.session_file_variable
        return tuple(filter(None, names))


def default_origin(title: str) -> str:
    """Not everyone uses every harness, so it is no fault if a folder of this origin is missing."""
    return f"{title}'s default folder"


def home_of(environment: Environment) -> Path:
    return Path(environment.get("HOME") or Path.home())


def expand(path: str, environment: Environment, cwd: Path) -> Path:
    """A path from a variable or a setting, as a harness that was started in `cwd` takes it."""
    return home_of(environment) / path[2:] if path == "~" or path.startswith("~/") else cwd / path
