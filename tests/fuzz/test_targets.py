import tempfile
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

from fuzz import TARGETS

SEEDS = {"framing": 150, "sessions": 200, "recordings": 150, "databases": 80, "exports": 100}


@pytest.mark.parametrize("name", TARGETS)
def test_a_fuzz_targets_invariants_hold_for_seeded_input(name):
    check = import_module(f"fuzz.{name}").check
    # pytest's own folders can be too deep for a socket's path.
    with tempfile.TemporaryDirectory(prefix="minerd-test-", dir="/tmp") as folder:
        for seed in range(SEEDS.get(name, 1500)):
            check(Random(seed), Path(folder))
