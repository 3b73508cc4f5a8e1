"""`miner apply` and `undo`, on real repositories. Most tests share one run, and use `--to`."""

import json
import os
import subprocess
from types import SimpleNamespace

import pexpect
import pytest

from minerd_protocol.errors import ChangeRefused, StaleChange
from support.home import BIN
from support.proposals import CHORE, RULE, repository, run_proposing, tree
from support.repository import git

LINE, SECOND = f"- {RULE}\n".encode(), "Sign each tag."
SKILL = ".agents/skills/refresh-catalogs/SKILL.md"


@pytest.fixture(scope="module")
def run(shared_home):
    secret = "Log in with [redacted:token:0123abcd]."
    return run_proposing(shared_home, ["/elsewhere/shop"], RULE, CHORE, SECOND, secret)


@pytest.fixture
def user(shared_home, run, tmp_path):
    """Each test has a project of its own, and finds every finding open."""
    project = repository(tmp_path / "shop")
    with shared_home.client() as client:

        def propose(finding=1, to=project, **how):
            return client.change_propose(run=run, findings=[finding], to=str(to), **how).changes[0]

        def apply(finding=1, to=project, shown=None, **how):
            id = (shown or propose(finding, to, **how)).change_id
            return client.change_apply(run=run, finding=finding, change_id=id, to=str(to), **how)

        def marks():
            found = client.run_findings(run=run, dismissed=True).findings
            return {each.number: each.mark.status for each in found if each.mark}

        def undo(change):
            return client.change_undo(change=change.change_id)

        yield SimpleNamespace(project=project, propose=propose, apply=apply, marks=marks, undo=undo)
    for path in shared_home.minerd.glob("state/changes/*.json"):
        path.unlink()
    for path in shared_home.workdir.glob("*/followup.json"):
        path.unlink()


def test_apply_writes_once_marks_and_commits_nothing_and_undo_restores(shared_home, run, user):
    command = "apply", run, 1, 2, "--yes", "--to", user.project
    rule, skill = shared_home.json(*command)["changes"]
    assert (rule["applied"], rule["path"]) == (True, str(user.project / "AGENTS.md"))
    assert f"+- {RULE}\n" in rule["diff"]
    assert rule["files"][0]["tokensBefore"] == 0 < rule["files"][0]["tokensAfter"]
    written = tree(user.project)
    assert written["AGENTS.md"] == LINE
    assert (user.project / ".claude/skills/refresh-catalogs/SKILL.md").read_bytes() == written[
        SKILL
    ]
    assert (user.project / SKILL).stat().st_mode & 0o044 == user.project.stat().st_mode & 0o044
    assert user.marks() == {1: "applied", 2: "applied"}
    assert git(user.project, "ls-files") == ""

    assert [each["applied"] for each in shared_home.json(*command)["changes"]] == [False, False]
    assert tree(user.project) == written
    assert skill["changeId"] in shared_home.miner("undo").stdout
    shared_home.miner("undo", "last")
    shared_home.miner("undo", rule["changeId"][:6])
    assert (tree(user.project), user.marks()) == ({}, {})
    assert "undone before" in shared_home.miner("undo", rule["changeId"]).stdout
    assert shared_home.refusal("undo", "last")["kind"] == "change-not-found"


def test_without_a_terminal_it_needs_yes_and_names_and_a_place(shared_home, run, user):
    for arguments in ([1], ["--yes"]):
        error = shared_home.refusal("apply", run, *arguments, "--to", user.project, status=2)
        assert "--yes" in error["hint"]
    assert "--to" in shared_home.refusal("apply", run, 1, "--yes")["hint"]
    error = shared_home.refusal("apply", run, 1, 4, "--yes", "--to", user.project)
    assert "placeholder" in error["message"]
    assert (tree(user.project), user.marks()) == ({}, {})


def test_a_dry_run_prints_the_patch_of_what_apply_would_write(shared_home, run, user, tmp_path):
    files = {"CLAUDE.md": b"\xef\xbb\xbf- Caf\xe9\r\n- Last", "AGENTS.md": b""}
    repository(user.project, files)
    command = [BIN / "miner", "apply", run, "--dry-run", "--to", user.project]
    patch = subprocess.run(command, env=shared_home.env, capture_output=True, check=True).stdout
    assert (tree(user.project), user.marks()) == (files, {})
    other = repository(tmp_path / "other", files)
    subprocess.run(["git", "apply"], cwd=other, input=patch, check=True)
    shared_home.miner("apply", run, 1, 2, 3, "--yes", "--to", user.project)
    assert tree(other) == tree(user.project)


