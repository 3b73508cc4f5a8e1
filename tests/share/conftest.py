import pytest

from support import gists
from support.history import Session
from support.home import Home
from support.model import Model


@pytest.fixture(scope="session")
def release():
    session = Session(id="release").human("Release version 1.2 — ship it 🚀").bash("git tag v1.2")
    session.assistant("Tagged v1.2 and pushed.")
    return session.turn("you forgot to update the changelog again", "Sorry. It is updated now.")


@pytest.fixture(scope="session")
def page(release, tmp_path_factory):
    return gists.pi_export(release.encode(), tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="session")
def github():
    with gists.github() as github:
        yield github


@pytest.fixture(scope="session")
def provider():
    with Model() as model:
        yield model


@pytest.fixture(scope="session")
def user(github, provider):
    """One home for all these tests. Its daemon starts with another API and token than its clients
    have, so every test also shows that the caller's are used."""
    with Home(preloaded=True) as home, gists.closed_port() as nowhere:
        home.env |= {"MINERD_GITHUB_API": nowhere, "GITHUB_TOKEN": "the-daemons"}
        home.miner("daemon", "start")
        del home.env["GITHUB_TOKEN"]
        home.env["MINERD_GITHUB_API"] = github.api.url
        home.configure("backoff_seconds = 0.01\n")
        provider.serve_to(home)
        yield home


@pytest.fixture
def model(provider):
    provider.script = lambda prompt, number: "Goal: a release."
    provider.prompts.clear()
    provider.requests.clear()
    return provider


@pytest.fixture
def client(user):
    with user.client() as client:
        yield client
