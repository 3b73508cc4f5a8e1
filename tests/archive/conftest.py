import pytest


@pytest.fixture
def client(home):
    """Only what a test asks for is copied: nothing settles while it runs."""
    home.configure("archive_settle_seconds = 86400")
    with home.client() as client:
        yield client
