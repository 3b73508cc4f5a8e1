import pytest

from minerd.catalog.scan import scan


@pytest.fixture
def listed(tmp_path):
    """Writes a Session and returns its listing."""

    def listed(session, name=None):
        path = tmp_path / "history" / (name or f"{session.records[0]['id']}.jsonl")
        return scan(str(session.write(path)), None, 1 << 20)

    return listed