@pytest.mark.parametrize(
    ("files", "changed"),
    [
        ({"AGENTS.md": b""}, ["AGENTS.md"]),
        ({"AGENTS.md": b"", ".claude/CLAUDE.md": b""}, [".claude/CLAUDE.md", "AGENTS.md"]),
        ({"AGENTS.md": b"", "AGENTS.override.md": b""}, ["AGENTS.md", "AGENTS.override.md"]),
        ({"AGENTS.md": b"", "../CLAUDE.md": b""}, ["AGENTS.md", "CLAUDE.md"]),
        # In a subfolder, Claude Code drops that import.
        ({"AGENTS.md": b"", "CLAUDE.md": b"@AGENTS.md\n"}, ["AGENTS.md", "CLAUDE.md"]),
    ],
)
def test_a_rule_goes_into_the_files_that_are_loaded(user, files, changed):
    repository(user.project, files)
    assert [each.path for each in user.propose().files] == [f"{user.project}/{n}" for n in changed]


def test_a_new_file_never_turns_another_off(user, tmp_path):
    repository(user.project, {"CLAUDE.md": b"- Old.\n"})
    change = user.apply()
    assert (user.project / "AGENTS.md").read_bytes() == b"- Old.\n" + LINE
    assert (user.project / "AGENTS.md").is_symlink()
    user.undo(change)
    assert tree(user.project) == {"CLAUDE.md": b"- Old.\n"}
    other = repository(tmp_path / "other", {"AGENTS.md": b"- Old.\n"})
    assert "no longer load" in user.propose(to=other / "CLAUDE.md").refusal.message
    assert "not among those" in user.propose(to=other / "notes.md").notes[0]


def test_the_file_keeps_its_mode_and_its_links(user):
    path = repository(user.project, {"docs/rules.md": b"- Old.\n"}) / "docs/rules.md"
    (user.project / "AGENTS.md").symlink_to("docs/rules.md")
    path.chmod(0o751)
    user.apply()
    os.link(path, user.project / "CLAUDE.md")
    user.apply(3)
    assert (user.project / "AGENTS.md").is_symlink()
    assert (user.project / "CLAUDE.md").read_text() == f"- Old.\n- {RULE}\n- {SECOND}\n"
    assert (path.stat().st_mode & 0o777, path.stat().st_nlink) == (0o751, 2)


def test_a_file_that_is_no_place_for_a_rule_is_refused(user, tmp_path):
    (path := user.project / "AGENTS.md").write_text("- Old.\n", encoding="utf-16")
    assert "UTF-8" in user.propose().refusal.hint
    path.unlink()
    (tmp_path / "profile").touch()
    path.symlink_to(tmp_path / "profile")
    with pytest.raises(ChangeRefused, match="is a link to"):
        user.apply()
    path.unlink()
    path.mkdir()
    assert "in the way" in user.propose().refusal.message
    assert "no folder" in user.propose(to=tmp_path / "missing").refusal.message


def test_a_rule_stands_within_what_codex_reads(user):
    filler = b"".join(b"- Rule %05d is kept.\n" % number for number in range(1600))
    repository(user.project, {"AGENTS.md": b"# Shop\n\n" + filler})
    assert "32,768 bytes" in user.apply().notes[0]
    assert (user.project / "AGENTS.md").read_bytes() == b"# Shop\n\n" + LINE + filler
    (user.project / "api").mkdir()
    assert "no room" in user.propose(3, to=user.project / "api").refusal.message


def test_a_file_that_changed_since_the_diff_is_not_written(user):
    shown = user.propose()
    (user.project / "AGENTS.md").write_bytes(b"- Mine.\n")
    with pytest.raises(StaleChange):
        user.apply(shown=shown)
    assert (tree(user.project), user.marks()) == ({"AGENTS.md": b"- Mine.\n"}, {})


def test_a_repeated_request_or_other_words_add_nothing(user):
    shown = user.propose(text="Mind the changelog.")
    for _ in range(2):
        assert user.apply(shown=shown, text="Mind the changelog.").applied
    assert not user.apply().applied
    assert tree(user.project) == {"AGENTS.md": b"- Mind the changelog.\n"}


