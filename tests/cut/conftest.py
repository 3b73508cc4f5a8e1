import tempfile
from pathlib import Path

import pytest

from minerd.catalog.pins import pin
from minerd.catalog.scan import scan
from minerd.cut.cutter import CutOptions, cut_sessions, plan_jobs
from minerd.cut.ledger import read_passages
from minerd.cut.stored import LEDGER, SNIPPET

MAX_LINE_BYTES = 1 << 26


class Staged:
    """A cut as it lies in the stage. Publishing would flush the disk for each test."""

    def __init__(self, stage, parts):
        self.stage, self.parts = stage, parts
        self.tasks = [task for part in parts for task in part.tasks]
        self.accounts = [account for part in parts for account in part.sessions]
        folders = [stage / task["id"] for task in self.tasks]
        files = [((f / SNIPPET).read_bytes(), (f / LEDGER).read_bytes()) for f in folders]
        self.snippets = [snippet.decode() for snippet, _ in files]
        self.by_task = [read_passages(*pair) for pair in files]
        self.passages = [passage for passages in self.by_task for passage in passages]
        self.texts = [passage.text for passage in self.passages]
        self.everything = b"".join(data for pair in files for data in pair).decode()


class Cutting:
    def __init__(self, folder):
        self._folder = folder

    def __call__(self, *sessions, **options):
        history = Path(tempfile.mkdtemp(dir=self._folder))
        paths = [session.write(history / f"{n}.jsonl") for n, session in enumerate(sessions)]
        return self.pinned(self.pin(*paths), **options)

    def pin(self, *paths):
        listings = [scan(str(path), None, MAX_LINE_BYTES) for path in paths]
        return pin([listing for listing in listings if listing.status == "session"])

    def pinned(self, pins, detail="standard", tokens=28_000, window=range(1 << 62), redact=True):
        stage = Path(tempfile.mkdtemp(dir=self._folder))
        options = CutOptions(window, detail, redact, tokens, MAX_LINE_BYTES, "Instructions.")
        return Staged(stage, [cut_sessions(job) for job in plan_jobs(pins, options, stage)])


@pytest.fixture(scope="session")
def cut(tmp_path_factory):
    """Writes, pins and cuts Sessions."""
    return Cutting(tmp_path_factory.mktemp("cuts"))
