"""95% intervals for figures of prompts.

The prompts of one session resemble each other, so each interval is widened by as much as the
sessions differ more than chance would have them (Kish's design effect). The values come in one
list for each session, of which there must be at least two.
"""

import math
import statistics
from collections.abc import Sequence

from minerd_protocol.stats import Score

Sessions = Sequence[Sequence[float]]
_Z = statistics.NormalDist().inv_cdf(0.975)


def share(sessions: Sessions) -> Score:
    """Of values that are 0 or 1, per 100: Wilson's interval."""
    count, mean = _size_and_mean(sessions)
    pull = _width(sessions, mean * (1 - mean)) ** 2 / count
    half = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4)
    low, high = ((mean + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return _per_100(mean, low, min(1, high))


def rate(sessions: Sessions) -> Score:
    """Of counts, per 100: the score interval of a Poisson mean."""
    count, mean = _size_and_mean(sessions)
    pull = _width(sessions, mean) ** 2 / count
    half = math.sqrt(pull * mean + pull**2 / 4)
    return _per_100(mean, mean + pull / 2 - half, mean + pull / 2 + half)


def median(sessions: Sessions) -> Score:
    """Woodruff's: the interval of the share below the median, read off the sorted values."""
    values = sorted(value for session in sessions for value in session)
    middle, count = statistics.median(values), len(values)
    below = [[value < middle for value in session] for session in sessions]
    half = _width(below, 0.25) * math.sqrt(count) / 2
    low = max(0, math.floor(count / 2 - half) - 1)
    return Score(value=middle, low=values[low], high=values[count - 1 - low])


def _per_100(mean: float, low: float, high: float) -> Score:
    return Score(value=100 * mean, low=100 * low if mean else 0, high=100 * high)


def _size_and_mean(sessions: Sessions) -> tuple[int, float]:
    count = sum(map(len, sessions))
    return count, math.fsum(map(sum, sessions)) / count


def _width(sessions: Sessions, variance: float) -> float:
    """In standard errors of independent prompts, each of which would have that variance."""
    (count, mean), free = _size_and_mean(sessions), len(sessions) - 1
    spread = math.fsum((sum(each) - mean * len(each)) ** 2 for each in sessions) * (free + 1) / free
    # Student's quantile by its series, which from four degrees of freedom is within 2%.
    t = _Z + (_Z**3 + _Z) / (4 * free) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * free**2)
    return max(_Z, t * math.sqrt(spread / (count * variance))) if variance else _Z