def test_another_skill_of_that_name_is_kept(user):
    repository(user.project, {".claude/skills/refresh-catalogs/SKILL.md": b"Mine."})
    assert user.apply(2).path.endswith("refresh-catalogs-2/SKILL.md")
    assert not user.apply(2).applied
    assert tree(user.project)[".claude/skills/refresh-catalogs/SKILL.md"] == b"Mine."


@pytest.mark.parametrize("files", [{}, {"AGENTS.md": b"# Shop\r\n## Style\r\n- Tabs.\r\n"}])
def test_changes_are_undone_in_any_order(user, files):
    repository(user.project, files)
    first, second = user.apply(1), user.apply(3)
    user.undo(first)
    text = (user.project / "AGENTS.md").read_text()
    assert (RULE in text, SECOND in text, user.marks()) == (False, True, {3: "applied"})
    user.undo(second)
    assert tree(user.project) == files


def test_undo_keeps_what_the_user_wrote_since_or_says_why_it_cannot(user):
    rule, skill, path = user.apply(1), user.apply(2), user.project / "AGENTS.md"
    path.write_text("- Update the changelog, always.\n")
    (user.project / SKILL).write_text("Mine.")
    edited = tree(user.project)
    for change, why in ((rule, "no longer has that rule"), (skill, "edited since")):
        with pytest.raises(StaleChange, match=why):
            user.undo(change)
    assert tree(user.project) == edited
    path.write_bytes(b"- Above.\n" + LINE + b"- Below.\n")
    user.undo(rule)
    assert path.read_bytes() == b"- Above.\n- Below.\n"


def test_on_a_terminal_each_is_accepted_edited_skipped_or_dismissed(shared_home, run, user):
    terminal = shared_home.terminal("apply", run)

    def answer(prompt, *typed):
        terminal.expect(prompt)
        for line in typed:
            terminal.sendline(line)

    answer(
        r'(?s)"you forgot the changelog again".*not on this disk.*1 of 4', "t", str(user.project)
    )
    answer(r"(?s)\+- Update the changelog.*tokens.*\[a\]ccept", "e", "Mind the change\u200blog.")
    terminal.expect(r"(?s)\+- Mind the change\\u200blog.*\[a\]ccept")
    (user.project / "AGENTS.md").write_text("- Mine.\n")
    answer("", "a")
    answer(r"(?s)has changed since.* - Mine.*\[a\]ccept", "a")
    answer(r"(?s)miner undo \w+.*2 of 4", "")
    answer("3 of 4", "d")
    answer(r"(?s)placeholder.*\(4 of 4\) \[e\]dit", "q")
    terminal.expect(pexpect.EOF)
    assert tree(user.project) == {"AGENTS.md": b"- Mine.\n- Mind the change\\u200blog.\n"}
    assert user.marks() == {1: "applied", 3: "dismissed"}


def test_a_tool_writes_only_what_the_user_chose_in_a_dialog(home):
    project = repository(home.path / "shop")
    call = {"tool": "miner_apply_finding", "arguments": {"finding": 1}}
    call["arguments"]["run"] = run_proposing(home, [project], RULE)
    with home.client("host") as agent:
        assert "in a terminal of their own" in agent.agent_call(**call).next_step
        question = agent.agent_call(**call, dialogs=True).question
        assert f"+- {RULE}" in question.title
        for answer in (True, None, "No"):
            said = agent.agent_call(**call, dialogs=True, answers={question.id: answer})
            assert "Declined" in said.text
        assert tree(project) == {}
        agent.agent_call(**call, dialogs=True, answers={question.id: "Write it"})
    assert tree(project) == {"AGENTS.md": LINE}


