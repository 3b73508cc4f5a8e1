"""Format 1 stays as it was released, and numbered migrations lead on from it."""

import shutil
import sqlite3
from collections import namedtuple
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from minerd.harnesses.codex.turn import CodexTurn
from minerd.harnesses.entry import Entry, TokenUsage
from minerd.harnesses.keys import key_of
from minerd.stats import rows, store, stored, tally
from minerd.stats.cycle import CycleFacts, Request, ToolUse, stored_key
from minerd.stats.migrations import MIGRATIONS, current_format
from minerd_protocol.errors import StatsRefused, SystemFailure
from support.tallied import Tallied

RELEASED = Path(__file__).parents[1] / "released/format-1"
RELEASED_TABLES = ("names", "facts", "folders", "cycles", "spend", "tools", "errors", "skills")
NEXT = current_format() + 1


@pytest.fixture
def released(tmp_path):
    shutil.copyfile(RELEASED / "stats.sqlite", tmp_path / "stats.sqlite")
    return Tallied(tmp_path)


def query(tallied, sql):
    with closing(sqlite3.connect(tallied.file.path)) as db:
        return db.execute(sql).fetchall()


def columns(tallied, table):
    return ", ".join(row[1] for row in query(tallied, f"PRAGMA table_info({table})"))


def test_upgrading_the_released_store_keeps_every_row(released):
    selects = [f"SELECT {columns(released, table)} FROM {table}" for table in RELEASED_TABLES]
    before = [query(released, select) for select in selects]

    assert store.epoch(released.file)

    assert [query(released, select) for select in selects] == before
    assert query(released, "PRAGMA user_version") == [(current_format(),)]


def test_the_released_facts_give_the_released_rows(released):
    facts = query(released, "SELECT cycle, json FROM facts")
    assert facts
    for id, data in facts:
        made = rows.rows_of(cycle := stored.decode_facts(data))
        assert stored.decode_facts(made.facts) == cycle
        tables = {table: getattr(made, table) for table in RELEASED_TABLES[4:]}
        for table, expected in (tables | {"cycles": [made.cycles]}).items():
            found = query(released, f"SELECT * FROM {table} WHERE cycle = {id}")
            width = columns(released, table).count(",")
            assert {row[1:] for row in found} == {row[:width] for row in expected}, table


def test_the_working_classes_begin_with_the_stored_fields():
    for working, kept in (Request, stored.StoredRequest), (ToolUse, stored.StoredToolUse):
        assert working._fields[: len(kept._fields)] == kept._fields


def test_stored_keys_keep_their_values():
    usage = Entry("bookkeeping", usage=TokenUsage(1, 2, 3, 4, None))

    assert key_of("a", 1, None) == 3310799634132869106
    assert stored_key("/home/dev/shop", "\ud83d") == 8834509363606652728
    assert CodexTurn(7).fingerprint(usage) == 18138870883322263221


def test_new_fields_on_the_working_classes_change_nothing_that_is_stored(tmp_path, monkeypatch):
    history = sorted((RELEASED / "history").iterdir())
    before = Tallied(tmp_path / "before").read(*history).everything()

    def grown(old):
        defaults = [*old._field_defaults.values(), "new"]
        new = namedtuple(old.__name__, [*old._fields, "mood"], defaults=defaults)
        methods = {n: v for n, v in vars(old).items() if n not in vars(new)}
        return type(old.__name__, (new,), methods)

    @dataclass
    class GrownFacts(CycleFacts):
        mood: str = "new"

    classes = {"CycleFacts": GrownFacts, "Request": grown(Request), "ToolUse": grown(ToolUse)}
    for module in (tally, stored):
        for name, new in classes.items():
            monkeypatch.setattr(module, name, new)
    torn = tmp_path / "torn.jsonl"  # Its cycle is stored first, and then decoded to be merged.
    torn.write_bytes(b"".join(history[0].read_bytes().splitlines(keepends=True)[:6]))

    assert Tallied(tmp_path / "after").read(torn).read(*history).everything() == before


def add_mood(db):
    db.execute("ALTER TABLE cycles ADD COLUMN mood TEXT")


def fill_mood(db):
    db.execute("UPDATE cycles SET mood = 'fine'")


def test_migrations_run_once_and_in_order_and_keep_every_figure(released, tmp_path, monkeypatch):
    before = released.everything()
    monkeypatch.setitem(MIGRATIONS, NEXT + 1, fill_mood)
    monkeypatch.setitem(MIGRATIONS, NEXT, add_mood)

    assert released.everything() == before
    assert query(released, "PRAGMA user_version") == [(NEXT + 1,)]
    assert query(released, "SELECT DISTINCT mood FROM cycles") == [("fine",)]
    history = sorted((RELEASED / "history").iterdir())
    assert (
        released.read(*history).everything()
        == Tallied(tmp_path / "new").read(*history).everything()
    )


def test_a_new_or_cleared_store_is_made_in_the_current_format(released, tmp_path, monkeypatch):
    monkeypatch.setitem(MIGRATIONS, NEXT, add_mood)
    new = Tallied(tmp_path / "new").read(*(RELEASED / "history").iterdir())
    store.clear(released.file, 1)

    assert query(new, "SELECT DISTINCT mood FROM cycles") == [(None,)]
    assert query(released, "SELECT mood FROM cycles") == []
    assert query(new, "PRAGMA user_version") == query(released, "PRAGMA user_version") == [(NEXT,)]


@pytest.mark.parametrize(
    "fault",
    [
        lambda db: db.execute("SELECT nothing FROM nowhere"),
        lambda db: 1 / 0,
        lambda db: db.executescript("DROP TABLE facts;"),
    ],
    ids=["bad SQL", "an exception", "a commit of its own"],
)
def test_a_failure_half_way_leaves_the_store_untouched(released, monkeypatch, fault):
    monkeypatch.setitem(MIGRATIONS, NEXT, add_mood)
    monkeypatch.setitem(
        MIGRATIONS, NEXT + 1, lambda db: (db.execute("DELETE FROM spend"), fault(db))
    )

    with pytest.raises(SystemFailure, match=f"to format {NEXT + 1}"):
        released.view()

    assert released.file.path.read_bytes() == (RELEASED / "stats.sqlite").read_bytes()
    monkeypatch.setitem(MIGRATIONS, NEXT + 1, fill_mood)
    assert released.view()["llmCalls"] > 0


def test_a_migrated_store_is_refused_untouched_by_an_older_minerd(released, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setitem(MIGRATIONS, NEXT, add_mood)
        released.view()
    migrated = released.file.path.read_bytes()

    with pytest.raises(StatsRefused, match="newer"):
        released.view()

    assert released.file.path.read_bytes() == migrated
