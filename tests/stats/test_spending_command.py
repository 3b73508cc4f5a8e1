"""The views of spending from a terminal."""

import csv
import io

import pytest

from support.spending import Spender

M = 1_000_000
UTC = {"TZ": "UTC"}


@pytest.fixture(scope="module")
def home(shared_home):
    """$3 and $1 on Sunday 31 May in two projects, and $6 just after that day's midnight."""
    shop = Spender("/w/shop", "2026-05-31T23:58:00Z").human("the dear one")
    shop.tool("Grep", "x", new=M).pause(5).tool("Grep", "x", new=M).spend(new=M)
    blog = Spender("/w/blog", "2026-05-31T10:00:00Z").ask(new=M, model="claude-haiku-4-5")
    blog.ask(new=M, model="home-made")
    for name, session in (("shop", shop), ("blog", blog)):
        session.write(shared_home.source / f"{name}.jsonl")
    return shared_home


def table(home, *arguments, fields):
    said = home.miner("stats", *arguments, "--range", "all", "--csv", env=UTC).stdout
    return [tuple(row[f] for f in fields.split()) for row in csv.DictReader(io.StringIO(said))]


def test_two_dimensions_together(home):
    assert table(home, "--by", "week,project", fields="week project estimatedCost") == [
        ("2026-05-25", "blog", "1"),
        ("2026-05-25", "shop", "3"),
        ("2026-06-01", "shop", "6"),
    ]
    assert table(home, "monthly", "--by", "Harness", fields="month harness llmCalls") == [
        ("2026-05", "claude-code", "3"),
        ("2026-06", "claude-code", "2"),
    ]


def test_a_breakdown_has_sums_and_says_what_its_marks_mean(home):
    said = home.miner(
        "stats", "breakdown", "--range", "2026-05", env=UTC | {"COLUMNS": "80"}
    ).stdout

    assert [line[:62].rstrip() for line in said.splitlines()[:8]] == [
        "Usage by project and model, 2026-05",
        "",
        "Project  Model                        Calls  Tokens      Cost",
        "shop     anthropic/claude-sonnet-4-6      3    3.0M    ~$9.00",
        "blog     (all)                            2    2.0M   ~$1.00+",
        "         anthropic/claude-haiku-4-5       1    1.0M    ~$1.00",
        "         home-made                        1    1.0M   unknown",
        "Total                                     5    5.0M  ~$10.00+",
    ]
    prose = " ".join(said.split())
    assert "a subscription does not pay" in prose
    assert "no known price: home-made (1.0M tokens)" in prose


def test_a_days_overview_says_why_daily_differs(home):
    def said(day):
        return " ".join(home.miner("stats", "--range", day, env=UTC).stdout.split())

    (day,) = home.json("stats", "daily", "--range", "2026-06-01", env=UTC)["daily"]
    assert day["llmCalls"] == 2
    assert "Not counted here: 2 calls in this range" in said("2026-06-01")
    assert "Counted here: 2 calls after this range" in said("2026-05-31")


def test_what_cannot_be_split_or_read_is_refused(home):
    assert "cannot be broken" in home.refusal("stats", "tools", "--by", "day", status=2)["message"]
    assert "harness" in home.refusal("stats", "--by", "colour", status=2)["message"]
    assert "2 weeks" in home.refusal("stats", "--range", "soon", status=2)["hint"]


def test_a_price_in_the_config_reprices_at_the_next_query(home):
    with home.client() as client:
        before = client.stats_query(range="all").estimated_cost
        home.configure('[prices."home-made"]\ninput = 2\noutput = 2')
        after = client.stats_query(range="all").estimated_cost
        home.configure("")
    assert (before, after) == (10, 12)


def test_a_session_leads_to_its_file_until_that_is_gone(home):
    def listed(*more):
        return home.json("stats", "sessions", "--range", "all", *more)["sessions"]

    found = listed("--limit", 1)
    (dearest,) = found["dearest"]
    assert (found["count"], dearest["project"], dearest["estimatedCost"]) == (2, "shop", 9)
    assert "the dear one" in home.miner("session", dearest["reference"]).stdout
    assert dearest["sessionId"].encode() not in (home.minerd / "state/stats.sqlite").read_bytes()

    (home.source / "shop.jsonl").unlink()

    assert listed()["dearest"][0] == dearest | {"reference": None, "sessionId": None}
    assert "(gone)" in home.miner("stats", "sessions", "--range", "all").stdout