def test_an_ignored_rule_is_reworded_and_a_harmful_one_removed(home):
    old = b"- Tabs.\r\n- Think of the changelog\r\n  now and then.\r\n- Be brief.\r\n"
    project = repository(home.path / "shop", {"AGENTS.md": old, "CLAUDE.md": b""})
    run = run_proposing(home, [project], (RULE, "exists {}"), ("Drop that rule.", "remove {}"))
    (change,) = home.json("apply", run, 1, "--yes")["changes"]
    # Claude Code never saw the old one.
    reworded = f"- Tabs.\r\n- {RULE}\r\n- Be brief.\r\n".encode()
    assert (change["action"], tree(project)) == (
        "reword",
        {"AGENTS.md": reworded, "CLAUDE.md": LINE},
    )
    home.miner("undo", "last")
    home.miner("apply", run, 2, "--yes")
    assert tree(project)["AGENTS.md"] == b"- Tabs.\r\n- Be brief.\r\n"
    (project / "AGENTS.md").write_bytes(b"- First.\r\n- Tabs.\r\n- Be brief.\r\n")
    home.miner("delete", run, "--confirm", run)
    assert "was not marked" in home.miner("undo", "last").stdout
    assert tree(project) == {"AGENTS.md": b"- First.\r\n" + old, "CLAUDE.md": b""}


def test_what_crosses_projects_goes_into_the_users_own_files(home):
    run = run_proposing(home, ["/a/shop", "/b/blog"], RULE, CHORE, harnesses=["codex"])
    moved = {"CODEX_HOME": str(home.path / "moved")}
    changes = home.json("apply", run, 1, 2, "--yes", env=moved)["changes"]
    paths = [each["path"] for change in changes for each in change["files"]]
    assert paths == [str(home.path / "moved/AGENTS.md"), str(home.path / SKILL)]


SECOND_FILE_FAILS = """
    import errno, os
    from pathlib import Path

    def rename(source, target, rename=os.rename):
        switch = Path.home() / "failure"
        if Path(target).name == "CLAUDE.md" and switch.exists():
            how = switch.read_text()
            switch.unlink()
            if how == "crash":
                os.kill(os.getpid(), 9)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        rename(source, target)

    os.rename = rename
"""


def test_a_change_that_is_cut_short_ends_whole_or_not_at_all(home):
    files = {"AGENTS.md": b"- A.\n", "CLAUDE.md": b"- C.\n"}
    project = repository(home.path / "shop", files)
    home.customize(SECOND_FILE_FAILS)
    run = run_proposing(home, [project], RULE)

    def fail(how, method, **params):
        """A bare socket does not ask again, as the clients do."""
        (home.path / "failure").write_text(how)
        with home.raw() as raw:
            return raw.hello().call(method, **params)

    def state():
        with home.client() as client:
            applied = [each.applied for each in client.change_list().changes]
            return tree(project), applied, bool(client.run_findings(run=run).findings[0].mark)

    (shown,) = home.json("apply", run, "--dry-run")["changes"]
    accepted = {"run": run, "finding": 1, "changeId": shown["changeId"]}
    assert fail("full", "change.apply", **accepted)["error"]["data"]["errno"] == "ENOSPC"
    assert state() == (files, [], False)

    assert fail("crash", "change.apply", **accepted) is None
    assert tree(project)["AGENTS.md"].endswith(LINE)
    (project / "CLAUDE.md").write_bytes(b"- Mine.\n")
    assert state() == (files | {"CLAUDE.md": b"- Mine.\n"}, [], False)

    repository(project, files)
    assert fail("crash", "change.apply", **accepted) is None
    assert state() == ({name: data + LINE for name, data in files.items()}, [True], True)
    (home.path / "failure").write_text("crash")
    assert home.json("undo", "last")["changeId"] == shown["changeId"]
    assert state() == (files, [False], False)

    (record,) = home.minerd.glob("state/changes/*.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"formatVersion": 2}))
    assert home.refusal("undo", record.stem)["kind"] == "newer-format"


def test_rewording_keeps_the_paragraphs_other_rules_and_never_says_less(home):
    old = b"Use tabs. Update the changelog of each package. Be brief.\n"
    project = repository(home.path / "shop", {"AGENTS.md": old})
    proposals = ("Update the changelog.", "exists {}"), (RULE, "exists {}")
    run = run_proposing(home, [project], *proposals)
    assert "The proposal says less" in home.miner("apply", run, 1, "--yes").stderr
    assert tree(project) == {"AGENTS.md": old}
    (change,) = home.json("apply", run, 2, "--yes")["changes"]
    assert tree(project) == {"AGENTS.md": f"Use tabs. {RULE} Be brief.\n".encode()}
    found = home.json("rules", cwd=project)
    assert found["rules"][0]["changeId"] == change["changeId"]
    assert found["files"][0]["tokens"] == change["files"][0]["tokensAfter"]
