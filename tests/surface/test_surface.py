"""Today's code against the snapshot."""

import copy

import pytest

from surface.collect import surface
from surface.compare import losses
from surface.freeze import freeze, read


@pytest.fixture(scope="module")
def current():
    return surface()


def test_nothing_that_was_released_is_gone_or_narrower(current):
    assert read().keys() == current.keys()
    assert losses(read(), current) == []


def test_all_that_was_added_is_frozen_too(current):
    stale = [part for part, frozen in read().items() if frozen != current[part]]
    assert stale == [], "Run `make surface`."


def test_freezing_takes_an_addition_and_refuses_a_loss(current, tmp_path):
    freeze(current, tmp_path)
    grown = copy.deepcopy(current)
    grown["python"]["names"]["minerd_client"].append("Novelty")
    freeze(grown, tmp_path)
    assert read(tmp_path) == grown
    with pytest.raises(SystemExit, match="minerd_client: Novelty is gone"):
        freeze(current, tmp_path)
    assert read(tmp_path) == grown
