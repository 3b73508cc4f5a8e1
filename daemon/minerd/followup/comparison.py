"""Each finding's rate before and after its split, and what else changed there."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import inf
from operator import attrgetter

from minerd.findings.kinds import SELF_CORRECTED
from minerd.followup import significance
from minerd.followup.past import Past
from minerd.followup.significance import Sessions
from minerd.followup.tracks import Track
from minerd.publish.cut_cycles import CutCycle, milliseconds
from minerd_protocol.followup import (
    ComparedFinding,
    Comparison,
    Interval,
    Shift,
    Side,
    Split,
    SplitFacts,
    Untested,
)

_SHIFT_POINTS = 10
_MOST_SHIFTS = 8


class _Work:
    """One project's sessions before and after a moment."""

    def __init__(self, before: Sequence[CutCycle], after: Sequence[CutCycle]) -> None:
        first, second = (Counter(cycle.source for cycle in side) for side in (before, after))
        self.sessions, self.cycles = (len(first), len(second)), (len(before), len(after))
        self.straddling = len(first.keys() & second.keys())
        # A session is one unit, so the test has it only on the side with most of its cycles.
        self.units = (
            {source: size for source, size in first.items() if size >= second[source]},
            {source: size for source, size in second.items() if size > first[source]},
        )
        self._unaffected: list[Sessions] = [
            Counter((0, size) for size in side.values()) for side in self.units
        ]

    def tested(self, side: int, hits: Mapping[str, int]) -> Sessions:
        units = self.units[side]
        own: list[tuple[int, float]] = [
            (count, units[source]) for source, count in hits.items() if source in units
        ]
        return self._unaffected[side] - Counter((0, size) for _, size in own) + Counter(own)


class _Division:
    """Cycles on either side of one moment."""

    def __init__(self, split: Split, cycles: Sequence[CutCycle]) -> None:
        self._split, self._at, self._cycles = split, milliseconds(split.at), cycles
        projects = defaultdict(list)
        for cycle in cycles:
            projects[cycle.project].append(cycle)
        self._work = {project: _Work(*self.apart(own)) for project, own in projects.items()}

    def facts(self) -> SplitFacts:
        return SplitFacts(
            **dict(self._split),
            before=self.side(0, self._work),
            after=self.side(1, self._work),
            straddling=sum(work.straddling for work in self._work.values()),
            shifts=sorted(_shifts(*self.apart(self._cycles)), key=_extent)[:_MOST_SHIFTS],
        )

    def apart(self, cycles: Collection[CutCycle]) -> tuple[list[CutCycle], list[CutCycle]]:
        return [c for c in cycles if c.start < self._at], [c for c in cycles if c.start >= self._at]

    def on_both_sides(self, projects: Collection[str]) -> list[str]:
        return [project for project in projects if all(self._work[project].cycles)]

    def side(self, side: int, projects: Collection[str]) -> Side:
        works = [self._work[project] for project in projects]
        return Side(
            sessions=sum(work.sessions[side] for work in works),
            cycles=sum(work.cycles[side] for work in works),
        )

    def sessions(self, occurrences: Collection[CutCycle]) -> tuple[Sessions, Sessions]:
        """Those of the projects in which it occurred."""
        projects = Counter(cycle.project for cycle in occurrences)
        hits = [Counter(cycle.source for cycle in side) for side in self.apart(occurrences)]
        works = [(self._work[project], count) for project, count in sorted(projects.items())]
        return significance.pooled(
            [
                (work.tested(0, hits[0]), work.tested(1, hits[1]), count / sum(work.cycles))
                for work, count in works
            ]
        )


def _extent(shift: Shift) -> tuple[float, str]:
    return -abs(shift.after - shift.before), shift.name


def _shifts(before: list[CutCycle], after: list[CutCycle]) -> Iterator[Shift]:
    for aspect in ("model", "project", "harness") if before and after else ():
        first, second = (Counter(map(attrgetter(aspect), side)) for side in (before, after))
        for name in first | second:
            old, new = 100 * first[name] / len(before), 100 * second[name] / len(after)
            if abs(new - old) >= _SHIFT_POINTS:
                yield Shift(aspect=aspect, name=name, before=round(old, 1), after=round(new, 1))


