"""Real Pi children, and a scripted model on loopback."""

import json
import re
from collections import Counter
from pathlib import Path

import pexpect
import pytest

from minerd_protocol import PROMPT_MARK
from support.answers import answer_to, input_ids, merged_in_groups
from support.history import Session
from support.home import BIN, findings, is_running, marked_processes, record
from support.model import HANG, PRICES, CutOff, Model, Refusal
from support.waiting import wait_for

GOAL = "What do I keep correcting?"
MINE = "mine", GOAL, "--all-projects", "--yes", "--analyst", "pi"


@pytest.fixture
def model(home):
    # Started first, so that the daemon has neither Pi on its PATH nor the caller's key.
    home.configure("backoff_seconds = 0.01")
    home.daemon()
    with Model() as model:
        model.serve_to(home)
        yield model


def is_first_task(prompt):
    return "Release version 1.0" in prompt


def test_a_run_through_three_rounds_counts_in_code_and_leaves_nothing_behind(home, model):
    for day in range(1, 9):
        session = Session(f"/home/dev/p{day}", f"2026-03-0{day}T12:00:00Z").turn("Release it")
        for version in range(3):
            session.turn(f"you forgot the changelog of {day}.{version}")
        home.add(session)
    (home.path / ".pi/agent/APPEND_SYSTEM.md").write_text("The user's own appendix")
    sessions = set(home.source.rglob("*"))

    def one_finding_each_then_pairs(prompt, number):
        if input_ids(prompt):
            return merged_in_groups(prompt, 2)
        lines = re.findall(r"^- \[.*", answer_to(prompt), re.M)
        return "".join(
            f"## Forgotten\nKind: correction\n\n{'Prose. ' * 50}\n{line}\n" for line in lines
        )

    model.script = one_finding_each_then_pairs
    done = home.miner(*MINE, "--task-tokens", 2000)
    (folder,) = home.workdir.iterdir()
    assert len(list(folder.glob("synthesis/R*"))) >= 3
    assert sum(finding["occurrences"] for finding in findings(folder)) == 24
    assert home.json("verify", folder)["problems"] == []
    assert re.search(r"scripted/large.*Tasks +8.*Tokens +about.*Cost +about \$", done.stderr, re.S)
    usage = record(folder)["usage"]
    assert (usage["calls"], usage["input"]) == (len(model.requests), 1000 * len(model.requests))
    assert usage["cost"] == pytest.approx(0.012 * len(model.requests))
    for request, prompt in zip(model.requests, model.prompts, strict=True):
        assert prompt.startswith(PROMPT_MARK)
        assert (len(request["messages"]), request.get("tools")) == (2, None)
        assert request["key"] == "Bearer key-of-the-caller"
        assert "own appendix" not in json.dumps(request["messages"][0])
    # Only the last round sees it, as a rule in force.
    assert ["own appendix" in prompt for prompt in model.prompts].count(True) == 1
    assert set(home.source.rglob("*")) == sessions
    for path in (
        path for top in (folder, home.minerd) for path in top.rglob("*") if path.is_file()
    ):
        assert b"key-of-the-caller" not in path.read_bytes()


def test_again_keeps_the_model_and_its_limit_and_prices_only_what_is_new(home, model):
    home.add_corrections(1)
    first = home.json(*MINE, "--max-cost", 5)
    home.add_corrections(2)
    second = home.json("again", "last", "--yes")
    assert second["options"] == first["options"]
    assert (second["estimate"]["tasks"], second["estimate"]["reused"]) == (1, 1)
    assert [is_first_task(prompt) for prompt in model.prompts] == [True, False, False, False]


def test_a_rate_limit_is_waited_out_and_garbage_is_sent_back_with_its_faults(home, model):
    home.add_corrections(1)
    invented = '## Invented\nKind: correction\n\n- [E4] "you forgot to water the plants"\n'
    replies = [Refusal(429, "Slow down"), Refusal(529, "Overloaded"), "lorem ipsum", invented]
    model.script = lambda prompt, number: replies[number - 1] if number <= 4 else None
    run = home.json(*MINE)
    assert run["state"] == "completed"
    assert model.prompts[0] == model.prompts[1] == model.prompts[2]
    for part in ("was refused", '4: - [E4] "you forgot to water', "nearest text there is"):
        assert part in model.prompts[4]
    assert home.json("show", "last", "tasks")["tasks"][0]["attempts"] == 5
    assert sum(event["event"] == "analyst.paused" for event in home.whole_log()) == 2


@pytest.mark.parametrize(
    ("reply", "calls", "reason"),
    [
        (Refusal(400, "This model's maximum context length is 10 tokens."), 1, "context overflow"),
        (CutOff("No findings."), 3, "cut off"),
        ('## A\nKind: correction\n\n- [E4] "you forgot to water it"\n', 3, r"is not in E4\.$"),
        (Refusal(500, "Internal server error"), 3, "The provider failed"),
    ],
    ids=["overflow", "length", "invented", "500"],
)
def test_one_stubborn_task_blocks_the_run_but_no_other_task(home, model, reply, calls, reason):
    home.add_corrections(2)
    model.script = lambda prompt, number: reply if is_first_task(prompt) else None
    run = home.json(*MINE, status=1)
    assert (run["state"], run["tasks"]["done"]) == ("blocked", 1)
    assert re.search(f"T0001: .*{reason}", run["failure"]["message"])
    assert len(model.prompts) == calls + 1
    assert not Path(run["path"], "summary.md").exists()
    model.script = lambda prompt, number: None
    assert home.json("resume", "last", "--analyst", "pi")["state"] == "completed"
    assert len(model.prompts) == calls + 3


