"""What earlier readers counted is corrected where the file still exists, and kept where not."""

import copy

import pytest

from minerd.catalog import scan
from minerd.harnesses.file import open_content
from minerd.stats import store
from minerd.stats.migrations import MIGRATIONS, _recount_all, current_format
from support.harnesses import ClaudeCode
from support.history import Session
from support.tallied import Tallied, usage

FIGURES = "responseCycles", "llmCalls", "toolCalls"


@pytest.fixture
def upgrade(monkeypatch):
    """A file that differs from what was stored stands for a reader that now counts otherwise."""

    def to_new_readers(tallied):
        monkeypatch.setitem(MIGRATIONS, current_format() + 1, _recount_all)
        tallied.listings.clear()

    return to_new_readers


def shop():
    session = Session().human("Fix it.").bash("ls").assistant("Done.", usage=usage(100))
    return session.human("And that.").assistant("Done.", usage=usage(20))


def miscounted(session):
    wrong = copy.deepcopy(session)
    wrong.records[4]["message"]["usage"] = usage(900)
    return wrong.turn("A replayed turn.")


def test_figures_go_down_and_cycles_that_were_none_go(tallied, tmp_path, upgrade):
    right = shop()
    tallied.add(miscounted(right))
    epoch = store.epoch(tallied.file)
    upgrade(tallied)

    right.entry("label").entry("label")
    tallied.add(right)

    assert store.epoch(tallied.file) != epoch
    assert tallied.view()["tokens"]["input"] == 120
    assert tallied.everything() == Tallied(tmp_path / "new").add(right).everything()
    assert tallied.add(right.turn("More.")).counts(*FIGURES) == (3, 4, 1)


def test_a_session_that_is_gone_is_kept_though_another_has_its_id(tallied, upgrade):
    parent = shop()
    subagent = Session(start="2026-03-10T12:00:01Z", id=parent.records[0]["id"]).turn("Look.")
    before = tallied.add(parent).add(subagent, "subagent.jsonl").everything()
    upgrade(tallied)

    assert tallied.add(parent).everything() == before


def test_a_file_that_was_cut_short_takes_no_later_cycle_with_it(tallied, upgrade):
    session = shop()
    before = tallied.add(session).view()
    upgrade(tallied)
    del session.records[5:]

    assert tallied.add(session).view() == before


@pytest.mark.parametrize("order", [("s.jsonl", "fork.jsonl"), ("fork.jsonl", "s.jsonl")])
def test_what_a_fork_added_to_a_cycle_stays_in_any_order(tallied, tmp_path, upgrade, order):
    right = shop()
    files = {"s.jsonl": right, "fork.jsonl": right.fork().bash("pwd").assistant("Also.")}
    tallied.add(miscounted(right)).add(files["fork.jsonl"], "fork.jsonl")
    upgrade(tallied)
    right.entry("label").entry("label")

    new = Tallied(tmp_path / "new")
    for name in order:
        tallied.add(files[name], name)
        new.add(files[name], name)

    assert tallied.everything() == new.everything()
    assert tallied.counts(*FIGURES) == (2, 5, 2)


def test_calls_that_a_copy_shows_to_be_of_another_cycle_count_once(tallied, upgrade):
    right = shop()
    wrong = copy.deepcopy(right)
    wrong.records[5] = {**wrong.records[5], "type": "label"}
    assert tallied.add(wrong).counts(*FIGURES) == (1, 3, 1)
    upgrade(tallied)

    assert tallied.add(right.fork(), "fork.jsonl").counts(*FIGURES) == (2, 3, 1)
    assert tallied.view()["tokens"]["input"] == 120


def test_what_only_a_live_report_told_is_kept(tallied, upgrade):
    session = Session().turn("Fix it.")
    asked, answered = (record["message"]["timestamp"] for record in session.records[1:])
    steps = [
        {"kind": "prompt", "time": asked, "sent": asked},
        {"kind": "response", "time": answered, "outcome": "ok", "statuses": [429, 200]},
    ]
    file, id = str(tallied.folder / "history/s.jsonl"), session.records[0]["id"]
    tallied.add(session).report(session_id=id, session_file=file, cwd="/home/dev/shop", steps=steps)
    upgrade(tallied)

    assert tallied.add(session).counts("llmCalls", "providerErrors") == (1, 1)


def counted_as_a_session(tallied, monkeypatch, session, name):
    """As the first release did, which told a session by its content alone."""
    with monkeypatch.context() as patch:
        patch.setattr(scan, "open_original", open_content)
        tallied.add(session, name)
    return tallied.folder / "history" / name


@pytest.mark.parametrize("order", [1, -1])
def test_what_was_counted_from_side_files_goes(tallied, tmp_path, upgrade, monkeypatch, order):
    session = ClaudeCode().turn("Fix it.").bash("ls").assistant("Done.").turn("And that.")
    end = copy.deepcopy(session)
    del end.records[:2]
    foreign = ClaudeCode(start="2026-03-09T12:00:00Z").turn("A test's fixture.")
    saved = {"a.txt": foreign, "b.txt": foreign, "c.txt": session, "d.txt": end, "e.txt": shop()}
    files = [
        counted_as_a_session(tallied, monkeypatch, content, f"-shop/tool-results/{name}")
        for name, content in saved.items()
    ]
    assert tallied.add(session).counts("responseCycles") == (5,)
    upgrade(tallied)

    for file in [*files, tmp_path / "history/s.jsonl"][::order]:
        tallied.read(file)

    assert tallied.everything() == Tallied(tmp_path / "new").add(session).everything()


def test_a_deleted_session_is_kept_though_a_side_file_holds_it(tallied, upgrade, monkeypatch):
    session = ClaudeCode().turn("Fix it.").turn("And that.")
    side_file = counted_as_a_session(tallied, monkeypatch, session, "model-calls/a.record")
    before = tallied.add(session).everything()
    upgrade(tallied)

    assert tallied.read(side_file).read(side_file).everything()[0] == before[0]
