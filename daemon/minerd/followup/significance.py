"""Tells whether a rate differs between two groups of sessions. Nothing here knows of runs.

Occurrences come in bursts, so the unit is the session. Each gets a score: its occurrences less
those that one common rate predicts, damped for a long session, whose cycles repeat each other. If
nothing changed, it is chance which scores fall after the split. The tail of their sum comes from a
saddlepoint approximation, which unlike a normal one holds for rare problems and uneven sides.
Scores that barely vary would make any difference look certain, so the plain counts must agree.

Many problems come once or twice however long the session is. Predicting those in proportion to its
cycles adds noise, so the prediction grows with a power of the length that is fitted to both sides.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import copysign, exp, log, sqrt
from statistics import NormalDist

from minerd_protocol.followup import Verdict

# How often a comparison may call any finding changed when none has. The promise is 5%, and the test
# is approximate, so it aims lower.
FALSE_ALARMS = 0.04
FEWEST_SESSIONS = 5

# How many sessions there are with each number of occurrences and of cycles.
Sessions = Counter[tuple[int, float]]
# Occurrences, the size that predicts them, and how many sessions are like that.
_Row = tuple[int, float, int]

# The logarithm of a ratio beyond which an interval counts as open.
_WIDEST = 7.0
_HALVINGS = 10
_NEWTON_STEPS = 50
_GROWTHS = (1, 0.75, 0.5, 0.25, 0)
# The normal deviate beyond which the two sides' sessions differ in length.
_UNLIKE = 2.5


@dataclass(slots=True, frozen=True)
class RatioEstimate:
    verdict: Verdict
    low: float  # Of the ratio of the rate after to the rate before.
    high: float | None


def pooled(groups: Sequence[tuple[Sessions, Sessions, float]]) -> tuple[Sessions, Sessions]:
    """Each group has its sessions before and after, and its rate over both. Its cycles weigh as
    much as that rate, so a mere shift of work to a group with a lower one changes nothing."""
    highest = max(rate for *_, rate in groups)
    both: tuple[Sessions, Sessions] = Counter(), Counter()
    for before, after, rate in groups:
        for whole, part in zip(both, (before, after), strict=True):
            for (hits, cycles), count in part.items():
                whole[hits, cycles * (rate / highest)] += count
    return both


def is_testable(before: Sessions, after: Sessions) -> bool:
    """Blind to the side on which occurrences fall, so the untested need no correction."""
    affected = sum(count for (hits, _), count in (before + after).items() if hits)
    return min(before.total(), after.total(), affected) >= FEWEST_SESSIONS


def error_rates(foreseen: Sequence[bool]) -> list[float]:
    """Bonferroni's shares of FALSE_ALARMS. The findings that the user acted on divide half among
    themselves, so that a long tail of others does not drown the question that was asked."""
    sizes = Counter(foreseen)
    return [FALSE_ALARMS / len(sizes) / sizes[each] for each in foreseen]


def verdict(before: Sessions, after: Sessions, error_rate: float) -> Verdict:
    limit = NormalDist().inv_cdf(1 - error_rate / 2)
    if abs(deviate := _test(before, after)(1)) > limit:
        return "worse" if deviate > 0 else "improved"
    vanished: Sessions = Counter()
    for (_, cycles), count in after.items():
        vanished[0, cycles] += count
    could_tell = _totals(before)[0] and _test(before, vanished)(1) < -limit
    return "no-clear-change" if could_tell else "too-little-data"


def judge(before: Sessions, after: Sessions, error_rate: float) -> RatioEstimate:
    """The interval holds the ratios that the test does not reject, so it leaves out 1 just when
    the verdict is a change."""
    limit, deviate = NormalDist().inv_cdf(1 - error_rate / 2), _test(before, after)
    low = _edge(lambda ratio: deviate(ratio) > limit)
    inverse = _edge(lambda ratio: deviate(1 / ratio) < -limit)
    return RatioEstimate(verdict(before, after, error_rate), low, 1 / inverse if inverse else None)


def _edge(is_rejected: Callable[[float], bool]) -> float:
    """The ratio below which all are rejected, or 0. It lies above 1 only if 1 is rejected."""
    outside, inside = (0.0, _WIDEST) if is_rejected(1) else (-_WIDEST, 0.0)
    for _ in range(_HALVINGS):
        middle = (outside + inside) / 2
        outside, inside = (middle, inside) if is_rejected(exp(middle)) else (outside, middle)
    return 0 if outside == -_WIDEST else exp(outside or 1e-9)


def _totals(sessions: Sessions) -> tuple[int, float]:
    """Occurrences and cycles."""
    return (
        sum(hits * count for (hits, _), count in sessions.items()),
        sum(cycles * count for (_, cycles), count in sessions.items()),
    )


def _test(before: Sessions, after: Sessions) -> Callable[[float], float]:
    """Gives the normal deviate of the data, if the rate after is some ratio of the rate before."""
    totals, growth = (_totals(before), _totals(after)), _growth(before, after)
    first, second = ([(h, c**growth, n) for (h, c), n in side.items()] for side in (before, after))

    def deviate(ratio: float) -> float:
        counts = _of_counts(*totals, ratio)
        sessions = _of_sessions(first, second, ratio) if counts else 0
        return min(counts, sessions, key=abs) if counts * sessions > 0 else 0

    return deviate


def _growth(before: Sessions, after: Sessions) -> float:
    """The power of a session's length that best predicts its occurrences, as a Poisson model's
    likelihood has it. Where the sides differ in length, only 1 compares rates per cycle."""
    both = before + after
    sessions = both.total()
    mean = sum(log(cycles) * n for (_, cycles), n in both.items()) / sessions
    variance = sum((log(cycles) - mean) ** 2 * n for (_, cycles), n in both.items()) / sessions
    longer = sum((log(cycles) - mean) * n for (_, cycles), n in after.items())
    if longer**2 >= _UNLIKE**2 * variance * before.total() * after.total() / sessions:
        return 1
    hits, weighted = _totals(both)[0], sum(h * log(cycles) * n for (h, cycles), n in both.items())

    def likelihood(growth: float) -> float:
        return growth * weighted - hits * log(sum(c**growth * n for (_, c), n in both.items()))

    return max(_GROWTHS, key=likelihood)


def _of_counts(before: tuple[int, float], after: tuple[int, float], ratio: float) -> float:
    """As if every cycle were independent, which is the most that the data could be worth."""
    (first, first_cycles), (second, second_cycles) = before, after
    total = first + second
    expected = total * ratio * second_cycles / (first_cycles + ratio * second_cycles)
    if abs(second - expected) <= 0.5:
        return 0
    seen = second - copysign(0.5, second - expected)
    rest = total - seen
    deviance = 2 * (seen * log(seen / expected) + rest * log(rest / (total - expected)))
    return copysign(sqrt(max(0, deviance)), second - expected)


def _of_sessions(before: list[_Row], after: list[_Row], ratio: float) -> float:
    rows = before + [(hits, size * ratio, count) for hits, size, count in after]
    rate = sum(hits * n for hits, _, n in rows) / sum(size * n for _, size, n in rows)
    # The weights of a negative binomial model. Any would be valid; these give power.
    rows_damped = [(h / (1 + rate * s), s / (1 + rate * s), n) for h, s, n in rows]
    exposure = sum(size * n for _, size, n in rows_damped)
    rate = sum(hits * n for hits, _, n in rows_damped) / exposure
    scores = [(hits - rate * size, n) for hits, size, n in rows_damped]
    share = sum(size * n for _, size, n in rows_damped[len(before) :]) / exposure
    total = sum(score * n for score, n in scores[len(before) :])
    # The sum moves in steps of one affected session, so half a step is given away.
    steps = [(score, n) for score, n in scores if score > 0]
    step = sum(score * n for score, n in steps) / max(1, sum(n for _, n in steps))
    # The scores were centred on themselves, which costs one session's worth of variance.
    excess = (abs(total) - step / 2) * sqrt(1 - 1 / sum(n for _, n in scores))
    if excess < 1e-6:
        return 0
    if total > 0:
        return _upper_tail(scores, share, excess)
    return -_upper_tail(scores, 1 - share, excess)


def _upper_tail(scores: list[tuple[float, int]], share: float, total: float) -> float:
    """Barndorff-Nielsen's deviate for a sum of scores, each taken with probability `share`."""
    odds = (1 - share) / share
    tilt, low, high = 0.0, 0.0, 200 / max(abs(score) for score, _ in scores)
    for _ in range(_NEWTON_STEPS):
        mean = variance = 0.0
        for score, count in scores:
            chance = 1 / (1 + odds * exp(-tilt * score))
            mean += count * score * chance
            variance += count * score * score * chance * (1 - chance)
        if abs(total - mean) < 1e-3 * total:
            break
        low, high = (tilt, high) if mean < total else (low, tilt)
        newton = tilt + (total - mean) / (variance or 1e-300)
        tilt = newton if low < newton < high else (low + high) / 2
    cumulant = sum(count * log(1 - share + share * exp(tilt * score)) for score, count in scores)
    root = sqrt(max(0, 2 * (tilt * total - cumulant)))
    # Near the centre the correction is 0/0, and no verdict hangs on it.
    return root + log(tilt * sqrt(variance) / root) / root if root > 0.1 else root
