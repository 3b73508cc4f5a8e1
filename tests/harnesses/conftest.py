import pytest

from minerd.harnesses.file import open_session


@pytest.fixture
def read(tmp_path):
    """The entries of a Session or of raw bytes, without bookkeeping unless `everything`."""

    def read(content, *, name="s.jsonl", limit=1 << 24, everything=False):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_session(str(path), limit) as session:
            entries = list(session.entries(fingerprints=True))
        return [entry for entry in entries if everything or entry.kind != "bookkeeping"]

    return read
