"""The cycles of a cut, against which every rate is taken. It blocks."""

from dataclasses import dataclass, field
from datetime import datetime

import orjson

from minerd.evidence.cut import Cut
from minerd.evidence.cutter import LEDGER
from minerd_protocol.findings import Finding


def milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


@dataclass(slots=True, eq=False)
class Cycle:
    source: str
    start: int
    project: str
    harness: str
    model: str = "unknown"


@dataclass(slots=True)
class SessionActivity:
    first_task: int
    last_line: int = 0
    cycles: dict[int, Cycle] = field(default_factory=dict)


class Activity:
    def __init__(self, cut: Cut) -> None:
        self.sessions: dict[str, SessionActivity] = {}
        for number, task in enumerate(cut.tasks):
            for listed in orjson.loads(task.read(LEDGER))["sessions"]:
                source, project, harness = listed["source"], listed["project"], listed["harness"]
                session = self.sessions.setdefault(source, SessionActivity(number))
                for row in listed["labels"]:
                    session.last_line = max(session.last_line, row["line"])
                    if row["cycle"] not in session.cycles:
                        session.cycles[row["cycle"]] = Cycle(source, row["time"], project, harness)
                    if "model" in row:
                        session.cycles[row["cycle"]].model = row["model"]
        for session in self.sessions.values():
            session.cycles.pop(0, None)  # What precedes the first prompt is no cycle.
        self.cycles = [cycle for s in self.sessions.values() for cycle in s.cycles.values()]

    def occurrences(self, finding: Finding) -> set[Cycle]:
        """One that precedes its session's first prompt goes with that prompt."""
        found = set()
        for item in finding.evidence:
            if not item.context and (cycles := self.sessions[item.source].cycles):
                found.add(cycles.get(item.cycle) or next(iter(cycles.values())))
        return found
