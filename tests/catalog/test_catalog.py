"""The catalog with its SQLite file and real worker processes."""

import shutil
import sqlite3
from contextlib import closing

import anyio
import pytest

from minerd.base.settings import SettingsFile
from minerd.catalog.catalog import Catalog
from minerd.catalog.index import SourceIndex
from minerd.harnesses.digest import BLOCK_BYTES
from minerd.processes.pool import Pool
from support.history import Session

pytestmark = pytest.mark.anyio


class Source:
    def __init__(self, folder):
        self.root, self.cache = folder / "history", folder / "cache"
        self.index = SourceIndex(self.root, self.cache)
        self.pool = Pool(anyio.CapacityLimiter(1), 1)
        self.progress = []

    @property
    def database(self):
        [path] = self.cache.rglob("*.sqlite")
        return path

    async def listings(self, limit=1 << 20, on_progress=None):
        self.progress = []
        report = on_progress or (lambda *step: self.progress.append(step))
        return await self.index.listings(self.pool, limit, report, fingerprints=True)


@pytest.fixture
async def source(tmp_path):
    source = Source(tmp_path)
    Session().turn("a private matter").write(source.root / "a.jsonl")
    return source


async def test_a_query_sees_what_was_added_appended_and_deleted(source):
    growing = Session().turn("one")
    growing.write(source.root / "b.jsonl")
    await source.listings()
    (source.root / "a.jsonl").unlink()
    growing.turn("two").write(source.root / "b.jsonl")
    Session().write(source.root / "new/c.jsonl")

    found = [(item.path, item.entries) for item in await source.listings()]

    assert found == [(f"{source.root}/b.jsonl", 5), (f"{source.root}/new/c.jsonl", 1)]


async def test_an_unchanged_file_is_read_once_even_across_restarts(source, tmp_path):
    [first] = await source.listings()
    restarted = Source(tmp_path)

    assert await restarted.listings() == [first]
    assert (source.progress, restarted.progress) == ([(first.length, first.length)], [])


async def test_the_catalog_is_private_and_holds_no_conversation(source):
    await source.listings()

    assert b"private matter" not in source.database.read_bytes()
    assert source.database.parent.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: shutil.rmtree(path.parent.parent),
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
    ],
    ids=["deleted", "overwritten", "truncated"],
)
async def test_a_lost_or_corrupt_catalog_is_rebuilt(source, harm):
    before = await source.listings()
    harm(source.database)

    assert await source.listings() == before


async def test_a_catalog_with_one_changed_byte_is_rebuilt(source):
    before = await source.listings()
    source.database.write_bytes(source.database.read_bytes().replace(b"/shop", b"/shoq"))

    assert await source.listings() == before


async def test_a_catalog_that_fails_only_when_written_to_is_rebuilt(source):
    await source.listings()
    with closing(sqlite3.connect(source.database)) as database:
        database.execute(
            "CREATE TRIGGER broken BEFORE INSERT ON listings BEGIN SELECT RAISE(FAIL, 'no'); END"
        )
    Session().write(source.root / "b.jsonl")

    assert len(await source.listings()) == 2


async def test_a_catalog_deleted_during_an_inventory_costs_no_session(source):
    for number in range(250):
        Session().write(source.root / f"{number}.jsonl")
    steps = []

    def delete_once(*step):
        if not steps:
            shutil.rmtree(source.cache)
        steps.append(step)

    assert len(await source.listings(on_progress=delete_once)) == 251


async def test_a_new_line_limit_takes_effect_on_files_already_listed(source):
    Session().human("x" * 2000).write(source.root / "a.jsonl")

    assert [(await source.listings(limit))[0].damaged for limit in (1024, 4096)] == [1, 0]


async def test_a_distrusted_file_is_read_from_its_start(source):
    session = Session().human("x" * 9000 + "before" + "x" * 2 * BLOCK_BYTES)
    path = session.write(source.root / "a.jsonl")
    await source.listings()
    path.write_bytes(session.turn("more").encode().replace(b"before", b"after!"))
    [trusting] = await source.listings()

    source.index.distrust(str(path))

    assert (await source.listings())[0].digest != trusting.digest


async def test_a_hint_from_a_watch_spares_the_next_query_the_reading(source):
    await source.listings()
    Session().write(source.root / "new/b.jsonl")

    await source.index.update(source.pool, 1 << 20, {f"{source.root}/new", f"{source.root}/gone"})

    assert (len(await source.listings()), source.progress) == (2, [])


async def test_a_file_is_listed_once_however_many_sources_and_links_lead_to_it(source, tmp_path):
    inner = Session().write(source.root / "inner/b.jsonl").parent
    (inner / "link.jsonl").symlink_to(source.root / "a.jsonl")

    async with anyio.create_task_group() as watches:
        settings = SettingsFile(tmp_path / "config.toml")
        catalog = Catalog(source.cache, settings, source.pool.slots, watches)
        found = await catalog.listings([source.root, inner], source.pool, lambda *_: None)
        watches.cancel_scope.cancel()

    assert [item.path for item in found] == [f"{source.root}/a.jsonl", f"{inner}/b.jsonl"]


async def test_watches_leave_the_shared_threads_free(source, tmp_path):
    roots = [Session().write(tmp_path / name / "s.jsonl").parent for name in "xyz"]
    shared = anyio.to_thread.current_default_thread_limiter()

    async with anyio.create_task_group() as watches:
        settings = SettingsFile(tmp_path / "config.toml")
        catalog = Catalog(source.cache, settings, source.pool.slots, watches)
        await catalog.listings(roots, source.pool, lambda *_: None)
        await anyio.wait_all_tasks_blocked()
        borrowed = shared.borrowed_tokens
        watches.cancel_scope.cancel()

    assert borrowed == 0
