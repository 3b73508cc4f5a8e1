"""`miner mine` and its neighbours, as a user runs them."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.history import Session
from support.home import findings, is_running, record
from support.waiting import wait_for


def test_a_recurring_correction_is_printed_summarised_and_traced_to_its_lines(home):
    home.add_corrections()
    before = {path: path.read_bytes() for path in home.source.rglob("*.jsonl")}
    printed = home.miner("mine", "--all-projects", "--yes").stdout
    assert "correction, 3 times in 3 sessions" in printed
    (folder,) = home.workdir.iterdir()
    top = findings(folder)[0]
    assert (top["kind"], top["sessions"], top["occurrences"]) == ("correction", 3, 3)
    for item in (item for item in top["evidence"] if not item["context"]):
        assert item["speaker"] == "human"
        assert item["quote"] in Path(item["source"]).read_text().split("\n")[item["line"] - 1]
    summary = (folder / "summary.md").read_text()
    for part in ("rule-based", "Review before sharing", "After: `said: Tagged v1."):
        assert part in summary
    assert f"{home.source}/shop/week-2.jsonl:6" in summary
    assert before == {path: path.read_bytes() for path in home.source.rglob("*.jsonl")}
    assert top["title"] in home.miner("show", "last", top["id"]).stdout
    assert not home.daemon().children()


def test_a_correction_copied_into_three_forks_counts_once(home):
    parent = Session().turn("Release it").turn("you forgot to update the changelog again")
    home.add(parent, "z-parent.jsonl")
    for number in range(3):
        fork = parent.fork(parentSession="/elsewhere/z-parent.jsonl").human(f"Thanks {number}")
        home.add(fork, f"fork-{number}.jsonl")
    folder = home.mine()
    (correction,) = (f for f in findings(folder) if f["kind"] == "correction")
    assert correction["occurrences"] == 1
    assert {Path(item["source"]).name for item in correction["evidence"]} == {"z-parent.jsonl"}
    assert record(folder)["cut"]["omitted"]["copy"] == 12


@pytest.mark.cold
def test_the_result_does_not_depend_on_the_number_of_workers(home):
    home.add_corrections()
    home.add_corrections(cwd="/home/dev/blog")
    assert findings(home.mine("--workers", 1)) == findings(home.mine("--workers", 3))


def test_runs_are_found_by_id_prefix_path_and_last_and_git_ignores_them(home):
    home.add_corrections()
    subprocess.run(["git", "init", "-q", home.path / "repo"], check=True)
    first, second = home.mine("--name", "März review"), home.mine("--workdir", "repo/runs")
    listed = home.json("runs")["runs"]
    assert [run["path"] for run in listed] == [str(second), str(first)]
    assert first.name == f"März review_{listed[1]['runId']}"
    assert listed[1]["tasks"] == {"total": 3, "done": 3}
    for reference in (listed[0]["runId"], listed[0]["runId"][:8], second, "last"):
        assert home.json("show", reference)["path"] == str(second)
    assert home.refusal("show", "zzz")["kind"] == "run-not-found"
    assert subprocess.check_output(["git", "status", "-s"], cwd=home.path / "repo") == b""


def test_prepare_stops_after_the_cut_with_its_lease_on_record(home):
    home.add_corrections()
    run = home.json("prepare", "What recurs?", "--all-projects", "--yes", "--agent", "pi-1")
    assert (run["state"], run["tasks"]) == ("analyzing", {"total": 3, "done": 0})
    folder, lease = Path(run["path"]), record(run["path"])["lease"]
    assert (lease["epoch"], lease["agent"]["id"]) == (1, "pi-1")
    assert lease["daemon"]["pid"] == home.daemon().pid
    assert "What recurs?" in (folder / "plan/T0001/README.md").read_text()
    assert not (folder / "summary.md").exists()
    assert home.json("verify", "last")["ok"]
    assert [run["runId"]] == [held["runId"] for held in home.json("status")["runs"]]


def test_a_goal_is_not_interpreted_by_signals_and_the_user_is_told(home):
    home.add_corrections()
    done = home.miner("mine", "What's wrong?", "--all-projects", "--yes")
    assert "will not interpret" in done.stderr
    assert re.search(r"miner reuse \w{12} 'What'\"'\"'s wrong\?' --analyst pi\n$", done.stdout)


def test_a_detached_run_is_followed_by_watch(home):
    home.add_corrections()
    run = home.json("mine", "--all-projects", "--yes", "--detach")
    assert run["state"] == "preparing"
    assert home.json("watch", run["runId"])["state"] == "completed"


def test_secrets_are_redacted_and_counted_unless_that_is_turned_off(home):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    home.add(Session().human(f"Use {secret}").bash(f"TOKEN={secret} ./deploy", "denied", 1))
    folder = home.mine()
    assert not any(secret in file.read_text() for file in folder.rglob("*") if file.is_file())
    assert "Redacted: 1 secret" in (folder / "summary.md").read_text()
    folder = home.mine("--no-redact")
    assert secret in (folder / "plan/T0001/snippet.md").read_text()
    assert "Redaction was off" in (folder / "summary.md").read_text()


def test_control_characters_never_reach_the_terminal_or_the_summary(home):
    escape = "\x1b]0;owned\x07\x9b2J\u202e"
    for number in range(2):
        session = Session(f"/home/dev/{escape}", f"2026-03-1{number}T12:00:00Z", id=escape)
        session.turn("Go").turn(f"you forgot to update the changelog {escape} again")
        home.add(session, f"{escape}{number}.jsonl")
    shown = [home.miner("mine", "--all-projects", "--yes"), home.miner("projects")]
    (folder,) = home.workdir.iterdir()
    finding = findings(folder)[0]["id"]
    shown += [home.miner("show", "last", finding, *flag) for flag in ([], ["--json"])]
    for text in [
        *(done.stdout + done.stderr for done in shown),
        (folder / "summary.md").read_text(),
    ]:
        assert "owned" in text
        assert not set(text) & set("\x1b\x07\x9b\u202e")


def test_damage_is_reported_with_file_and_line_and_costs_only_itself(home):
    path = home.add(Session().turn("First question").turn("Second question"), "torn.jsonl")
    lines = path.read_bytes().split(b"\n")
    path.write_bytes(b"\n".join([*lines[:2], lines[2][:40], *lines[3:]]))
    assert home.json("preview", "--all-projects")["damaged"] == {"files": 1, "records": 1}
    assert f"{path}:3: not a whole JSON record" in home.miner("sources").stdout
    folder = home.mine()
    assert f"`{path}:3`" in (folder / "summary.md").read_text()
    assert "Second question" in (folder / "plan/T0001/snippet.md").read_text()


def test_a_killed_worker_blocks_the_run_and_says_so(home):
    home.hold_next_worker()
    home.add_corrections()
    client = home.spawn("miner", "mine", "--all-projects", "--yes", "--json")
    home.held_worker().kill()
    printed, complaint = client.communicate()
    assert (client.returncode, json.loads(printed)["state"]) == (1, "blocked")
    assert "killed by signal 9" in complaint


def test_ctrl_c_cancels_the_run_and_prints_how_to_resume(home):
    home.hold_next_worker()
    home.add_corrections()
    client = home.spawn("miner", "mine", "--all-projects", "--yes")
    worker = home.held_worker()
    wait_for(lambda: "Reading" in client.stderr.readline())
    client.send_signal(signal.SIGINT)
    (folder,) = home.workdir.iterdir()
    assert f"miner resume {record(folder)['runId']}" in client.communicate()[1]
    assert (client.returncode, record(folder)["state"]) == (1, "cancelled")
    assert not is_running(worker)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "--yes"),
        (["--yes", "--since", "03/04/2026"], "ambiguous"),
        (["--yes", "--name", "../x"], "no slash"),
        (["--yes", "--project", "."], "one of the two"),
        (["--yes", "--harness", "emacs"], "no known harness"),
        (["--yes", "--task-tokens", "5"], "2000"),
        (["--yes", "why " * 9000], "Shorten the goal"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_usage_names_the_remedy_and_leaves_nothing_behind(shared_home, arguments, named):
    shared_home.add_corrections()
    shared_home.daemon()  # The CLI refuses some of these without starting one.
    assert named in shared_home.miner("mine", "--all-projects", *arguments, status=2).stderr
    assert not shared_home.workdir.exists()
    assert shared_home.json("status")["runs"] == []


def test_the_demo_touches_none_of_the_users_state_and_leaves_a_readable_run(home):
    home.add_corrections()
    (scratch := home.path / "tmp").mkdir()
    Session("/real").turn("mine").write(home.path / "claude/projects/real.jsonl")
    before = set(home.path.rglob("*"))
    variables = {"TMPDIR": str(scratch), "CLAUDE_CONFIG_DIR": str(home.path / "claude")}
    folder = Path(home.json("demo", env=variables)["path"])
    assert "real.jsonl" not in (folder / "selection.json").read_text()
    assert all(path.is_relative_to(scratch) for path in set(home.path.rglob("*")) - before)
    assert "synthetic" in folder.name
    recurring = [finding for finding in findings(folder) if finding["sessions"] > 1]
    assert {item["speaker"] for f in recurring for item in f["evidence"]} >= {"human", "tool"}
    assert "## Proposed rules\n\nNon-binding" in (folder / "summary.md").read_text()
    assert not Path(f"/proc/{record(folder)['lease']['daemon']['pid']}/cwd").exists()
    assert home.json("verify", folder)["ok"]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_and_run_ids(home):
    home.add_corrections()
    run_id = record(home.mine())["runId"]

    def complete(*words):
        script = 'eval "$(miner completion bash)"; COMP_WORDS=(miner "$@"); COMP_CWORD=$#;'
        script += '_miner_completion miner; echo "${COMPREPLY[@]}"'
        return home.spawn("bash", "-c", script, "bash", *words).communicate()[0].split()

    assert complete("pre") == ["preview", "prepare"]
    assert complete("show", "") == ["last", run_id]
