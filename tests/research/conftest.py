import pytest

from support import gists
from support.home import Home
from support.research import ParallelModel


@pytest.fixture(scope="session")
def researcher():
    with Home(preloaded=True) as home:
        yield home


@pytest.fixture
def home(researcher, monkeypatch):
    """Research leaves nothing in the daemon that the next test could find."""
    monkeypatch.setattr(researcher, "env", dict(researcher.env))
    for name in ("go", "jobs"):
        (researcher.path / name).unlink(missing_ok=True)
    yield researcher
    if researcher.socket.exists():  # What a failed test leaves would hang the next.
        with researcher.client() as client:
            for left in client.daemon_status().research:
                client.research_cancel(research_id=left.research_id)


@pytest.fixture
def model(home):
    with ParallelModel() as model:
        model.serve_to(home, retry={"maxRetries": 1, "baseDelayMs": 1})
        yield model


@pytest.fixture
def github():
    with gists.github() as github:
        yield github
