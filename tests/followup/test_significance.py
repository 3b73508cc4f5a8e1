"""The comparison's error rates. tests/benchmarks/comparison.py has the long version."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minerd.followup.significance import error_rates, is_testable, judge
from support.simulation import TwoProjects, World, false_alarms, power


@pytest.mark.parametrize(
    ("world", "runs"),
    [
        (World(), 600),
        (World(scaling=False), 200),
        (World(20, 20, findings=10), 100),
        (World(5, 5, per_session=3), 300),
        (World(60, 5, findings=3, shape=0.3, longer_after=3), 150),
        (TwoProjects(60, 10), 150),
    ],
)
def test_with_no_change_at_most_one_run_in_twenty_calls_any(world, runs):
    assert false_alarms(world, runs) <= 0.05


@pytest.mark.parametrize("scaling", [True, False])
def test_a_problem_that_halves_over_a_hundred_sessions_a_side_is_found(scaling):
    assert power(World(ratio=0.5, scaling=scaling), 200) >= 0.8


def test_sessions_of_another_length_are_compared_by_their_rate_per_cycle():
    short = Counter({(1, 4): 15, (1, 6): 15})
    assert judge(short, Counter({(1, 40): 15, (1, 60): 15}), 0.05).verdict == "improved"
    assert judge(short, Counter({(10, 40): 15, (10, 60): 15}), 0.05).verdict == "no-clear-change"


def test_one_terrible_session_is_no_change_however_many_cycles_it_has():
    quiet = Counter({(0, 10): 25, (1, 10): 5})
    judged = judge(quiet + Counter({(400, 500): 1}), quiet, 0.05)
    assert judged.verdict not in ("improved", "worse")
    assert judged.low < 1 < judged.high


def test_no_clear_change_is_said_only_where_a_disappearance_would_have_shown():
    common, rare = Counter({(1, 4): 20}), Counter({(1, 4): 3, (0, 4): 17})
    assert judge(common, common, 0.05).verdict == "no-clear-change"
    assert judge(rare, rare, 0.05).verdict == "too-little-data"
    assert not is_testable(common, Counter({(0, 400): 4}))


def test_a_problem_that_ends_or_begins_has_an_open_interval():
    present, absent = Counter({(1, 4): 12}), Counter({(0, 4): 12})
    ended, begun = judge(present, absent, 0.05), judge(absent, present, 0.05)
    assert (ended.verdict, ended.low, begun.verdict, begun.high) == ("improved", 0, "worse", None)
    # The exact limit for 12 independent events against none is 0.36.
    assert ended.high == pytest.approx(1 / begun.low) == pytest.approx(0.36, abs=0.03)


def test_the_interval_leaves_out_one_just_when_the_verdict_is_a_change():
    chance, seen = random.Random(4), set()
    for ratio in [0.1, 0.4, 1, 2.5] * 12:
        (sides,) = World(15, 12, per_session=2, ratio=ratio).sides(chance)
        judged = judge(*sides, 0.05)
        assert (judged.verdict == "worse") == (judged.low > 1)
        assert (judged.verdict == "improved") == (judged.high is not None and judged.high < 1)
        seen.add(judged.verdict)
    assert seen >= {"improved", "worse", "no-clear-change"}


_SIDE = st.dictionaries(
    st.tuples(st.integers(0, 5000), st.integers(1, 5000)).map(lambda pair: (min(pair), pair[1])),
    st.integers(5, 5000),
    min_size=1,
    max_size=4,
).map(Counter)


@settings(max_examples=60)
@given(_SIDE, _SIDE)
def test_any_sessions_give_an_interval_that_holds_the_plain_ratio(before, after):
    def rate(side):
        hits, cycles = (sum(pair[i] * count for pair, count in side.items()) for i in (0, 1))
        return hits / cycles

    judged = judge(before, after, 0.001)
    if rate(before) and 0.001 < (ratio := rate(after) / rate(before)) < 1000:
        assert judged.low <= ratio <= (judged.high or ratio)


def test_applied_findings_share_half_of_the_error_rate():
    assert error_rates([False] * 5) == pytest.approx([0.008] * 5)
    assert error_rates([True] + [False] * 5) == pytest.approx([0.02] + [0.004] * 5)