def test_an_authentication_error_stops_at_once_with_the_remedy(home, model):
    home.add_corrections()
    model.script = lambda prompt, number: Refusal(401, "Incorrect API key provided")
    complaint = home.miner(*MINE, "--concurrency", 1, status=1).stderr
    assert len(model.prompts) == 1
    assert "/login" in complaint
    assert re.search(r"miner resume \w+ --analyst pi --model scripted/large", complaint)


def test_a_silent_child_is_ended_and_its_task_tried_again(home, model):
    home.add_corrections(1)
    home.configure("analyst_silence_seconds = 8\nbackoff_seconds = 0.01")
    model.script = lambda prompt, number: HANG if number == 1 else None
    folder = Path(home.json(*MINE)["path"])
    assert "said nothing for 8 seconds" in (folder / "analyze/T0001/attempt-1.json").read_text()
    assert marked_processes(record(folder)["runId"]) == []


def test_after_a_killed_daemon_no_child_survives_and_no_accepted_task_is_repeated(home, model):
    home.add_corrections()
    model.script = lambda prompt, number: None if is_first_task(prompt) else HANG
    run = home.json(*MINE, "--detach")
    wait_for(
        lambda: len(model.prompts) == 3 and Path(run["path"], "analyze/T0001/analysis.md").exists()
    )
    children = marked_processes(run["runId"])
    home.kill_daemon()
    assert sum(map(is_running, children)) == 2
    model.script = lambda prompt, number: None
    assert home.json("resume", run["runId"], "--analyst", "pi")["state"] == "completed"
    assert not any(map(is_running, children))
    assert Counter(map(is_first_task, model.prompts))[True] == 1
    assert findings(run["path"])[0]["occurrences"] == 3


def test_a_model_that_pi_has_no_price_for_takes_the_configs(home, model):
    home.add_corrections(1)
    home.configure("[prices.small]\ninput = 3\noutput = 0")
    usage = home.json(*MINE, "--model", "small", "--max-cost", 1)["usage"]
    assert usage["cost"] == usage["listCost"] == pytest.approx(3 * usage["input"] / 1e6)
    assert usage["input"]


def test_a_model_that_cannot_work_is_refused_before_any_run_or_call(home, model):
    home.add_corrections(1)
    for missing in ("scripted/absent", "absent/model"):
        assert "pi --list-models" in home.refusal(*MINE, "--model", missing)["hint"]
    assert "npm install" in home.refusal(*MINE, env={"PATH": str(BIN)})["hint"]
    assert (
        "no prices" in home.refusal(*MINE, "--model", "small", "--max-cost", 1, status=2)["message"]
    )
    model.serve_to(home, defaultProvider="from-an-extension")
    assert "cannot use from-an-extension/large" in home.refusal(*MINE)["message"]
    assert (model.prompts, home.json("runs")["runs"]) == ([], [])


def test_pis_built_in_way_to_a_local_model_works(home, model):
    home.add_corrections(1)
    local = {
        "id": "local",
        "name": "local",
        "provider": "llama.cpp",
        "api": "openai-completions",
        "baseUrl": f"{model.url}/v1",
        "reasoning": False,
        "input": ["text"],
        "cost": dict.fromkeys(PRICES, 0),
        "contextWindow": 32_000,
        "maxTokens": 32_000,
    }
    # As Pi stores what the server lists.
    store = {"llama.cpp": {"models": [local]}}
    (home.path / ".pi/agent/models-store.json").write_text(json.dumps(store))
    run = home.json(*MINE, "--model", "llama.cpp/local", env={"LLAMA_BASE_URL": model.url})
    assert (run["state"], run["options"]["model"]) == ("completed", "llama.cpp/local")
    assert [request["model"] for request in model.requests] == ["local"] * 2


def test_tasks_are_cut_to_the_models_window_and_a_larger_cut_is_refused(home, model):
    session = Session()
    for turn in range(12):
        session.turn(f"Step {turn}", "I did a little more of it. " * 100)
        if turn == 6:
            session.turn("you forgot the planted correction in the middle")
    home.add(session)
    home.mine()
    refusal = home.refusal("reuse", "last", GOAL, "--analyst", "pi", "--model", "scripted/small")
    assert "too small for this cut" in refusal["message"]
    assert model.prompts == []
    run = home.json(*MINE, "--model", "sma")
    assert (run["options"]["model"], run["options"]["taskTokens"]) == ("scripted/small", 6000)
    assert max(map(len, model.prompts)) < 6000 * 3
    assert "the planted correction in the middle" in Path(run["path"], "summary.md").read_text()


def test_max_cost_stops_dispatch_and_leaves_the_run_resumable(home, model):
    home.add_corrections(4)
    done = home.miner(*MINE, "--max-cost", 0.02, "--json", status=1)
    assert "--model scripted/large --max-cost 1\n" in done.stderr
    run = json.loads(done.stdout)
    assert (run["failure"]["kind"], run["tasks"]["done"], len(model.prompts)) == (
        "cost-limit",
        2,
        2,
    )
    assert home.json("resume", "last", "--analyst", "pi")["usage"]["calls"] == 5


def test_on_a_terminal_no_model_is_called_until_the_cost_is_accepted(home, model):
    home.add_corrections(1)
    home.mine()
    for answer, state, calls in (("n", "cancelled", 0), ("", "completed", 2)):
        terminal = home.terminal("reuse", "last", GOAL, "--analyst", "pi", "--concurrency", 1)
        terminal.expect(r"Cost +about \$.*\[Y/n\]")
        assert model.prompts == []
        terminal.sendline(answer)
        terminal.expect(pexpect.EOF)
        assert (home.json("show", "last")["state"], len(model.prompts)) == (state, calls)
