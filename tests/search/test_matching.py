"""`--matching` narrows a selection, and everything that a run writes says so."""

import json

import pytest

from support.history import Session
from support.home import record


@pytest.fixture
def home(home):
    session = Session(id="long")
    for number, topic in enumerate(["menu", "logo", "migration", "footer", "fonts", "icons"]):
        session.at(f"2026-03-{10 + number}T12:00:00Z").turn(
            f"Work on the {topic}", f"Did {number}."
        )
    home.add(session)
    home.add(Session(id="other").turn("Paint the fence"))
    return home


def snippets(folder):
    return "".join(path.read_text() for path in folder.glob("plan/T*/snippet.md"))


def test_the_coverage_says_what_matches_and_what_is_left_out(home):
    coverage = home.json("preview", "--all-projects", "--matching", "migrations")
    assert (coverage["sessions"], coverage["firstDate"], coverage["lastDate"]) == (
        1,
        "2026-03-11",
        "2026-03-13",
    )
    assert (coverage["matching"]["cycles"], coverage["matching"]["leftOut"]["sessions"]) == (1, 1)
    shown = home.miner("preview", "--all-projects", "--matching", "migrations").stdout
    assert "1 matching turn, each with the one before and after; left out: 1 session" in shown
    listed = home.json("sessions", "--all-projects", "--matching", "fence")["sessions"]
    assert [each["sessionId"] for each in listed] == ["other"]
    hits = home.json("search", "work", "--all-projects", "--matching", "menu")["hits"]
    assert sorted(hit["text"] for hit in hits) == ["Work on the logo", "Work on the menu"]


@pytest.mark.parametrize("detail", ["standard", "prompts"])
def test_a_run_reads_the_matching_cycles_and_their_neighbours(home, detail):
    folder = home.mine("--matching", "migration", "--detail", detail)
    topics = "menu", "logo", "migration", "footer", "fonts", "fence"
    assert [each for each in topics if each in snippets(folder)] == ["logo", "migration", "footer"]
    [account] = json.loads((folder / "plan/ledger.json").read_text())["sessions"]
    assert account["omitted"]["notMatching"] == {"entries": 6, "lines": [[2, 3], [10, 13]]}
    assert home.json("verify", folder)["ok"]
    for name in "summary.md", "report.html":
        assert "This answer rests on a search" in (folder / name).read_text()
    assert "migration (the rest was not read)" in home.miner("show", folder).stdout


def test_verify_notices_a_run_that_hides_its_search(home):
    folder = home.mine("--matching", "migration")
    stored = record(folder)
    stored["coverage"]["matching"] = None
    (folder / "run.json").write_text(json.dumps(stored))
    assert "whether a search narrowed" in str(home.json("verify", folder, status=1)["problems"])


def test_a_repeat_searches_again_and_a_plain_run_says_nothing_of_it(home):
    first = home.mine("--matching", "migration")
    home.add(Session(start="2026-05-01T12:00:00Z").turn("Undo the migration"))
    home.add(Session(start="2026-05-02T12:00:00Z").turn("Mow the lawn"))
    again = home.json("again", first, "--yes")
    assert (again["coverage"]["sessions"], again["coverage"]["matching"]["cycles"]) == (2, 2)
    plain = home.mine()
    assert "notMatching" not in record(plain)["cut"]["omitted"]
    assert "rests on a search" not in (plain / "summary.md").read_text()


def test_a_copied_match_is_read_once(home):
    parent = Session(id="parent").turn("Tune the zeppelin")
    home.add(parent)
    home.add(parent.fork(id="idle").turn("Rest").turn("Sleep"))
    home.add(parent.fork(id="busy").turn("Land the zeppelin"))
    folder = home.mine("--matching", "zeppelin")
    assert record(folder)["coverage"]["sessions"] == 2
    assert [snippets(folder).count(word) for word in ("Tune", "Land", "Sleep")] == [1, 1, 0]


@pytest.mark.parametrize("query", ["unicorn", "", "?!"])
def test_a_query_that_matches_nothing_starts_no_run(home, query):
    refusal = home.refusal("mine", "--all-projects", "--yes", "--matching", query)
    assert refusal["kind"] == "no-sessions"
    assert f"Nothing matches {query!r} in the 2 sessions" in refusal["message"]


def test_an_agents_selection_takes_it(home):
    with home.client("agent") as client:
        client.agent_call(tool="miner_start", arguments={})
        selection = {"allProjects": True, "matching": "migration"}
        assert "1 matching turn" in client.agent_call(tool="miner_select", arguments=selection).text
