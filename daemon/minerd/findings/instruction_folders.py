"""The folders whose instruction files bear on a session, or on some findings."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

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


def cited_folders(cut_tasks: Iterable[CutTask], evidence: Iterable[Evidence]) -> list[str]:
    """Blocks. The folders whose instructions bear on the evidence, the most cited first."""
    tasks = {task.id: task for task in cut_tasks}
    cited = Counter((item.project, item.source, item.task) for item in evidence)
    by_project: Counter[str] = Counter()
    by_folder: defaultdict[str, Counter[str]] = defaultdict(Counter)
    sessions = cache(lambda task: {each["source"]: each for each in tasks[task].labels()})
    for number, ((project, source, task), count) in enumerate(cited.most_common()):
        by_project[project] += count
        if number < _MOST_SESSIONS:
            by_folder[project][instruction_folder(sessions(task)[source])] += count
    return [
        folder
        for project, _ in by_project.most_common()
        for folder in dict(by_folder[project].most_common()) or [project]
    ]
