"""Where a rule belongs: in the files that the harnesses of its projects read. It blocks."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from minerd.catalog.projects.paths import joined
from minerd.cut.stored import SessionLabels
from minerd.harnesses.harness import Environment, Harness, home_of
from minerd.harnesses.table import HARNESSES

_READ_BY_ALL = "AGENTS.md"


class RuleFiles:
    def __init__(self, sessions: Iterable[SessionLabels], environment: Environment) -> None:
        self._environment = environment
        self._harnesses: defaultdict[str, set[str]] = defaultdict(set)
        for session in sessions:
            self._harnesses[session["project"]].add(session["harness"])

    def of(self, projects: Sequence[str]) -> list[str]:
        """The user's own files for what crosses projects, or has none."""
        used = {name for project in projects for name in self._harnesses[project]}
        harnesses = [harness for harness in HARNESSES if harness.name in used]
        if len(projects) == 1 and projects[0]:
            paths = [_in_project(projects[0], harness) for harness in harnesses]
        else:
            paths = list(map(self._of_user, harnesses))
        # One is often a link to the other.
        return list({_real(path): path for path in reversed(paths)}.values())[::-1]

    def _of_user(self, harness: Harness) -> str:
        folder = harness.instruction_folder(self._environment, home_of(self._environment))
        return _read_in(str(folder), harness.user_instructions)


def _in_project(project: str, harness: Harness) -> str:
    if os.path.isdir(project):
        return _read_in(project, harness.project_instructions)
    # What a project on another disk has is unknown, so this is the name that the harness prefers.
    return joined(project, _new_name(harness.user_instructions))


def _read_in(folder: str, names: Sequence[str]) -> str:
    """A new file could hide one that exists, so it is named only where there is none."""
    existing = (path for name in names if os.path.isfile(path := joined(folder, name)))
    return next(existing, joined(folder, _new_name(names)))


def _new_name(names: Sequence[str]) -> str:
    return _READ_BY_ALL if _READ_BY_ALL in names else names[0]


def _real(path: str) -> str:
    return os.path.realpath(path) if os.path.exists(path) else path
