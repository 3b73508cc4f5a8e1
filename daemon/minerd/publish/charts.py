"""The geometry of the report's charts. Its policy allows no inline style, so they are SVG."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from math import log2

from minerd.publish.cut_cycles import CutCycle

MOST_WEEKS = 78
# An interval is drawn from a sixteenth to sixteen times.
_DOUBLINGS = 4


@dataclass(slots=True, frozen=True)
class Week:
    number: int
    monday: date
    occurrences: int
    cycles: int

    @property
    def rate(self) -> float:
        return 100 * self.occurrences / self.cycles


@dataclass(slots=True, frozen=True)
class Chart:
    worked: list[int]  # The numbers of the weeks with any cycle in the finding's projects.
    weeks: list[Week]  # Those with any occurrence.


class Calendar:
    """The run's weeks, or the latest of them if there are too many to draw."""

    def __init__(self, cycles: Sequence[CutCycle], where: tzinfo) -> None:
        self._where = where
        self._cycles: defaultdict[str, Counter[date]] = defaultdict(Counter)  # By project.
        for cycle in cycles:
            self._cycles[cycle.project][self._monday(cycle)] += 1
        mondays = {monday for own in self._cycles.values() for monday in own}
        last = max(mondays, default=date.max)
        earliest = min(mondays, default=last)
        self.first = max(earliest, last - timedelta(weeks=MOST_WEEKS - 1))
        self.shortened = self.first > earliest
        self.length = self._number(last) + 1

    @property
    def last(self) -> date:
        return self.first + timedelta(weeks=self.length, days=-1)

    def chart(self, occurrences: Collection[CutCycle]) -> Chart | None:
        """Its rates are over the projects that have an occurrence, so that work elsewhere does not
        pass for an improvement."""
        cycles: Counter[date] = Counter()
        for project in {cycle.project for cycle in occurrences}:
            cycles.update(self._cycles[project])
        weeks = [
            Week(self._number(monday), monday, count, cycles[monday])
            for monday, count in sorted(Counter(map(self._monday, occurrences)).items())
            if monday >= self.first
        ]
        worked = [self._number(monday) for monday in sorted(cycles) if monday >= self.first]
        return Chart(worked, weeks) if weeks else None

    def position(self, moment: datetime) -> float | None:
        """In weeks from the left edge, if that is within the chart."""
        weeks = (moment.astimezone(self._where).date() - self.first).days / 7
        return weeks if 0 <= weeks <= self.length else None

    def _monday(self, cycle: CutCycle) -> date:
        day = datetime.fromtimestamp(cycle.start / 1000, self._where).date()
        return day - timedelta(day.weekday())

    def _number(self, monday: date) -> int:
        return (monday - self.first).days // 7


def ratio_position(ratio: float | None) -> float:
    """From 0 to 100 on a logarithmic scale, with no change at 50. None is without limit."""
    if not ratio:
        return 100 if ratio is None else 0
    return round(50 + 50 * max(-1, min(1, log2(ratio) / _DOUBLINGS)), 1)
