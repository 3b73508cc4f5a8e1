"""A coordinator's run, and the rounds of synthesis."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from minerd.cut.tokens import estimate_tokens
from minerd_protocol import PROMPT_MARK, errors
from support.answers import answer_to, merged_in_groups
from support.coordinator import do_task, do_the_rest, prepared, report, write_answer
from support.history import Session
from support.home import findings

FINISH = "--coverage-verified", "--workers-finished"


@pytest.fixture
def client(home):
    with home.client() as client:
        yield client


def test_a_coordinator_drives_a_run_from_the_command_line(home):
    home.add_corrections(1)
    warned = home.miner("prepare", "What recurs?", "--all-projects", "--yes").stderr
    assert "one context must read" in warned
    assert "run out" not in warned
    kinds = []
    while (task := home.json("task", "next", "last"))["taskId"]:
        assert home.json("task", "next", "last") == task
        which = "last", task["taskId"], "--attempt", task["attempt"]
        assert "no output at" in home.refusal("task", "report", *which)["message"]
        page = home.miner("task", "read", *which).stdout
        assert page.startswith(PROMPT_MARK)
        assert page.endswith("[page 1 of 1; all pages delivered]\n")
        Path(task["outputPath"]).write_text('## Wrong\nKind: x\n- [E1] "an invented quote"')
        assert "- line " in home.miner("task", "report", *which, status=1).stderr
        Path(task["outputPath"]).write_text(answer_to(page))
        assert "A file alone is not enough" in home.refusal("finish", "last", *FINISH)["hint"]
        assert home.json("task", "report", *which)["delivery"] == "proven"
        kinds.append((task["kind"], task["findingIds"]))
    assert kinds == [("analysis", []), ("synthesis", ["T0001/F1"])]
    for flag in FINISH:
        assert home.refusal("finish", "last", flag)["kind"] == "assertion-needed"
    assert home.json("finish", "last", *FINISH)["state"] == "completed"


def test_delivery_is_proven_only_by_reading_every_page(home, client):
    for cwd in ("/a", "/b"):
        home.add(Session(cwd).turn(f"Say {cwd}", f"Größe und 長さ of answer {cwd}.\n" * 1400))
    run = prepared(client).run_id
    for skipped, delivery in ((2, "asserted"), (None, "proven")):
        task = client.task_next(run=run)
        wanted = [page for page in range(1, task.pages + 1) if page != skipped]
        pages = [client.task_read(run=run, task=task.task_id, attempt=1, page=n) for n in wanted]
        assert task.pages >= 3
        assert report(client, run, task, text="No findings.").delivery == delivery
    whole = "".join(page.text for page in pages)
    assert whole.startswith(Path(task.instructions_path).read_text())
    assert Path(task.input_paths[0]).read_text() in whole


def test_delegates_need_permission_and_get_one_task_each_up_to_the_concurrency(home, client):
    home.add_corrections()
    home.configure("concurrency = 2")
    with home.client() as client:
        with pytest.raises(errors.ConfirmationNeeded):
            client.task_next(run=prepared(client).run_id, delegate="a")
        run = prepared(client, delegates=True).run_id
        taken = [client.task_next(run=run, delegate=name).task_id for name in "abac"]
    assert taken == ["T0001", "T0002", "T0001", None]


def test_a_failed_task_blocks_the_run_once_the_other_attempts_are_in(home, client):
    home.add_corrections()
    run = prepared(client, delegates=True).run_id
    first, second = client.task_next(run=run), client.task_next(run=run)
    blocked = client.task_fail(run=run, task=first.task_id, attempt=1, reason="Too little context")
    assert (blocked.state, blocked.lease.released) == ("blocked", False)
    with pytest.raises(errors.WrongState):
        client.task_next(run=run)
    write_answer(second)
    report(client, run, second)
    assert client.run_show(run=run).lease.released
    client.run_resume(run=run, analyst="coordinator")
    assert client.task_next(run=run).attempt == 2
    with pytest.raises(errors.StaleAttempt):
        report(client, run, first, text="No findings.")
    assert do_the_rest(client, run) == ["T0001", "T0003", "R1/S0001"]


def test_the_instructions_point_to_what_signals_flags(home, client):
    home.add_corrections(1)
    task = client.task_next(run=prepared(client).run_id)
    assert "- correction: E4\n" in Path(task.instructions_path).read_text()


def test_findings_that_will_not_merge_are_ranked_and_the_rest_published_unsynthesised(home, client):
    for number in range(40):
        home.add(Session(f"/p{number}").turn("Go").turn(f"you forgot thing number {number}"))
    run = prepared(client, task_tokens=2000)
    while (task := client.task_next(run=run.run_id)).task_id:
        text = Path(task.input_paths[0]).read_text()
        assert estimate_tokens(Path(task.instructions_path).read_text() + text) <= 2000
        if task.finding_ids[1:]:
            with pytest.raises(errors.InvalidParams):
                report(client, run.run_id, task, text="", finding_ids=task.finding_ids[::-1])
        report(client, run.run_id, task, text=merged_in_groups(text, 1) or answer_to(text))
        last = task
    do_the_rest(client, run.run_id)
    document = json.loads(Path(run.path, "findings.json").read_text())
    assert (last.task_id, len(document["findings"])) == ("R2/S0001", 40)
    assert len(document["unsynthesised"]) == 40 - len(last.finding_ids) > 0
    assert (
        f"Not synthesised: {len(document['unsynthesised'])} findings"
        in Path(run.path, "summary.md").read_text()
    )


def commit(repository, text, day):
    (repository / "AGENTS.md").write_text(text)
    who = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    when = {**os.environ, "GIT_COMMITTER_DATE": f"{day}T00:00:00Z"}
    for command in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Rules"]):
        subprocess.run(["git", *command], cwd=repository, env=when, check=True)


def test_the_last_round_sees_the_rules_in_force_and_ignored_needs_a_later_occurrence(home, client):
    (project := home.path / "work/shop").mkdir(parents=True)
    commit(project, "Update the changelog.\n", "2026-03-05")
    commit(project, "Update the changelog.\nWrite release notes.\n", "2026-06-01")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    (home.path / "private-key").write_text("Not an instruction")
    (project.parent / "CLAUDE.md").symlink_to(home.path / "private-key")
    (project.parent / "AGENTS.md").write_text("Deploy with ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8")
    home.add_corrections(3, str(project))
    (home.path / ".pi/agent/AGENTS.md").write_text("Answer briefly.")
    run = prepared(client)
    for _ in range(3):
        do_task(client, run.run_id)
    task = client.task_next(run=run.run_id)
    shown = Path(task.input_paths[0]).read_text()
    assert "L1 2026-03-05 Update the changelog.\n    L2 2026-06-01 Write release notes." in shown
    assert [shown.count(part) for part in ("Update the", "Answer briefly", "[redacted:")] == [1] * 3
    assert "Not an instruction" not in shown
    answer = answer_to(shown) + "\nProposal: Always update the changelog.\nStatus: ignored "
    for label, fault in (("L2", "came before that line existed"), ("L99", "No instruction has")):
        with pytest.raises(errors.OutputRefused, match=fault):
            report(client, run.run_id, task, text=answer + label)
    report(client, run.run_id, task, text=answer + "L1")
    do_the_rest(client, run.run_id)
    (finding,) = findings(run.path)
    assert (finding["status"], finding["rule"]["occurrencesSince"]) == ("ignored", 2)
    summary = Path(run.path, "summary.md").read_text()
    assert "You have this rule, and had to say it 2 times since" in summary
    assert "## Proposed rules" not in summary


def test_the_last_round_is_told_when_no_instruction_file_was_found(home, client):
    home.add_corrections(1)
    run = prepared(client).run_id
    do_task(client, run)
    assert Path(client.task_next(run=run).input_paths[0]).read_text().endswith("None was found.\n")
