"""A rule goes where each harness of its history reads it."""

import pytest

from minerd.publish.rule_files import RuleFiles


def files(projects, harnesses, **environment):
    sessions = [{"project": each, "harness": name} for each in projects for name in harnesses]
    return RuleFiles(sessions, {"HOME": "/nobody", **environment}).of(projects)


@pytest.mark.parametrize(
    ("present", "harnesses", "expected"),
    [
        ([], ["pi", "claude-code", "codex"], ["AGENTS.md"]),
        (["AGENTS.md"], ["claude-code"], ["AGENTS.md"]),
        (["CLAUDE.md"], ["pi"], ["CLAUDE.md"]),
        (["AGENTS.md", "CLAUDE.md"], ["claude-code", "codex"], ["AGENTS.md", "CLAUDE.md"]),
        (["AGENTS.md", "AGENTS.override.md"], ["codex"], ["AGENTS.override.md"]),
    ],
)
def test_a_project_keeps_the_files_that_it_has(tmp_path, present, harnesses, expected):
    for name in present:
        (tmp_path / name).touch()
    assert files([str(tmp_path)], harnesses) == [str(tmp_path / name) for name in expected]


def test_a_claude_md_further_up_turns_agents_md_off(tmp_path):
    (project := tmp_path / "shop").mkdir()
    (project / "AGENTS.md").touch()
    (tmp_path / "CLAUDE.md").touch()
    assert files([str(project)], ["claude-code"]) == [str(project / "CLAUDE.md")]


def test_a_link_and_its_file_are_one(tmp_path):
    (tmp_path / "AGENTS.md").touch()
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert len(files([str(tmp_path)], ["claude-code", "codex"])) == 1


def test_a_project_on_another_disk_gets_the_name_that_its_harness_prefers():
    assert files(["C:\\shop"], ["claude-code"]) == ["C:\\shop\\CLAUDE.md"]


def test_what_crosses_projects_goes_into_the_users_own():
    found = files(["/a", "/b"], ["claude-code", "codex"], CODEX_HOME="/moved")
    assert found == ["/nobody/.claude/CLAUDE.md", "/moved/AGENTS.md"]
