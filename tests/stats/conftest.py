import pytest

from support.tallied import Tallied


@pytest.fixture
def tallied(tmp_path):
    return Tallied(tmp_path)