@dataclass
class Compared:
    """Verdicts. An interval costs ten times as much, and a page shows few, so they come later."""

    comparison: Comparison
    tests: dict[str, tuple[Sessions, Sessions, float]]  # By finding, with its error rate.

    def add_intervals(self, ids: Collection[str]) -> None:
        for row in self.comparison.findings:
            if row.id in ids and row.id in self.tests and row.interval is None:
                before, after, error_rate = self.tests[row.id]
                judged = significance.judge(before, after, error_rate)
                row.interval = Interval(low=judged.low, high=judged.high, confidence=1 - error_rate)


def compare(
    run_id: str,
    tracks: Sequence[Track],
    splits: Mapping[str, Split],
    cycles: Sequence[CutCycle],
    past: Past | None,
) -> Compared:
    """`splits` are by track."""
    wanted = [track for track in tracks if track.id in splits]
    names = {track.id: splits[track.id].model_dump_json() for track in wanted}
    distinct = {name: splits[id] for id, name in names.items()}
    indexes = {name: index for index, name in enumerate(distinct)}
    farthest = max((each.age + 1 for each in past.gone.values()), default=0) if past else 0

    @cache
    def divided(name: str, reach: int) -> _Division:
        """Where a finding was never looked for, it did not occur zero times."""
        gone = [c for c in past.gone_cycles if past.is_within(c, reach)] if past else []
        return _Division(distinct[name], [*gone, *cycles])

    # A model's finding that has turned up since may be a lapsed one under another title.
    youngest = min((t.reach for t in tracks if t.findings and t.lower_bound), default=inf)
    rows, tests = [], []
    for track in wanted:
        division = divided(names[track.id], min(track.reach, farthest))
        row, counted = _row(track, indexes[names[track.id]], division)
        row.from_earlier_run = sum(cycle.source in past.gone for cycle in counted) if past else 0
        if not row.untested and track.lower_bound and track.lapse and youngest < track.reach:
            row.untested = "may-be-renamed"
        if not row.untested:
            sides = division.sessions(counted)
            if significance.is_testable(*sides):
                tests.append((row, sides))
            else:
                few = min(side.total() for side in sides) < significance.FEWEST_SESSIONS
                row.untested = "few-sessions" if few else "rare"
        rows.append(row)
    error_rates = significance.error_rates([row.applied for row, _ in tests])
    by_finding = {}
    for (row, sides), error_rate in zip(tests, error_rates, strict=True):
        row.verdict = significance.verdict(*sides, error_rate)
        by_finding[row.id] = *sides, error_rate
    comparison = Comparison(
        run_id=run_id,
        findings=rows,
        splits=[divided(name, farthest).facts() for name in distinct],
        tested=len(tests),
        dismissed=0,
        unsplit=len(tracks) - len(rows),
        notes=[],
    )
    return Compared(comparison, by_finding)


def _row(track: Track, split: int, division: _Division) -> tuple[ComparedFinding, list[CutCycle]]:
    """Also gives the occurrences that it counts."""
    occurs_in = sorted({cycle.project for cycle in track.cycles})
    comparable = division.on_both_sides(occurs_in)
    projects = comparable or occurs_in
    counted = [cycle for cycle in track.cycles if cycle.project in projects]
    before, after = division.apart(counted)
    work_before, work_after = division.side(0, projects), division.side(1, projects)
    row = ComparedFinding(
        id=track.id,
        number=track.findings[0].number if track.findings else None,
        title=track.title,
        kind=track.kind,
        applied=track.is_applied,
        background=track.kind == SELF_CORRECTED,
        split=split,
        projects=projects,
        before=_rate(len(before), work_before),
        after=_rate(len(after), work_after),
        occurrences_before=len(before),
        occurrences_after=len(after),
        work_before=work_before,
        work_after=work_after,
        elsewhere=len(track.cycles) - len(counted),
        lower_bound=track.lower_bound,
        untested=None if comparable else _why_not_comparable(work_before, work_after),
    )
    if not row.untested and len(counted) < significance.FEWEST_SESSIONS:
        row.untested = "rare"
    return row, counted


def _why_not_comparable(before: Side, after: Side) -> Untested:
    if before.cycles and after.cycles:
        return "other-projects"
    return "no-work-after" if before.cycles else "no-work-before" if after.cycles else "rare"


def _rate(occurrences: int, side: Side) -> float | None:
    return round(100 * occurrences / side.cycles, 4) if side.cycles else None
