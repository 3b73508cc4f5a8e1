import io
import json
import os
import time

import pytest

from minerd.harnesses.pi.unpack import take_apart
from minerd.share import cache as caching
from minerd_protocol.errors import InvalidParams, ShareNotFound

DAY = 86_400


@pytest.fixture
def cache(tmp_path):
    return caching.Cache(tmp_path / "shares")


@pytest.fixture
def put(cache, release):
    def put(name, *, gist=True, unused=0):
        manifest = caching.Manifest(name, name if gist else None, 0, {}, {})
        cache.put(
            manifest, take_apart(io.BytesIO(release.encode())), f"url of {name}" if gist else None
        )
        os.utime(cache.root / name, (time.time() - unused,) * 2)

    return put


def test_pages_of_any_size_add_up_to_the_part(cache, put, release):
    put("a")
    for limit in (4, 7, 10_000):
        text, offset = "", 0
        while offset is not None:
            page, offset, total = cache.read("a", "entries", offset, limit)
            text += page
        assert json.loads(text) == release.records[1:]
    for wrong in (text.encode().index("🚀".encode()) + 1, total + 1):
        with pytest.raises(InvalidParams):
            cache.read("a", "entries", wrong, 100)


def test_a_half_cleaned_folder_counts_as_absent_and_is_made_again(cache, put):
    put("a")
    (cache.root / "a/session.jsonl").write_text("")
    assert cache.latest("url of a") is None
    with pytest.raises(ShareNotFound):
        cache.read("a", "header", 0, 100)
    put("a")
    assert cache.latest("url of a").share_id == "a"


def test_the_folder_is_tagged_as_a_cache_and_stays_so(cache, put):
    put("a")
    cache.prune()
    assert (cache.root / "CACHEDIR.TAG").read_text().startswith("Signature: 8a477f597d28d17278")


def test_what_went_unused_is_dropped_and_then_the_oldest_until_the_rest_fits(
    cache, put, monkeypatch
):
    def kept():
        cache.prune()
        return {path.name for path in cache.root.glob("*/") if not path.is_symlink()}

    put("file-in-use", gist=False)
    put("file", gist=False, unused=DAY)
    for days in (1, 2, 31):
        put(f"gist-{days}", unused=days * DAY)
    assert kept() == {"file-in-use", "gist-1", "gist-2"}
    one = sum(path.stat().st_size for path in (cache.root / "gist-1").iterdir())
    monkeypatch.setattr(caching, "_MOST_BYTES", 2.5 * one)
    assert kept() == {"file-in-use", "gist-1"}
    assert len(list(cache.root.glob("*.gist"))) == 1
