import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from support.home import Home

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


# The fixtures that make a scratch user, here and in the folders' own conftest.py.
_HOMES = {"home", "shared_home", "researcher", "user"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _HOMES.intersection(item.fixturenames):
            item.add_marker("daemon")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("MINERD_CORPUS"):
        pytest.skip("MINERD_CORPUS does not name a folder of real sessions")
    return Path(os.environ["MINERD_CORPUS"]).resolve()


@pytest.fixture(autouse=True)
def _no_real_home(monkeypatch, tmp_path):
    for name in list(os.environ):
        if (
            name.startswith(("XDG_", "PI_", "CLAUDE_", "CODEX_", "MINERD_"))
            and name != "MINERD_CORPUS"
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def home(request):
    with Home(preloaded=not request.node.get_closest_marker("cold")) as home:
        yield home


@pytest.fixture(scope="module")
def shared_home():
    """For tests that do not mind each other's runs. It spares each the start of a daemon."""
    with Home(preloaded=True) as home:
        yield home
