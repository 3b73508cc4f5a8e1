"""A run takes over what earlier ones made of unchanged sessions, and no byte of it shows that."""

import re
import shutil

import pytest

from support.history import Session
from support.home import findings, record
from support.waiting import wait_for

PROJECT = "/home/dev/shop"
WEEKS = 10
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
TEMPLATE = (
    "Review the change below as a careful maintainer would, and list whatever could break. "
    "Read every file that it touches before you answer, and quote the lines that you mean. "
    "End with a verdict of one word, and say what you could not check.\n"
)


def week(number, cwd=PROJECT):
    session = Session(cwd, "2026-01-06T12:00:00Z", id=f"week-{number}")
    session.now += (session.now.replace(day=13) - session.now) * number
    session.records[0]["timestamp"] = session.now.isoformat()
    session.human(f"Release version 1.{number}").bash("npm test", "sh: npm: command not found", 127)
    session.bash("pnpm test", "ok").assistant(f"Tagged v1.{number}.")
    return session.turn("you forgot to update the changelog again")


@pytest.fixture
def user(home):
    for number in range(WEEKS):
        session = week(number)
        if number == 2:
            session.turn("please squash the fixup commits before merging")
        if number == 3:
            session.turn(f"{TEMPLATE}The cart is slow.").turn(f"Log in with {SECRET}")
        home.add(session)
    return home


def contents(run):
    """Every file but the run's own record, less the run's id and the seal that covers it."""
    id = record(run)["runId"].encode()
    files = {str(p.relative_to(run)): p.read_bytes() for p in run.rglob("*") if p.is_file()}
    del files["run.json"]
    files["report.html"] = re.sub(rb"[0-9a-f]{64}", b"", files["report.html"])
    return {name: data.replace(id, b"ID") for name, data in files.items()}


def mine_again(user, *options):
    """Returns how many groups and analyses were copied, having checked the run by a cold one."""

    def logged(event):
        return [each for each in user.log() if each["event"] == event]

    run = user.mine("--name", "again", *options)
    id = record(run)["runId"]
    [signals] = wait_for(lambda: [each for each in logged("signals.done") if each["run_id"] == id])
    copied = logged("cut.staged")[-1]["copied"], signals["copied"]
    aside = user.workdir.rename(user.path / "aside")
    cold = user.mine("--name", "again", *options)
    assert contents(aside / run.name) == contents(cold)
    for other in aside.iterdir():
        if other.name != run.name:
            other.rename(user.path / other.name)
    assert user.json("verify", aside / run.name)["ok"]
    shutil.rmtree(user.workdir)
    aside.rename(user.workdir)
    return copied


def test_a_new_session_is_all_that_is_cut_and_analysed_though_every_task_is_renumbered(user):
    user.mine()
    user.add(week(-1))
    assert mine_again(user) == (WEEKS, WEEKS)
    assert mine_again(user, "Another goal") == (WEEKS + 1, WEEKS + 1)


def test_an_old_task_is_analysed_again_once_it_shows_a_habit(user):
    user.mine()
    user.add(week(WEEKS).turn("please squash the fixup commits before merging"))
    assert mine_again(user) == (WEEKS, WEEKS - 1)
    [run] = user.workdir.iterdir()
    assert [each["sessions"] for each in findings(run) if "squash" in each["title"]] == [2]


def test_a_session_that_grew_or_was_rewritten_or_deleted_is_not_taken_over(user):
    user.mine()
    user.add(week(0).turn("and tag it"))
    rewritten = user.source / "week-1.jsonl"
    rewritten.write_bytes(rewritten.read_bytes().replace(b"Tagged", b"Pushed"))
    (user.source / "week-4.jsonl").unlink()
    assert mine_again(user)[0] == WEEKS - 3


def test_an_unchanged_session_is_cut_again_once_it_has_copies_or_a_template(user):
    user.mine()
    original = week(5)
    original.records[0] |= {"id": "original", "timestamp": "2025-12-01T00:00:00Z", "cwd": "/other"}
    user.add(original)
    user.add(week(WEEKS).turn(f"{TEMPLATE}Add a wish list."))
    user.add(week(WEEKS + 1).turn(f"{TEMPLATE}Mend the search."))
    assert mine_again(user)[0] == WEEKS - 2


def test_a_session_is_cut_again_once_it_turns_out_to_be_a_subagents(user):
    user.add(week(WEEKS), "parent/child.jsonl")
    user.mine()
    user.add(week(WEEKS + 1), "parent.jsonl")
    assert mine_again(user)[0] == WEEKS


@pytest.mark.parametrize(
    "option", [["--detail", "full"], ["--task-tokens", "9000"], ["--no-redact"]], ids=" ".join
)
def test_a_cut_with_other_options_is_not_taken_over(user, option):
    user.mine(*option)
    assert mine_again(user)[0] == 0
    [run] = user.workdir.iterdir()
    assert not any(SECRET.encode() in data for data in contents(run).values())


def test_a_narrowed_cut_is_made_from_the_wide_tasks_of_an_earlier_one(user):
    user.mine("--detail", "prompts")
    user.add(week(-1))
    assert mine_again(user, "--detail", "prompts")[0] == WEEKS


def test_a_timeframe_that_moves_costs_only_the_week_that_it_cuts_through(user):
    user.mine("--since", "2026-01-01")
    assert mine_again(user, "--since", "2026-01-13T12:00:10Z")[0] == WEEKS - 2


def test_what_is_damaged_in_an_earlier_run_is_made_anew(user):
    run = user.mine()
    (run / "plan/T0001/snippet.md").write_text("Edited.")
    shutil.rmtree(run / "plan/T0002")
    (run / "analyze/T0003/analysis.md").write_text("No findings.")
    changed = run / "analyze/T0004/accepted.json"
    changed.write_bytes(changed.read_bytes().replace(b"changelog", b"change log"))
    prompts, cut = run / "cache/prompts", run / "cache/cut"
    prompts.write_bytes(prompts.read_bytes().replace(b"changelog", b"catalogue"))
    cut.write_bytes(cut.read_bytes()[:-20])
    assert mine_again(user) == (WEEKS - 3, WEEKS - 2)


def test_a_deleted_run_leaves_none_of_its_text_behind(user):
    only_there = b"squash"
    first = user.mine()
    user.mine("--exclude", "week-2")
    user.miner("delete", first, "--confirm", record(first)["runId"])
    files = (p for p in user.path.rglob("*") if p.is_file() and user.source not in p.parents)
    assert [path for path in files if only_there in path.read_bytes()] == []
    assert mine_again(user) == (WEEKS - 1, WEEKS - 1)


def test_what_other_code_made_is_not_taken_over(user):
    user.mine()
    user.customize("import sys; sys.version += ' and a patch'")
    assert mine_again(user) == (0, 0)
