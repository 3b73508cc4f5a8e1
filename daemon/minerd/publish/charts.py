"""The geometry of the report's charts. Its policy allows no inline style, so they are SVG."""

from collections import Counter
from collections.abc import Iterable, Sequence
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


class Calendar:
    """The run's weeks, or the latest of them if there are too many to draw."""

    def __init__(self, cycles: Sequence[CutCycle], where: tzinfo) -> None:
        self._where = where
        self._cycles = Counter(map(self._monday, cycles))
        self.last = max(self._cycles, default=date.max)
        earliest = min(self._cycles, default=self.last)
        self.first = max(earliest, self.last - timedelta(weeks=MOST_WEEKS - 1))
        self.shortened = self.first > earliest
        self.length = self._number(self.last) + 1
        self.worked = [self._number(day) for day in sorted(self._cycles) if day >= self.first]

    def weeks(self, occurrences: Iterable[CutCycle]) -> list[Week]:
        """Those in which there are any."""
        counts = Counter(map(self._monday, occurrences))
        return [
            Week(self._number(monday), monday, count, self._cycles[monday])
            for monday, count in sorted(counts.items())
            if monday >= self.first
        ]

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
