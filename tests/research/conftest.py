import pytest

from support.research import ParallelModel


@pytest.fixture
def home(shared_home, monkeypatch):
    """Research leaves nothing in the daemon that the next test could find."""
    monkeypatch.setattr(shared_home, "env", dict(shared_home.env))
    for name in ("go", "jobs"):
        (shared_home.path / name).unlink(missing_ok=True)
    return shared_home


@pytest.fixture
def model(home):
    with ParallelModel() as model:
        model.serve_to(home, retry={"maxRetries": 1, "baseDelayMs": 1})
        yield model
