"""What a history cost: at list prices, as recorded, and never both."""

import itertools
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from minerd.base import prices
from minerd.base.price_settings import OwnPrice
from minerd.stats import store
from support.harnesses import Codex
from support.history import Session
from support.released import FORMAT_1
from support.spending import SONNET, Spender
from support.tallied import Tallied, usage

M = 1_000_000


def costs(tallied, **how):
    return pytest.approx(tallied.counts("cost", "estimatedCost", **how))


def milliseconds(moment):
    return int(datetime.fromisoformat(moment).timestamp() * 1000)


def test_every_kind_of_token_is_priced_and_cost_stays_as_recorded(tallied):
    tallied.add(Spender().ask(new=M, out=M, read=M, write=M, hour=M))

    assert costs(tallied) == (None, 3 + 15 + 0.3 + 3.75 + 6)
    assert tallied.counts("unpricedTokens", "unestimatedTokens") == (5 * M, 0)


def test_each_call_has_its_own_tier_and_its_own_days_price(tallied):
    session = Spender(start="2026-03-12T23:50:00Z").human("go")
    for new in (150_000, 150_000, 250_000):
        session.tool("Grep", "x", new=new, model="claude-opus-4-6")
    session.pause(20).spend(new=250_000, model="claude-opus-4-6")

    days = tallied.add(session).part("daily")

    assert [row["estimatedCost"] for row in days] == pytest.approx([0.75 * 2 + 2.5, 1.25])
    cut = range(milliseconds("2026-03-12T23:50:10Z"), 1 << 62)
    assert tallied.part("daily", window=cut)[0]["estimatedCost"] == pytest.approx(0.75 + 2.5)


def test_fast_service_costs_more_or_is_named(tallied):
    session = Spender().ask(new=M, model="claude-opus-4-8", speed="fast")
    tallied.add(session.ask(new=M, model="claude-opus-4-7", speed="fast"))

    assert costs(tallied) == (None, 10 + 5)
    assert tallied.view()["standardPricedCalls"] == {"anthropic/claude-opus-4-7": 1}


def test_codex_pays_for_priority_only_while_it_is_set(tallied):
    session = Codex(model_provider="openai").turn("standard")
    for tier in ("priority", None):
        session.event("thread_settings_applied", thread_settings={"service_tier": tier}).turn("go")
    for record in session.records:
        if record["type"] == "turn_context":
            record["payload"]["model"] = "gpt-5.5"

    one = (40 * 5 + 60 * 0.5 + 20 * 30) / M
    assert costs(tallied.add(session)) == (None, one * (1 + 2.5 + 1))


def test_an_unknown_model_is_named_until_it_is_given_a_price_even_with_its_file_gone(tallied):
    tallied.add(Spender().ask(new=M).ask(new=M, model="home-made"))
    shutil.rmtree(tallied.folder / "history")

    assert tallied.counts("estimatedCost", "unpricedModels") == (3, {"home-made": M})
    assert {row["estimatedCost"] for row in tallied.part("models")} == {3, None}
    tallied.prices = {"home-made": OwnPrice(input=2, output=2), SONNET: OwnPrice(input=1)}
    assert tallied.counts("estimatedCost", "unpricedModels") == (1 + 2, {})
    tallied.prices = {}
    assert tallied.counts("estimatedCost", "unestimatedTokens") == (3, M)


def test_prices_are_looked_up_again_only_for_a_new_list_or_a_changed_session(tallied, monkeypatch):
    tallied.add(Spender().ask(new=M)).view("waste")
    asked = []
    monkeypatch.setattr(prices, "_listed", asked.append)

    assert (tallied.view("waste")["estimatedCost"], asked) == (3, [])
    monkeypatch.setattr(prices, "_library_version", lambda: "newer")
    assert (tallied.view()["estimatedCost"], asked) == (None, [f"anthropic/{SONNET}"])


def test_a_recorded_cost_holds_but_a_zero_gives_way_to_a_known_price(tallied):
    session = Session(start="2026-04-10T12:00:00Z")
    for model, cost in ((SONNET, 0.25), (SONNET, 0), ("llama-at-home", 0)):
        session.human("go").assistant("Done.", usage=usage(M, 0, cost))
        session.records[-1]["message"]["model"] = model

    assert costs(tallied.add(session)) == (0.25, 3.25)
    assert tallied.view()["unpricedModels"] == {}


