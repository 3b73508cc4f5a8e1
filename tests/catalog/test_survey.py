"""Passing over unchanged folders never changes what the catalog lists."""

import random
import shutil

import anyio
import pytest

from minerd.catalog.index import SourceIndex
from minerd.catalog.survey import Survey
from minerd.catalog.walk import walk
from support.history import Session


class InProcess:
    """A pool without the cost of starting workers."""

    async def each(self, function, jobs, on_result):
        for job in jobs:
            await on_result(job, function(job))


def test_only_the_files_of_a_changed_folder_are_looked_at(tmp_path):
    Session().write(tmp_path / "quiet/a.jsonl")
    busy = Session().write(tmp_path / "quiet/busy/b.jsonl")
    first = Survey({}, "")
    assert len(list(walk(str(tmp_path), first))) == 2
    Session().turn("more").write(busy)
    second = Survey(first.digests, "")
    assert [found.path for found in walk(str(tmp_path), second)] == [str(busy)]
    assert second.changed() == [str(busy.parent)]


@pytest.mark.parametrize("seed", range(6))
def test_the_listings_follow_any_change_of_files_and_folders(tmp_path, seed):
    chance, root = random.Random(seed), tmp_path / "history"
    index = SourceIndex(root, tmp_path / "cache")
    folders = [root, root / "a", root / "a/b", root / "a b", root / "c"]

    async def change_and_compare():
        for step in range(60):
            path = chance.choice(folders) / f"{chance.randrange(3)}.jsonl"
            match chance.randrange(6):
                case 0:
                    path.unlink(missing_ok=True)
                case 1:
                    shutil.rmtree(path.parent, ignore_errors=True)
                case _:
                    Session().turn("x" * step).write(path)
            if chance.random() < 0.4:
                await index.update(InProcess(), 1 << 20, [str(path)])
            if chance.random() < 0.5:
                listed = await index.listings(InProcess(), 1 << 20, print, fingerprints=False)
                sizes = {str(file): file.stat().st_size for file in root.rglob("*.jsonl")}
                assert {item.path: item.length for item in listed} == sizes

    anyio.run(change_and_compare)


def test_changes_to_the_catalog_itself_start_no_update(tmp_path):
    index = SourceIndex(tmp_path, tmp_path / "cache")
    anyio.run(index.update, InProcess(), 1 << 20, [str(tmp_path / "cache/catalog/x.sqlite")])
    assert not (tmp_path / "cache").exists()
