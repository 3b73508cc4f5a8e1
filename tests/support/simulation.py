"""Seeded histories with a known truth, judged as `miner compare` judges them."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from math import exp

from minerd.followup import significance


@dataclass(frozen=True)
class World:
    """Session lengths are log-normal. Each session has a rate of its own for each problem, drawn
    from a gamma distribution, and each of its cycles shows the problem by that chance."""

    before: int = 100  # Sessions.
    after: int = 100
    findings: int = 1
    per_session: float = 1  # Occurrences before the split, on average.
    ratio: float = 1  # What becomes of the first finding's rate. The others stay as they were.
    applied: bool = False  # The first finding is marked.
    shape: float = 2
    cycles: float = 12
    unevenness: float = 1  # The standard deviation of the logarithm of a session's length.
    longer_after: float = 1
    scaling: bool = True  # A session twice as long has twice the occurrences. Else it has as many.

    def sides(self, chance):
        """For each finding, its sessions before and after."""
        first = [self._length(chance, 1) for _ in range(self.before)]
        second = [self._length(chance, self.longer_after) for _ in range(self.after)]
        return [
            (self._side(chance, first, 1), self._side(chance, second, 1 if n else self.ratio))
            for n in range(self.findings)
        ]

    def verdicts(self, chance):
        sides = dict(enumerate(self.sides(chance)))
        tested = {n: pair for n, pair in sides.items() if significance.is_testable(*pair)}
        rates = significance.error_rates([self.applied and not n for n in tested])
        return {
            n: significance.verdict(*tested[n], rate) for n, rate in zip(tested, rates, strict=True)
        }

    def _length(self, chance, factor):
        median = self.cycles * factor / exp(self.unevenness**2 / 2)
        return max(1, round(median * chance.lognormvariate(0, self.unevenness)))

    def _side(self, chance, lengths, ratio):
        scale = ratio * self.per_session / self.shape
        rates = (
            chance.gammavariate(self.shape, scale) / (self.cycles if self.scaling else length)
            for length in lengths
        )
        return Counter(
            (sum(chance.random() < rate for _ in range(length)), length)
            for length, rate in zip(lengths, rates, strict=True)
        )


@dataclass(frozen=True)
class TwoProjects(World):
    """A second project has the same problems at a fifth of the rate."""

    other_before: int = 10
    other_after: int = 60

    def sides(self, chance):
        sizes = {"before": self.other_before, "after": self.other_after}
        other = replace(self, **sizes, per_session=self.per_session / 5)
        return list(map(_pooled, World.sides(self, chance), World.sides(other, chance)))


def _pooled(*projects):
    groups = []
    for before, after in projects:
        hits, cycles = map(sum, zip(*(before + after).elements(), strict=True))
        groups += [(before, after, hits / cycles)] if hits else []
    return significance.pooled(groups) if groups else projects[0]


def false_alarms(world, runs):
    """The share of runs that call any finding improved or worse."""
    chance = random.Random(1)
    called = ({"improved", "worse"} & {*world.verdicts(chance).values()} for _ in range(runs))
    return sum(map(bool, called)) / runs


def power(world, runs):
    """The share of runs that call the first finding improved."""
    chance = random.Random(2)
    return sum(world.verdicts(chance).get(0) == "improved" for _ in range(runs)) / runs


def coverage(world, runs):
    """The share of runs whose interval holds the first finding's true ratio."""
    chance = random.Random(3)
    judged = (
        significance.judge(*world.sides(chance)[0], significance.FALSE_ALARMS) for _ in range(runs)
    )
    return sum(j.low <= world.ratio <= (j.high or world.ratio) for j in judged) / runs
