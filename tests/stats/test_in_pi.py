"""`/analytics` and the live events, in real Pi."""

import json
from pathlib import Path

import pytest

from minerd_client.cli.hosts.pi import EXTENSION
from support.model import Model, Refusal, Use
from support.pi_window import Window
from support.waiting import wait_for

FIGURES = "response_cycles", "llm_calls", "tool_calls", "provider_errors", "recovered_errors"


@pytest.fixture
def model(home):
    with Model() as model:
        retry = {"baseDelayMs": 1, "provider": {"maxRetries": 1, "maxRetryDelayMs": 1000}}
        model.serve_to(home, retry=retry)
        model.script = lambda prompt, number: "Done."
        yield model


def playing(*replies):
    return lambda prompt, number: replies[min(number, len(replies)) - 1]


def figures(client):
    stats = client.stats_query()
    return tuple(getattr(stats, name) for name in FIGURES)


def test_hidden_retries_and_missing_durations_join_what_the_file_shows(home, model):
    slow = Refusal(429, "slow down")
    model.script = playing(slow, slow, slow, Use("bash", command="true"), "Done.")
    with home.client() as client:
        window = Window(home, "-e", Path(__file__).with_name("forgetful.ts"))
        window.say("go")
        wait_for(lambda: figures(client) == (1, 2, 1, 3, 3))
        stored = Path(window.session["sessionFile"]).read_text().splitlines()
        assert sum('"stopReason":"error"' in line for line in stored) == 1
        assert not any('"toolResult"' in line and "durationMs" in line for line in stored)
        assert client.stats_query(view="tools").tools[0].timed_calls == 1
        assert client.stats_query(view="providers").providers[0].status_429 == 3
        client.stats_rebuild()
        assert figures(client) == (1, 2, 1, 3, 3)


def test_a_run_with_no_session_counts_though_pi_exits_before_a_daemon_is_up(home, model):
    skill = home.path / ".pi/agent/skills/notes/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: notes\ndescription: Write notes.\n---\nBody")
    model.script = playing(Use("read", path="~/.pi/agent/skills/notes/SKILL.md"), "Done.")
    pi = home.spawn("pi", "--print", "--no-session", "-e", EXTENSION, "go")
    assert pi.communicate() == ("Done.\n", "")
    wait_for((home.minerd / "state/stats.sqlite").exists)
    with home.client() as client:
        wait_for(lambda: figures(client) == (1, 2, 1, 0, 0))
        stats = client.stats_query(view="skills")
    assert (stats.tokens.input, stats.cost) == (2000, 0.024)
    assert [(row.skill, row.by_model) for row in stats.skills] == [("notes", 1)]
    assert list(home.source.rglob("*.jsonl")) == []


def test_the_first_failure_and_the_recovery_are_each_mentioned_once(home, model):
    with home.client() as client:
        (store := home.minerd / "state/stats.sqlite").write_text("not a store")
        window = Window(home, "--no-session")

        def told(count):
            while len(window.shown("notify")) < count:
                window.until(method="notify")
            return [event["message"] for event in window.shown("notify")]

        window.say("one")
        assert "not being recorded" in told(1)[0]
        window.say("two")
        window.say("three")
        store.unlink()
        window.say("four")
        assert told(2)[1:] == ["minerd: live analytics work again."]
        window.say("five")
        wait_for(lambda: client.stats_query().response_cycles == 5)
        assert len(told(2)) == 2


def test_the_menu_shows_views_and_clears_only_when_confirmed(home, model):
    home.add_corrections(2)
    window = Window(home)
    answers = iter(["Tools", "Change the range", "All time", "Clear", False, "Clear", True, None])
    window.user = lambda dialog: next(answers)
    window.request("prompt", message="/analytics")
    week, always, cleared = (event["message"] for event in window.shown("notify"))
    assert "Nothing falls in this range" in week
    assert always.startswith("Tools, all time")
    assert "bash  fake/m" in always
    assert "Cleared the statistics of 4 turns" in cleared
    assert "It never holds" in window.command("/analytics privacy")
    assert 'no "tols"' in window.command("/analytics tols")
    assert model.requests == []
    assert "Tools" not in json.dumps(window.request("get_messages"))


def test_a_breakdown_is_typed_or_picked_and_any_span_is_a_range(home, model):
    home.add_corrections(2)
    window = Window(home)
    headings = {
        "daily by model all": "Usage by day and model, all time",
        "last week by project, harness": "Usage by project and harness, since last week",
        "waste 400d": "Waste, the last 400 days",
        "this month": "Usage, this month",
        "scorecard": "Scorecard, all time",
    }
    for typed, heading in headings.items():
        assert window.command(f"/analytics {typed}").startswith(heading)
    answers = iter(["Breakdown", "Month", "Harness", None])
    window.user = lambda dialog: next(answers)
    assert window.command("/analytics all").startswith("Usage by month and harness, all time")


def test_with_no_ui_the_command_refuses_before_reading_anything(home, model):
    pi = home.spawn("pi", "--print", "-e", EXTENSION, "/analytics")
    assert "needs a UI" in pi.communicate()[1]
    assert not home.minerd.exists()


def test_a_stalled_daemon_does_not_hold_pi_up(home, model):
    daemon = home.daemon()
    daemon.suspend()
    try:
        pi = home.spawn("pi", "--print", "-e", EXTENSION, "go")
        assert pi.communicate(timeout=60) == ("Done.\n", "")
    finally:
        daemon.resume()


@pytest.mark.parametrize("arguments", [(), ("--no-session",)])
def test_a_scripts_calls_count_the_same_live_and_from_the_file(home, model, arguments):
    code = 'await tools.bash({command: "exit 3"}); await tools.read({path: "missing.txt"})'
    # The refusal makes Pi send a live report even though it has a file.
    model.script = playing(Refusal(429, "slow down"), Use("codemode", code=code), "Done.")
    with home.client() as client:
        Window(home, "--tools", "read,bash,codemode", *arguments).say("go")
        wait_for(lambda: figures(client) == (1, 2, 3, 1, 1))
        rows = client.stats_query(view="tools").tools
    assert {(row.tool, row.calls, row.errors) for row in rows} == {
        ("codemode", 1, 0),
        ("bash", 1, 1),
        ("read", 1, 1),
    }
