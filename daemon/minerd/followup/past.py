"""What became of the sessions that earlier runs read."""

from collections import defaultdict
from collections.abc import Collection
from datetime import tzinfo

from minerd.base.timeframe import day
from minerd.catalog.projects.paths import is_within, key_of
from minerd.followup.earlier import (
    CyclePosition,
    EarlierFinding,
    EarlierRunSnapshot,
    EarlierSession,
)
from minerd.publish.cut_cycles import CutCycle, CutCycles
from minerd_protocol.findings import GoneSessions


class Past:
    def __init__(
        self, earlier: EarlierRunSnapshot, present: CutCycles, pinned: Collection[str]
    ) -> None:
        """`pinned` are all the sources of the cut, those that show no entry too."""
        self.earlier, self._present = earlier, present
        self._cycles: dict[CyclePosition, CutCycle] = {}
        self.gone: dict[str, EarlierSession] = {}  # By source.
        self.gone_cycles: list[CutCycle] = []
        self.last_lines: dict[str, int] = {}  # By today's source.
        sources = self._sources_today(pinned)
        for index, source in sources.items():
            self._keep(index, source)
        # A fork takes over the cycles that it copied once its parent is deleted.
        known = set(self._cycles.values())
        unclaimed = {(c.project, c.start): c for c in present.cycles if c not in known}
        for index in range(len(earlier.sessions)):
            if index not in sources:
                self._lose(index, unclaimed)
        self._latest: dict[str, int] = {}  # By project, the start of the latest work that is new.
        for source, session in present.sessions.items():
            if session.last_line > self.last_lines.get(source, 0):
                project = session.listed["project"]
                starts = (cycle.start for cycle in session.cycles.values())
                self._latest[project] = max([self._latest.get(project, 0), *starts])

    def _sources_today(self, pinned: Collection[str]) -> dict[int, str]:
        """A file may have been moved or packed. An id alone may be that of several sessions."""
        sessions = self.earlier.sessions
        found = {index: each.source for index, each in enumerate(sessions) if each.source in pinned}
        known, others = set(found.values()), defaultdict(list)
        for source, session in self._present.sessions.items():
            if source not in known:
                others[session.listed["sessionId"]].append(source)
        for index, each in enumerate(sessions):
            for source in () if index in found else others[each.session_id]:
                starts = {cycle.start for cycle in self._present.sessions[source].cycles.values()}
                if each.cycles[0][0] in starts if each.cycles else not starts:
                    found[index] = source
                    others[each.session_id].remove(source)
                    break
        return found

    def _keep(self, index: int, source: str) -> None:
        before = self.earlier.sessions[index]
        self.last_lines[source] = self.earlier.last_lines.get(before.source, 0)
        if session := self._present.sessions.get(source):
            read = dict(before.cycles)
            cycles = session.cycles.values()
            self._cycles.update(((index, c.start), c) for c in cycles if c.start in read)

    def _lose(self, index: int, unclaimed: dict[tuple[str, int], CutCycle]) -> None:
        each = self.earlier.sessions[index]
        self.gone[each.source] = each
        for start, model in each.cycles:
            if not (cycle := unclaimed.pop((each.project, start), None)):
                cycle = CutCycle(each.source, start, each.project, each.harness, model)
                self.gone_cycles.append(cycle)
            self._cycles[index, start] = cycle

    @property
    def nothing_new(self) -> bool:
        return not self._latest

    def has_new_work(self, projects: Collection[str], after: int) -> bool:
        return any(self._latest.get(project, 0) > after for project in projects)

    def idle_among(self, selected: Collection[str]) -> list[str]:
        """A folder may be a part of a project, or hold several. New work that is in none of them
        is that of a project which has moved, and nothing here tells from which."""
        keys = {folder: key_of(folder) for folder in selected}
        idle = dict(keys)
        for project in map(key_of, self._latest):
            own = [
                f for f, key in keys.items() if is_within(key, project) or is_within(project, key)
            ]
            for folder in own or selected:
                idle.pop(folder, None)
        return list(idle)

    def occurrences(self, finding: EarlierFinding) -> set[CutCycle]:
        return {self._cycles[each] for each in finding.cycles if each in self._cycles}

    def lost(self, finding: EarlierFinding) -> set[CutCycle]:
        """Its occurrences in the sessions that are gone."""
        return {cycle for cycle in self.occurrences(finding) if cycle.source in self.gone}

    def is_within(self, cycle: CutCycle, reach: int) -> bool:
        """Whether a finding that has been followed through so many runs was looked for there."""
        return cycle.source not in self.gone or self.gone[cycle.source].age < reach

    def gone_sessions(self, where: tzinfo) -> GoneSessions | None:
        starts = [start for session in self.gone.values() for start, _ in session.cycles]
        first, last = (day(pick(starts), where) if starts else None for pick in (min, max))
        gone = GoneSessions(sources=list(self.gone), first_date=first, last_date=last)
        return gone if self.gone else None
