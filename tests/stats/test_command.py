"""`miner stats` from a terminal."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from minerd.stats.views import QUERIES
from minerd_protocol._wording import stats_text
from support.history import Session
from support.tallied import VIEWS, usage

FORMULA = '=HYPERLINK("x");+1\x1b[2J'


@pytest.fixture(scope="module")
def home(shared_home):
    """A cycle each of 2, 20 and 200 days ago, and two of just now."""
    now = datetime.now(UTC)
    places = {2: "/w/shop/api", 20: "/w/shop", 200: "/w/shopping", 0: f"/w/{FORMULA}"}
    for days, cwd in places.items():
        session = Session(cwd, (now - timedelta(days)).isoformat()).human("go")
        session.provider_error("429").call("read", path="/skills/notes/SKILL.md")
        session.assistant("Done.", usage=usage(), durationMs=1500)
        if not days:
            session.turn("more").records[-1]["message"] |= {"model": "x/big", "provider": "@hub"}
        shared_home.add(session)
    shared_home.add(Session().turn("someone else's")).rename(imported(shared_home) / "s.jsonl")
    shared_home.configure(f'sources = ["{imported(shared_home)}"]')
    return shared_home


def imported(home):
    home.configure("")
    (folder := home.minerd / "state/imports").mkdir(0o700, parents=True, exist_ok=True)
    return folder


@pytest.mark.parametrize(
    ("arguments", "cycles"),
    [
        ("", 3),
        ("--range 30d", 4),
        ("--range all", 5),
        ("--range 90d", 4),
        ("--range 1year", 5),
        ("monthly", 5),
        ("--by project,week", 5),
        ("--since 3weeks --until 1d", 2),
        ("--until 100d", 1),
        ("--range all --project /w/shop", 2),
        ("--range all --project shopping --project api", 2),
        ("--range all --harness pi --model M", 4),
        ("--model @hub/x/big", 1),
    ],
)
def test_ranges_and_filters(home, arguments, cycles):
    assert home.json("stats", *arguments.split())["responseCycles"] == cycles


def test_today_starts_at_the_callers_midnight(home):
    frame = home.json("stats", "--range", "today", env={"TZ": "Asia/Kathmandu"})["timeframe"]
    assert frame["start"].endswith("T00:00:00+05:45")


def test_what_fits_nothing_or_makes_no_sense_is_named(home):
    said = home.miner("stats", "--model", "nope").stdout
    assert "The store has 5 turns" in said
    assert "fits: nope" in said
    assert "--since" in home.refusal("stats", "--range", "all", "--since", "2d", status=2)["hint"]
    assert "harness" in home.refusal("stats", "--harness", "vim", status=2)["message"]


@pytest.mark.parametrize("view", ["overview", *VIEWS])
def test_every_view_is_a_chart_that_fits_and_a_csv_with_no_formula(home, view):
    with home.client() as client:
        for width in (60, 120):
            lines = client.stats_query(view=view, width=width).text.splitlines()
            assert max(map(len, lines)) <= width
        assert "█" in "".join(lines) or view in ("scorecard", "waste")  # Too little for these.
        assert "\x1b" not in "".join(lines)
    header, *rows = csv.reader(io.StringIO(home.miner("stats", view, "--csv").stdout))
    assert rows
    assert {len(row) for row in rows} == {len(header)}
    cells = [part for row in rows for cell in row for part in cell.split(";")]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []


def test_the_overview_and_its_csv(home):
    assert home.miner("stats").stdout.splitlines()[:10] == [
        "Usage, the last 7 days",
        "",
        "Turns                   3",
        "LLM calls               5",
        "Calls per response    1.7  median 2, P95 2",
        "Tool calls              2",
        "Tool errors             0  0.0% of tool calls",
        "Skill activations       2",
        "Provider errors         2",
        "Recovered errors        2  a retry got the answer",
    ]
    (row,) = csv.DictReader(io.StringIO(home.miner("stats", "--csv").stdout))
    assert (row["llmCalls"], row["input"], row["cost"]) == ("5", "200", "0.5")


def test_privacy_says_where_the_store_is(home):
    said = home.miner("stats", "privacy").stdout
    assert f"{home.minerd}/state/stats.sqlite" in said
    assert "It never holds" in said


def test_clear_asks_on_a_terminal_and_takes_no_for_an_answer(home):
    terminal = home.terminal("stats", "clear")
    terminal.expect_exact(stats_text.CLEAR_WARNING)
    terminal.sendline("n")
    terminal.expect("Nothing was cleared")
    terminal.close()
    assert home.json("stats")["responseCycles"] == 3


def test_each_view_with_a_part_has_a_query():
    assert sorted(QUERIES) == sorted(VIEWS)
