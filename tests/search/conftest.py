import sqlite3
from contextlib import closing, suppress

import orjson
import pytest

from minerd.search.store import _zstd


@pytest.fixture
def index_text():
    """All that a home's index holds: its files' bytes, its blocks unpacked, and its words."""

    def read(home):
        folder = home.minerd / "cache/search"
        [file] = folder.glob("*.sqlite")
        with closing(sqlite3.connect(file)) as db:
            db.execute("CREATE VIRTUAL TABLE temp.v USING fts5vocab(main, words, row)")
            words = [term for (term,) in db.execute("SELECT term FROM v")]
            blocks = [_zstd.decompress(data) for (data,) in db.execute("SELECT data FROM blocks")]
        raw = [file.read_bytes()]
        with suppress(FileNotFoundError):
            raw.append(file.with_name(f"{file.name}-wal").read_bytes())
        return b"\n".join([*raw, *blocks, orjson.dumps(words)]).decode(errors="replace").lower()

    return read
