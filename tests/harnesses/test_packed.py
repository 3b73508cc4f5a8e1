"""HTML exports made by real Pi, and compressed rollouts."""

import sys

import pytest

from minerd.catalog.pins import pin
from minerd.catalog.scan import scan
from minerd.harnesses.file import open_session
from minerd.harnesses.session import NotASession, Unusable
from support.gists import pi_export
from support.harnesses import Codex
from support.history import Session

LIMIT = 1 << 24


@pytest.fixture(scope="module")
def original():
    return Session().human("Räum auf 🙂").bash("make", "no", 2).turn("not like that").encode()


@pytest.fixture(scope="module")
def page(original, tmp_path_factory):
    return pi_export(original, tmp_path_factory.mktemp("export"))


def test_an_export_has_the_entries_of_its_original_on_the_line_of_its_data(read, original, page):
    exported = read(page, name="s.html")
    assert [(e.text, e.fingerprint) for e in exported] == [
        (e.text, e.fingerprint) for e in read(original)
    ]
    (line,) = {entry.line for entry in exported}
    assert b'<script id="session-data"' in page.split(b"\n")[line - 1]


def test_an_export_yields_its_entries_to_the_original(tmp_path, original, page):
    (tmp_path / "a.html").write_bytes(page)
    (tmp_path / "z.jsonl").write_bytes(original)
    first, second = pin([scan(str(path), None, LIMIT) for path in tmp_path.iterdir()])
    assert (first.source, first.copies) == (str(tmp_path / "z.jsonl"), [])
    assert (second.length, second.copies) == (len(page), [[1, second.entries - 1]])


def test_a_page_that_cannot_be_read_says_why_and_any_other_is_passed_over(read, page):
    with pytest.raises(Unusable, match="max_session_line_bytes"):
        read(page, limit=len(page) - 1)
    with pytest.raises(Unusable, match="cut off"):
        read(page[: page.index(b'id="session-data"') + 100])
    with pytest.raises(NotASession):
        read(b"<!DOCTYPE html><p>" + b"x" * 4000, name="report.html", limit=1024)


def test_a_compressed_rollout_reads_as_the_plain_one_and_a_torn_one_says_so(read, tmp_path):
    zstd = pytest.importorskip(
        "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    )
    plain = Codex().turn("Go").turn("More").encode()
    packed = zstd.compress(plain)
    assert read(packed, name="r.jsonl.zst") == read(plain)
    listing = scan(str(tmp_path / "r.jsonl.zst"), None, LIMIT)
    with open_session(listing.path, LIMIT, until=listing.snapshot) as pinned:
        assert len(list(pinned.entries())) == listing.entries
        assert (pinned.snapshot(), pinned.resume_state()) == (listing.snapshot, None)
    with pytest.raises(Unusable, match="cut off"):
        read(packed[:-9], name="r.jsonl.zst")
    with pytest.raises(NotASession):
        read(packed, name="backup.tar.zst")
