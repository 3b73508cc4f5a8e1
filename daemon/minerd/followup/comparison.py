"""Each finding's rate before and after its split, and what else changed there."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from minerd.followup import significance
from minerd.followup.significance import Sessions
from minerd.publish.cut_cycles import CutCycle, CutCycles, milliseconds
from minerd.publish.published import PublishedFinding
from minerd_protocol._remedies import command, remedy
from minerd_protocol.followup import (
    ComparedFinding,
    Comparison,
    Interval,
    Shift,
    Side,
    Split,
    SplitFacts,
)

ENDS_BEFORE_SPLIT = remedy("The run ends before a split. {} brings it up to now.", command("again"))
_SHIFT_POINTS = 10
_MOST_SHIFTS = 8


class _Division:
    """A run's cycles on either side of one moment."""

    def __init__(self, split: Split, cycles: Sequence[CutCycle]) -> None:
        self._at = milliseconds(split.at)
        before, after = sides = self.apart(cycles)
        first, second = (Counter(cycle.source for cycle in side) for side in sides)
        # A session is one unit, so the test has it only on the side with most of its cycles.
        self._units = (
            {source: size for source, size in first.items() if size >= second[source]},
            {source: size for source, size in second.items() if size > first[source]},
        )
        self._unaffected = [Counter((0, size) for size in side.values()) for side in self._units]
        self.facts = SplitFacts(
            **dict(split),
            before=Side(sessions=len(first), cycles=len(before)),
            after=Side(sessions=len(second), cycles=len(after)),
            straddling=len(first.keys() & second.keys()),
            shifts=sorted(_shifts(before, after), key=_extent)[:_MOST_SHIFTS],
        )

    def apart(self, cycles: Collection[CutCycle]) -> tuple[list[CutCycle], list[CutCycle]]:
        return [c for c in cycles if c.start < self._at], [c for c in cycles if c.start >= self._at]

    def sessions(self, side: int, occurrences: Iterable[CutCycle]) -> Sessions:
        units = self._units[side]
        hits = Counter(cycle.source for cycle in occurrences if cycle.source in units)
        affected = Counter((count, units[source]) for source, count in hits.items())
        return self._unaffected[side] - Counter((0, units[source]) for source in hits) + affected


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
    findings: Sequence[PublishedFinding],
    splits: Mapping[str, Split],
    cut_cycles: CutCycles,
    is_lower_bound: Callable[[PublishedFinding], bool],
) -> Compared:
    """`splits` are by finding."""
    wanted = [finding for finding in findings if not finding.is_dismissed]
    divisions: dict[str, tuple[int, _Division]] = {}
    rows, tests = [], []
    for finding in (finding for finding in wanted if finding.id in splits):
        split = splits[finding.id]
        if (name := split.model_dump_json()) not in divisions:
            divisions[name] = len(divisions), _Division(split, cut_cycles.cycles)
        index, division = divisions[name]
        before, after = division.apart(cut_cycles.occurrences(finding.evidence))
        row = ComparedFinding(
            id=finding.id,
            title=finding.title,
            kind=finding.kind,
            split=index,
            before=_rate(len(before), division.facts.before),
            after=_rate(len(after), division.facts.after),
            occurrences_before=len(before),
            occurrences_after=len(after),
            lower_bound=is_lower_bound(finding),
            number=finding.number,
            applied=finding.is_applied,
        )
        rows.append(row)
        sides = division.sessions(0, before), division.sessions(1, after)
        if significance.is_testable(*sides):
            tests.append((row, sides, finding.is_applied))
    error_rates = significance.error_rates([applied for *_, applied in tests])
    by_finding = {}
    for (row, sides, _), error_rate in zip(tests, error_rates, strict=True):
        row.verdict = significance.verdict(*sides, error_rate)
        by_finding[row.id] = *sides, error_rate
    facts = [division.facts for _, division in divisions.values()]
    comparison = Comparison(
        run_id=run_id,
        findings=rows,
        splits=facts,
        tested=len(tests),
        dismissed=len(findings) - len(wanted),
        unsplit=len(wanted) - len(rows),
        notes=list(_notes(rows, facts, len(tests), len({c.project for c in cut_cycles.cycles}))),
    )
    return Compared(comparison, by_finding)


def _rate(occurrences: int, side: Side) -> float | None:
    return round(100 * occurrences / side.cycles, 4) if side.cycles else None


def _notes(
    rows: list[ComparedFinding], splits: list[SplitFacts], tested: int, projects: int
) -> Iterator[str]:
    yield "A verdict says whether a rate changed, not why."
    if tested > 1:
        yield f"Verdicts and intervals allow for the {tested:,} findings tested."
    if tested < len(rows):
        fewest = significance.FEWEST_SESSIONS
        yield f"A test needs {fewest} sessions on each side, and {fewest} that show the finding."
    if any(row.lower_bound for row in rows):
        yield "A model may cite only some occurrences, so rates marked ≥ are lower bounds."
    if projects > 1 and any(split.basis == "instructions" for split in splits):
        yield "Rates are over all of the run's folders, whichever an instruction file governs."
    if any(not split.after.cycles for split in splits):
        yield ENDS_BEFORE_SPLIT
    if any(not split.before.cycles for split in splits):
        yield "The run begins after a split. Name a later one, or mine from an earlier date."
