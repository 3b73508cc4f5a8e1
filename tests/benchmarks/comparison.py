"""How often `miner compare` is wrong, and how often it finds a real change, by seeded simulation.

python tests/benchmarks/comparison.py [--runs N]
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.simulation import TwoProjects, World, coverage, false_alarms, power

UNCHANGED = {
    "100 sessions a side, 1 finding": World(),
    "100 a side, 10 findings": World(findings=10),
    "100 a side, 1 finding that does not grow with length": World(scaling=False),
    "20 a side, 1 finding": World(20, 20),
    "20 a side, 10 findings": World(20, 20, 10),
    "5 a side, 1 finding": World(5, 5, per_session=3),
    "5 a side, 10 findings": World(5, 5, 10, per_session=3),
    "100 before and 5 after, 10 findings": World(100, 5, 10),
    "100 and 10, 10 rare findings (0.1 a session)": World(100, 10, 10, per_session=0.1),
    "30 a side, 10 burstier findings (shape 0.3)": World(30, 30, 10, shape=0.3),
    "40 a side, 1 finding, sessions 1.5 times as long after": World(40, 40, longer_after=1.5),
    "60 and 10, 10 findings, sessions 3 times as long after": World(60, 10, 10, longer_after=3),
    "60 and 10, 10 findings, sessions a third as long after": World(60, 10, 10, longer_after=1 / 3),
    "Two projects, 60 and 10 in one, 10 and 60 in the other": TwoProjects(60, 10),
}
HALVED = {
    "100 sessions a side, 1 finding": World(ratio=0.5),
    "100 a side, 1 finding that does not grow with length": World(ratio=0.5, scaling=False),
    "100 a side, 1 finding, lengths of sigma 0.5": World(ratio=0.5, unevenness=0.5),
    "100 a side, 1 finding, lengths of sigma 1.5": World(ratio=0.5, unevenness=1.5),
    "100 a side, 10 findings": World(findings=10, ratio=0.5),
    "100 a side, 10 findings, this one applied": World(findings=10, ratio=0.5, applied=True),
    "200 a side, 10 findings": World(200, 200, 10, ratio=0.5),
    "50 a side, 1 finding": World(50, 50, ratio=0.5),
    "20 a side, 1 finding": World(20, 20, ratio=0.5),
    "Two projects, 150 and 50 in one, 50 and 150 in the other": TwoProjects(
        150, 50, ratio=0.5, other_before=50, other_after=150
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    for title, measure, worlds in (
        ("Nothing changes: runs that call any finding changed", false_alarms, UNCHANGED),
        ("One problem halves: runs that find it", power, HALVED),
        ("Intervals that hold the true ratio", coverage, {"A halving": World(ratio=0.5)}),
    ):
        print(title)
        for name, world in worlds.items():
            print(f"  {measure(world, runs):6.1%}  {name}", flush=True)


if __name__ == "__main__":
    main()
