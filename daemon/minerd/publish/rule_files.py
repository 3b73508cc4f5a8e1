"""Where a rule belongs: in the files that the harnesses of its projects read. It blocks."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from minerd.catalog.projects.paths import joined
from minerd.cut.stored import SessionLabels
from minerd.harnesses import loading
from minerd.harnesses.harness import Environment, Harness
from minerd.harnesses.start import Start


def only_project(projects: Sequence[str]) -> str | None:
    """What crosses projects, or has none, is the user's own."""
    return projects[0] if len(projects) == 1 and projects[0] else None


class RuleFiles:
    def __init__(self, sessions: Iterable[SessionLabels], environment: Environment) -> None:
        self._environment = environment
        self._harnesses: defaultdict[str, set[str]] = defaultdict(set)
        for session in sessions:
            self._harnesses[session["project"]].add(session["harness"])
        self._known = cache(self._find)

    def harnesses(self, projects: Iterable[str]) -> list[Harness]:
        return loading.named(name for project in projects for name in self._harnesses[project])

    def of(self, projects: Sequence[str]) -> list[str]:
        return list(self._known(only_project(projects), tuple(self.harnesses(projects))))

    def _find(self, project: str | None, harnesses: tuple[Harness, ...]) -> list[str]:
        if project is None:
            return list(map(str, loading.users_rule_files(harnesses, self._environment)))
        if os.path.isabs(project) and os.path.isdir(project):
            start = Start(Path(project), self._environment)
            return list(map(str, loading.rule_files(harnesses, start)))
        # What a project on another disk has is unknown, so these are the names that they prefer.
        names = dict.fromkeys(map(loading.preferred_name, harnesses))
        return [joined(project, name) for name in names]
