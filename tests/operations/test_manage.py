"""Reuse, delete, repair and browsing."""

import json
import shutil
from pathlib import Path

import pexpect
import pytest

from minerd_protocol.errors import ConfirmationNeeded
from support.coordinator import prepared
from support.home import findings, record


@pytest.fixture
def folder(home):
    home.add_corrections()
    return home.mine()


def id_of(folder):
    return record(folder)["runId"]


def delete(home, folder, **how):
    return home.json("delete", folder, "--confirm", id_of(folder), **how)


def test_reuse_has_its_own_goal_and_results_and_works_once_the_sources_are_gone(home, folder):
    shutil.rmtree(home.source)
    second = Path(home.json("reuse", "last", "A second goal", "--workdir", "elsewhere")["path"])
    assert findings(second) == findings(folder)
    assert not (second / "plan").exists()
    third = home.json("reuse", second, "A third goal", "--analyst", "coordinator")
    assert third["cutFrom"]["runId"] == id_of(folder)
    task = home.json("task", "next", third["runId"])
    assert "A third goal" in Path(task["instructionsPath"]).read_text()
    assert task["inputPaths"] == [str(folder / "plan/T0001/snippet.md")]
    shutil.move(folder, second.parent / "moved")
    assert home.json("verify", second)["ok"]


def test_a_cut_that_was_tampered_with_is_not_reused(home, folder):
    (folder / "plan/T0002/snippet.md").write_text("Forged")
    assert "T0002/snippet.md was changed" in home.refusal("reuse", "last", "Goal")["message"]
    assert home.json("runs")["total"] == 1


def test_delete_needs_the_exact_id_and_follows_no_link(home, folder):
    (outside := home.path / "outside").mkdir()
    (outside / "precious").write_text("Keep me")
    (folder / "analyze/link").symlink_to(outside)
    assert "--confirm" in home.refusal("delete", "last", status=2)["hint"]
    assert (
        home.refusal("delete", "last", "--confirm", id_of(folder)[:8])["kind"]
        == "confirmation-needed"
    )
    with home.client() as client, pytest.raises(ConfirmationNeeded):
        client.run_delete(run="last", confirmed_run_id=id_of(folder))
    assert delete(home, folder)["path"] == str(folder)
    assert list(home.workdir.iterdir()) == []
    assert (outside / "precious").read_text() == "Keep me"


def test_delete_refuses_an_active_run_and_a_cut_that_another_run_uses(home, folder):
    user = Path(
        home.json("reuse", "last", "Goal", "--analyst", "coordinator", "--workdir", "w")["path"]
    )
    assert delete(home, user, status=1)["error"]["kind"] == "run-active"
    home.miner("cancel", user)
    assert delete(home, folder, status=1)["error"]["data"]["runId"] == id_of(user)
    delete(home, user)
    delete(home, folder)
    assert home.json("runs")["runs"] == []


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_text('{"formatVersion": 1')]
)
def test_a_broken_folder_is_named_and_blocks_deletion_until_it_is_repaired(home, folder, damage):
    broken = home.mine()
    damage(broken / "run.json")
    assert [each["path"] for each in home.json("runs")["broken"]] == [str(broken)]
    assert f"miner repair {broken}" in delete(home, folder, status=1)["error"]["hint"]
    aside = home.workdir / "set-aside" / broken.name
    assert f"--move-to {aside}" in home.refusal("repair", broken, status=2)["hint"]
    with home.client() as client, pytest.raises(ConfirmationNeeded):
        client.run_repair(folder=str(broken), action="move", confirmed_folder=str(broken))
    home.miner("repair", broken, "--move-to", aside)
    assert (aside / "summary.md").exists()
    assert home.json("runs")["broken"] == []
    delete(home, folder)


def test_repair_on_a_terminal_changes_nothing_without_approval(home, folder):
    (folder / "run.json").unlink()
    for approval, remains in (("", True), ("y", False)):
        terminal = home.terminal("repair", folder)
        terminal.expect_exact("(recommended)")
        terminal.sendline("delete")
        terminal.expect_exact(f"Delete {folder} for good? [y/N]")
        terminal.sendline(approval)
        terminal.expect(pexpect.EOF)
        assert folder.exists() == remains


def test_repair_touches_no_sound_run_and_no_other_folder(home, folder):
    for path in (folder, home.source):
        home.miner("repair", path, "--delete", status=2)
        assert path.exists()


def test_a_run_of_a_newer_format_is_refused_untouched(home, folder):
    id, newer = id_of(folder), json.dumps({**record(folder), "formatVersion": 2, "state": "novel"})
    (folder / "run.json").write_text(newer)
    home.miner("daemon", "restart")
    for command in (["show"], ["resume"], ["cancel"], ["verify"], ["delete", "--confirm", id]):
        assert home.refusal(*command, id)["kind"] == "newer-format"
    assert home.refusal("repair", folder, "--delete")["kind"] == "newer-format"
    assert home.json("runs")["broken"][0]["kind"] == "newer-format"
    assert (folder / "run.json").read_text() == newer


def test_browsing_pages_through_runs_tasks_and_texts_without_the_snippets(home, folder):
    with home.client() as client:
        waiting = prepared(client)
        client.task_next(run=waiting.run_id)
    shutil.rmtree(folder / "plan")
    page = home.json("runs", "--limit", 1, "--offset", 1)
    assert (page["total"], [run["path"] for run in page["runs"]]) == (2, [str(folder)])
    statuses = [task["status"] for task in home.json("show", "last", "tasks")["tasks"]]
    assert statuses == ["open", "pending", "pending"]
    assert home.miner("show", folder, "summary").stdout == (folder / "summary.md").read_text()
    assert 'changelog again" (correction)' in home.miner("show", folder, "T0002").stdout
    assert "no summary yet" in home.refusal("show", "last", "summary")["message"]


def test_a_folder_that_only_has_a_name_like_a_runs_is_left_alone(home, folder):
    (photos := home.workdir / "photos_202612251730").mkdir()
    assert home.json("runs")["broken"] == []
    home.miner("repair", photos, "--delete", status=2)


def test_lists_and_pickers_name_a_runs_project_and_goal(home):
    home.add_corrections()
    goal = "What do\nI repeat?"
    home.miner("mine", goal, "--project", "/home/dev/shop", "--yes")
    latest = id_of(home.mine())
    completing = {"_MINER_COMPLETE": "fish_complete", "COMP_WORDS": "miner show ", "COMP_CWORD": ""}
    with home.client("host") as client:
        picker = client.agent_call(tool="miner_inspect_run", arguments={}, dialogs=True).question
        lists = [
            home.miner("runs").stdout,
            home.miner(env=completing).stdout,
            client.agent_call(tool="miner_browse_workdir", arguments={}).text,
            "\n".join(picker.options),
        ]
    for text in lists:
        lines = [" ".join(line.split()) for line in text.split("\n")]
        assert any(line.endswith(" shop What do I repeat?") for line in lines)
        assert any(latest in line and "all projects built-in signals" in line for line in lines)
