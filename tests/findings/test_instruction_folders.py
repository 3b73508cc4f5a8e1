from minerd.findings.instruction_folders import instruction_folder


def test_a_worktrees_instructions_are_read_in_the_project_unless_that_is_bare(tmp_path):
    project, worktree = tmp_path / "shop", tmp_path / "fix/api"
    session = {"project": str(project), "folder": str(worktree), "inside": "api"}
    assert instruction_folder(session) == str(project / "api")
    worktree.mkdir(parents=True)
    assert instruction_folder(session) == str(worktree)
    (project / ".git").mkdir(parents=True)
    assert instruction_folder(session) == str(project / "api")
    assert instruction_folder({"project": "/srv/shop/api"}) == "/srv/shop/api"
