"""`miner again`: the same run up to now, at the price of what is new."""

import json
import shlex
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from minerd.operations.verify import verify
from minerd_protocol.errors import InvalidParams, NoSessions
from support.coordinator import do_the_rest, prepared
from support.history import Session
from support.home import edit_lease, findings, record
from support.seasons import CHANGE, CHANGELOG, TESTS, add_month, by_key

INSTANT = shlex.join([sys.executable, "-m", "support.instant_analyst"])


@pytest.fixture
def home(shared_home):
    yield shared_home
    for folder in (shared_home.source, shared_home.workdir):
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def client(home):
    with home.client("host") as client:
        yield client


def test_findings_are_followed_marks_are_carried_and_the_change_shows(home, client):
    for month in (3, 4):
        add_month(home, month, "/home/dev/shop")
    add_month(home, 4, "/home/dev/blog", 1)
    chosen = "--project", "/home/dev/shop", "--since", "2026-03-01", "--until", "2026-03-31"
    place = "--workdir", home.workdir / "own", "--name", "shop"
    first = home.json("mine", "Why?", *chosen, *place, "--task-tokens", 9000, "--yes")["path"]
    earlier = by_key(findings(first))
    client.run_mark(run=first, finding=earlier[CHANGELOG]["id"], status="applied", at=CHANGE)
    client.run_mark(run=first, finding=earlier["python"]["id"], status="dismissed")
    assert "--yes" in home.refusal("again", first, status=2)["hint"]
    printed = home.miner("again", first, "--yes").stdout
    assert "which read up to 2026-03-24: 1 new, 0 continuing" in " ".join(printed.split())
    assert "Left out: 1 dismissed finding." in printed
    assert "not installed" not in printed

    second = Path(client.run_show(run="last").path)
    assert (second.parent, second.name[:5]) == (home.workdir / "own", "shop_")
    stored = record(second)
    assert (stored["goal"], stored["options"]) == ("Why?", record(first)["options"])
    assert stored["coverage"]["sessions"] == 24
    shutil.rmtree(first)
    present = by_key(findings(second))
    assert {
        key: (present[key]["trend"], (present[key]["mark"] or {}).get("status"))
        for key in (CHANGELOG, "python", TESTS)
    } == {
        CHANGELOG: ("not-seen-since", "applied"),
        "python": ("continuing", "dismissed"),
        TESTS: ("new", None),
    }
    assert "not installed" not in (second / "summary.md").read_text().partition("### Dismissed")[0]
    comparison = client.run_compare(run=str(second))
    assert [(row.id, row.verdict) for row in comparison.findings] == [
        (present[CHANGELOG]["id"], "improved")
    ]
    assert verify(second).problems == []


def test_a_model_is_sent_only_what_is_new(home, tmp_path):
    log = tmp_path / "prompts.jsonl"
    env = {"PROMPT_LOG": str(log)}
    home.daemon()

    def prompts(*command):
        log.write_text("")
        run = home.json(*command, "--yes", env=env)
        assert verify(Path(run["path"])).problems == []
        return [json.loads(line) for line in log.read_text().splitlines()]

    def add(hour, words):
        home.add(Session(start=f"2026-03-10T{hour}:00:00Z").turn("Go").turn(f"you forgot {words}"))

    add(10, "the morning's notes")
    add(16, "the evening's notes")
    asked = "What recurs?", "--all-projects", "--analyst", "command", "--command", INSTANT
    assert len(prompts("mine", *asked)) == 2
    add(12, "a thing between the two")
    analysis, synthesis = prompts("again", "last")
    assert ("between the two" in analysis, "'s notes" in analysis) == (True, False)
    assert "Merges:" in synthesis
    assert prompts("again", "last") == []
    with home.client() as client:
        last = client.run_show(run="last").path
        (row,) = client.run_compare(run=last, at="2026-03-10T11:00Z").findings
        assert row.lower_bound
        edit_lease(last, host="another")
        with pytest.raises(InvalidParams, match="another host"):
            client.run_again(run=last)


def test_a_coordinator_is_handed_only_what_is_new(home, client):
    home.add_corrections(1)
    first = prepared(client).run_id
    assert do_the_rest(client, first) == ["T0001", "R1/S0001"]
    home.add_corrections(2)
    second = client.run_again(run=first).run_id
    client.run_watch(run=second, until="prepared")
    assert do_the_rest(client, second) == ["T0002", "R1/S0001"]


def test_a_relative_start_stays_and_a_mark_outlives_a_run_that_missed_its_finding(home, client):
    def again(run):
        return client.run_watch(run=client.run_again(run=str(run)).run_id)

    def add(*prompts, days=1):
        session = Session(start=(datetime.now(UTC) - timedelta(days)).isoformat()).turn("Go")
        for prompt in prompts:
            session.turn(prompt)
        return home.add(session)

    def complain(*days):
        return [add("you forgot to update the changelog again", days=ago) for ago in days]

    gone = complain(4, 3)
    first = home.mine("--since", "30d")
    client.run_mark(
        run=str(first), finding=by_key(findings(first))[CHANGELOG]["id"], status="dismissed"
    )
    for path in gone:
        path.unlink()
    with pytest.raises(NoSessions, match="are gone, and there are no new ones"):
        again(first)
    add("Thanks")
    second = again(first)
    start = record(first)["coverage"]["timeframe"]["start"]
    assert second.coverage.timeframe.start == datetime.fromisoformat(start)
    complain(2, 1)
    returned = by_key(findings(again(second.path).path))[CHANGELOG]
    assert (returned["trend"], returned["mark"]["status"]) == ("continuing", "dismissed")


def test_the_tool_starts_nothing_until_the_user_has_agreed(home, client):
    home.add_corrections(2)
    call = {"tool": "miner_run_again", "arguments": {"run": str(home.mine())}}
    refused = client.agent_call(**call)
    assert (refused.is_error, "confirmed: true" in refused.text) == (True, True)
    question = client.agent_call(**call, dialogs=True).question
    assert "signals" in question.message
    assert (client.run_list().total, client.daemon_status().runs) == (1, [])
    done = client.agent_call(**call, dialogs=True, answers={question.id: True})
    assert ("Nothing is new" in done.text, "not seen since" in done.text) == (True, False)
