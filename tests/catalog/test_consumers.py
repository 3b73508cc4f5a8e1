"""Several consumers share one parse, each with its own epoch, resume state and failures."""

import pickle
import sqlite3
from contextlib import closing
from dataclasses import fields, replace

import anyio
import pytest

from minerd.base.settings import SettingsFile
from minerd.catalog.catalog import Catalog
from minerd.catalog.consumer import JobSinks, open_feeds
from minerd.catalog.index import SourceIndex
from minerd.catalog.listing import Listing
from minerd.catalog.scan import scan
from minerd.harnesses.digest import BLOCK_BYTES
from support.extended import LineLogFolder
from support.extras.line_log import LineLog
from support.history import Session

pytestmark = pytest.mark.anyio

LIMIT = 1 << 20
FIRST, BOTH, APPENDED = [1, 2, 3], [1, 2, 3, 4, 5], [4, 5]


class InProcess:
    """A pool without the cost of starting workers. Each job is still a copy."""

    async def each(self, function, jobs, on_result):
        for job in jobs:
            await on_result(job, function(pickle.loads(pickle.dumps(job))))


class World:
    """One long session, and two consumers with a folder each."""

    def __init__(self, folder, monkeypatch):
        self.session = Session().turn("x" * 2 * BLOCK_BYTES)
        self.path = self.session.write(folder / "history/s.jsonl")
        self.cache = folder / "cache"
        self.index = SourceIndex(self.path.parent, self.cache)
        self.consumers, self.logs = [], []
        for name in "ab":
            (folder / name).mkdir()
            monkeypatch.setenv("HOME", str(folder / name))
            self.consumers.append(LineLog(None, None))
            self.consumers[-1].name = name
            self.logs.append(LineLogFolder(folder / name))
            self.logs[-1].set("epoch", "first")
        self.a, self.b = self.logs

    def append(self):
        self.session.turn("more").write(self.path)

    async def query(self):
        """Returns the lines that each consumer was shown."""
        feeds = await open_feeds(self.consumers)
        found = await self.index.listings(InProcess(), LIMIT, print, feeds, fingerprints=True)
        fresh = scan(str(self.path), None, LIMIT)
        assert found == [replace(fresh, stamp="", resume_state=b"")]
        for log in self.logs:
            assert {read["total"] for read in log.reads()} <= {fresh.entries}
        return [[line for _, lines in log.take() for line in lines] for log in self.logs]


@pytest.fixture
def world(tmp_path, monkeypatch):
    return World(tmp_path, monkeypatch)


async def test_each_consumer_sees_each_entry_once(world):
    assert await world.query() == [FIRST, FIRST]
    assert await world.query() == [[], []]
    world.append()
    assert await world.query() == [APPENDED, APPENDED]


async def test_a_new_epoch_costs_the_other_consumer_neither_a_read_nor_its_resume_state(world):
    await world.query()
    world.b.set("epoch", "second")
    assert await world.query() == [[], FIRST]
    world.append()
    assert await world.query() == [APPENDED, APPENDED]


async def test_a_consumer_that_was_off_sees_only_the_sessions_that_changed_meanwhile(world):
    await world.query()
    world.b.set("epoch", None)
    world.a.set("epoch", "second")
    assert await world.query() == [FIRST, []]
    world.b.set("epoch", "first")
    assert await world.query() == [[], []]
    world.b.set("epoch", None)
    world.append()
    assert await world.query() == [APPENDED, []]
    world.b.set("epoch", "first")
    assert await world.query() == [[], BOTH]


@pytest.mark.parametrize("step", ["follow", "add", "finish", "commit"])
async def test_a_consumer_that_fails_costs_only_itself_and_catches_up(world, step):
    world.a.set("fail", step)
    assert await world.query() == [[], FIRST]
    assert "No space" in (world.a.path / "failure").read_text()
    world.a.set("fail", None)
    assert await world.query() == [FIRST, []]


async def test_the_consumers_are_asked_once_however_many_sources_there_are(world, tmp_path):
    asked = []

    class Counting(LineLog):
        async def sink(self):
            asked.append(self)

    roots = [Session().write(tmp_path / name / "s.jsonl").parent for name in "xyz"]
    async with anyio.create_task_group() as watches:
        settings, slots = SettingsFile(tmp_path / "config.toml"), anyio.CapacityLimiter(1)
        catalog = Catalog(world.cache, settings, slots, watches, [Counting(None, None)])
        assert len(await catalog.listings(roots, InProcess(), print)) == 3
        watches.cancel_scope.cancel()

    assert len(asked) == 1


DAMAGE = {
    "null": "NULL",
    "number": "7",
    "cut short": "substr({0}, 1, length({0}) - 1)",
    "not UTF-8": "CAST(x'ff' AS TEXT)",
}


@pytest.mark.parametrize("grown", [False, True], ids=["unchanged", "grown"])
@pytest.mark.parametrize("damage", DAMAGE)
async def test_no_damaged_column_changes_an_answer(world, damage, grown):
    await world.query()
    [file] = world.cache.rglob("*.sqlite")
    with closing(sqlite3.connect(file)) as db:
        listings, folders = (
            [(table, row[1]) for row in db.execute(f"PRAGMA table_info({table})")]
            for table in ("listings", "folders")
        )
    assert {name for _, name in listings} > {field.name for field in fields(Listing)}
    for table, name in listings + folders:
        with closing(sqlite3.connect(file)) as db, db:
            db.execute(f"UPDATE {table} SET [{name}] = {DAMAGE[damage].format(f'[{name}]')}")
        if grown:
            world.append()
        await world.query()


async def test_a_resume_state_with_one_changed_byte_is_not_used(world):
    await world.query()
    [file] = world.cache.rglob("*.sqlite")
    file.write_bytes(file.read_bytes().replace(b"thinking_level", b"thinking_levek"))
    world.append()

    assert await world.query() == [BOTH, BOTH]


SPOILT_STATES = {
    "no pickle": lambda state: state[:-9],
    "a module has moved": lambda state: state.replace(b"harnesses.tree", b"harnesses.gone"),
    "a class has another name": lambda state: state.replace(b"PiReader", b"PiRaeder"),
    "a field has another name": lambda state: state.replace(b"leaf_id", b"leaf_ix"),
    "the consumer cannot use its own": lambda state: pickle.dumps(
        pickle.loads(state)._replace(consumers={"a": "not a number"})
    ),
}


@pytest.mark.parametrize("how", SPOILT_STATES)
async def test_a_sealed_state_that_this_code_cannot_use_means_a_read_from_the_start(world, how):
    sinks = JobSinks({"a": await world.consumers[0].sink()})
    earlier = scan(str(world.path), None, LIMIT, sinks)
    earlier.resume_state = SPOILT_STATES[how](earlier.resume_state)
    world.append()

    listing = scan(str(world.path), earlier, LIMIT, sinks)

    assert (listing.entries, sinks.commit()) == (5, {"a": None})
    assert world.a.take() == [("s.jsonl", FIRST), ("s.jsonl", BOTH)]