def test_what_the_first_release_stored_is_priced_without_its_files(tallied):
    shutil.copyfile(FORMAT_1 / "stats.sqlite", tallied.file.path)
    with closing(sqlite3.connect(tallied.file.path)) as db, db:
        # As it stored a harness that records no cost.
        for id, data in db.execute("SELECT cycle, json FROM facts").fetchall():
            facts = json.loads(data)
            for request in facts[6]:
                request[9] = -1
            db.execute(
                "UPDATE facts SET json = ? WHERE cycle = ?", (json.dumps(facts).encode(), id)
            )
        db.execute("UPDATE spend SET cost = 0, priced = 0")

    old = tallied.view("models")

    listed = prices.PriceList({})
    names = ("input", "output", "cacheRead", "cacheWrite")
    expected = [
        listed.rates(row["model"], milliseconds("2026-10-10"), 0).of(*map(row["tokens"].get, names))
        for row in old["models"]
    ]
    assert [row["estimatedCost"] for row in old["models"]] == pytest.approx(expected)
    assert (old["cost"], old["olderCycles"]) == (None, old["responseCycles"])
    assert tallied.part("scorecard")["models"] == []
    assert tallied.read(*(FORMAT_1 / "history").iterdir()).view()["olderCycles"] == 0


def test_a_running_cost_counts_once_and_later_calls_are_estimated(tallied):
    session = Spender().ask(new=M).state(claude_sonnet_4_6=(M, 3))
    assert costs(tallied.add(session)) == (3, 3)
    session.pause(24 * 60).ask(new=M)
    assert costs(tallied.add(session)) == (3, 6)
    session.state(claude_sonnet_4_6=(2 * M, 5), claude_haiku_4_5=(1000, 0.5))

    assert costs(tallied.add(session)) == (5.5, 5.5)
    assert [row["cost"] for row in tallied.part("daily")] == [3, 2.5]
    assert tallied.counts("llmCalls", "unpricedTokens") == (2, 0)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_running_cost_covers_subagents_and_goes_on_in_a_fork(tallied, order):
    parent = Spender().human("go")
    subagent = parent.subagent().pause(1).ask(new=M)
    parent.pause(2).spend(new=M).state(claude_sonnet_4_6=(2 * M, 6))
    fork = parent.forked().ask(new=2 * M)
    parent.pause(1).ask(new=M).state(claude_sonnet_4_6=(3 * M, 9))
    fork.pause(5).ask(new=M).state(claude_sonnet_4_6=(5 * M, 15))

    for number in order:
        tallied.add((parent, subagent, fork)[number], f"{number}.jsonl").view()

    assert costs(tallied) == (18, 18)


def test_calls_of_a_killed_process_are_in_no_total(tallied):
    session = Spender().ask(new=M).ask(new=2 * M).state(claude_sonnet_4_6=(2 * M, 6))
    assert costs(tallied.add(session)) == (6, 9)


def test_a_total_under_another_name_or_none_still_pays_for_the_calls(tallied):
    tallied.add(Spender().ask(new=M).state(a_profile=(M, 4)))
    bare = Spender().ask(new=M).state(since=None)
    bare.records[-1]["totalCostUSD"] = 2

    assert costs(tallied.add(bare, "bare.jsonl")) == (6, 6)


def test_a_total_at_another_models_prices_is_not_believed(tallied):
    tallied.add(Spender().ask(new=M, model="home-made").state(unknown=True, home_made=(M, 4)))
    assert tallied.counts("cost", "estimatedCost") == (None, None)


def test_a_total_does_not_bring_back_what_was_cleared(tallied):
    session = Spender().ask(new=M).state(claude_sonnet_4_6=(M, 3))
    store.clear(tallied.add(session).file, milliseconds("2026-04-10T13:00:00Z"))
    session.pause(120).ask(new=M).state(claude_sonnet_4_6=(2 * M, 6))

    assert costs(tallied.add(session)) == (3, 3)


def test_a_session_that_is_read_as_it_grows_gives_what_one_read_does(tallied, tmp_path):
    session, text = Spender(), "a line of the file\n" * 20_000
    session.human("go").tool("Read", text * 4, given={"file_path": "/big"}, write=1000)
    for number in range(1, 4):
        session.tool("Read", text, given={"file_path": "/a"}, read=50_000 * number, write=50_000)
    session.spend(read=200_000, write=50_000).compacted().pause(9).ask(write=9000)
    session.state(claude_sonnet_4_6=(M, 4))
    every = session.records
    for end in range(2, len(every) + 1):
        session.records = every[:end]
        tallied.add(session).view("waste")

    once = Tallied(tmp_path / "once").read(tallied.folder / "history/s.jsonl")
    assert tallied.everything() == once.everything()
    assert sum(row["count"] for row in tallied.part("waste")) > 5
