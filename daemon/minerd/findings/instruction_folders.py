"""The folders whose instruction files bear on a session, or on some findings."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable

from minerd.catalog.projects.paths import joined
from minerd.cut.finished import CutTask
from minerd.cut.stored import SessionLabels
from minerd.findings.finding import Evidence

_MOST_SESSIONS = 100  # Each costs the reading of a ledger.


def instruction_folder(session: SessionLabels) -> str:
    """Blocks. A session's instructions are read in the project's own working tree, since a
    worktree may be gone or stale. A bare repository has none."""
    project, own = session["project"], session.get("folder", "")
    if os.path.exists(f"{project}/.git") or not os.path.isdir(own):
        return joined(project, session.get("inside", ""))
    return own


class CitedFolders:
    """Finds the folders whose instructions bear on some evidence. It blocks."""

    def __init__(self, tasks: Iterable[CutTask]) -> None:
        self._tasks = {task.id: task for task in tasks}
        self._sessions: dict[str, SessionLabels] = {}

    def of(self, evidence: Iterable[Evidence]) -> list[str]:
        """The most cited come first."""
        cited = Counter((item.project, item.source, item.task) for item in evidence)
        by_project: Counter[str] = Counter()
        by_folder: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for number, ((project, source, task), count) in enumerate(cited.most_common()):
            by_project[project] += count
            if number < _MOST_SESSIONS:
                by_folder[project][instruction_folder(self._session(source, task))] += count
        return [
            folder
            for project, _ in by_project.most_common()
            for folder in dict(by_folder[project].most_common()) or [project]
        ]

    def _session(self, source: str, task: str) -> SessionLabels:
        if source not in self._sessions:
            for listed in self._tasks[task].labels():
                self._sessions[listed["source"]] = {**listed, "labels": []}
        return self._sessions[source]
