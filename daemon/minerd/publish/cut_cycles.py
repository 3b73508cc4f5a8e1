"""The cycles of a cut, against which every rate is taken. It blocks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from sys import intern

from minerd.cut.finished import Cut
from minerd.cut.stored import SessionLabels
from minerd.findings.finding import Evidence


def milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


@dataclass(slots=True, eq=False)
class CutCycle:
    source: str
    start: int
    project: str
    harness: str
    model: str = "unknown"


@dataclass(slots=True)
class SessionCycles:
    listed: SessionLabels  # What the ledger says of the session, less its labels.
    last_line: int = 0
    cycles: dict[int, CutCycle] = field(default_factory=dict)


class CutCycles:
    def __init__(self, cut: Cut) -> None:
        self._cut = cut
        self.sessions: dict[str, SessionCycles] = {}
        self.project_names: dict[str, str] = {}  # By path. An older cut has none.
        for task in cut.wide_tasks or cut.tasks:
            for listed in task.labels():
                source, project, harness = listed["source"], listed["project"], listed["harness"]
                if (session := self.sessions.get(source)) is None:
                    session = SessionCycles({**listed, "labels": []})
                    self.sessions[source] = session
                if name := listed.get("projectName"):
                    self.project_names[project] = name
                rows, cycles = listed["labels"], session.cycles
                session.last_line = max(session.last_line, *[row["line"] for row in rows])
                models = {}
                for row in rows:
                    if (cycle := row["cycle"]) not in cycles:
                        cycles[cycle] = CutCycle(source, row["time"], project, harness)
                    if (model := row.get("model")) is not None:
                        models[cycle] = model
                for cycle, model in models.items():
                    cycles[cycle].model = intern(model)
        for session in self.sessions.values():
            session.cycles.pop(0, None)  # What precedes the first prompt is no cycle.
        self.cycles = [cycle for s in self.sessions.values() for cycle in s.cycles.values()]

    def first_tasks(self) -> dict[str, int]:
        """For each session that an analyst saw, the number of the task in which it begins."""
        first: dict[str, int] = {}
        for number, task in enumerate(self._cut.tasks):
            for listed in task.labels():
                first.setdefault(listed["source"], number)
        return first

    def occurrences(self, evidence: Iterable[Evidence]) -> set[CutCycle]:
        """One that precedes its session's first prompt goes with that prompt."""
        found = set()
        for item in evidence:
            if not item.context and (cycles := self.sessions[item.source].cycles):
                found.add(cycles.get(item.cycle) or next(iter(cycles.values())))
        return found
