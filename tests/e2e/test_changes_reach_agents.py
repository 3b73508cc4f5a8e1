"""What `miner apply` writes reaches the model of the real Pi, Claude Code and Codex."""

import json
import subprocess

import pytest

from support.agent_programs import Provider
from support.model import Model, Use
from support.pi_window import Window
from support.proposals import CHORE, RULE, repository, run_proposing

COMMANDS = {
    "pi": ["pi", "--approve", "--no-session", "-p"],
    "claude": ["claude", "--no-session-persistence", "-p"],
    "codex": ["codex", "exec", "--ephemeral"],
}
OLD = b"- Keep the old rule.\n"
LAYOUTS = {
    "no file": {},
    "only CLAUDE.md": {"CLAUDE.md": OLD},
    "an import, and more than Codex reads": {
        "CLAUDE.md": OLD + b"@AGENTS.md\n",
        "AGENTS.md": OLD + b"- Filler.\n" * 3300,
    },
}


@pytest.fixture
def sent(home):
    """Runs an agent in a folder, and returns all that it sent to its model."""
    with Model() as model, Provider() as provider:
        model.serve_to(home)
        for server in (model, provider):
            server.script = lambda prompt, number: "Done."

        def run(name, folder, prompt="Hello"):
            server = model if name == "pi" else provider
            env = home.env if name == "pi" else home.env | provider.set_up(name, home.path)
            server.requests.clear()
            how = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
            done = subprocess.run([*COMMANDS[name], prompt], cwd=folder, env=env, **how)
            assert done.returncode == 0, done.stdout + done.stderr
            return json.dumps(server.requests)

        yield run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rule_and_a_skill_reach_each_from_the_root_and_from_a_subfolder(home, sent, layout):
    project = repository(home.path / "shop", LAYOUTS[layout] | {"src/api/main.py": b""})
    home.miner("apply", run_proposing(home, [project], RULE, CHORE), 1, 2, "--yes")
    for name in COMMANDS:
        for folder in (project, project / "src/api"):
            request = sent(name, folder)
            assert RULE in request, (name, folder)
            assert "refresh-catalogs" in request, (name, folder)
            assert ("Keep the old rule" in request) == bool(LAYOUTS[layout]), (name, folder)


def test_the_users_own_reach_each_in_any_project(home, sent):
    home.miner("apply", run_proposing(home, ["/a/shop", "/b/blog"], RULE, CHORE), 1, 2, "--yes")
    project = repository(home.path / "another")
    for name in COMMANDS:
        request = sent(name, project)
        assert (RULE in request, "refresh-catalogs" in request) == (True, True), name


def test_claude_code_imports_no_file_and_runs_no_command_that_a_proposal_names(home, sent):
    project = repository(home.path / "shop", {"notes.md": b"PRIVATE"})
    words = "Read @notes.md and **@notes.md** and `cat @notes.md now` and `@notes.md` first."
    chore = f"{CHORE}\n3. {words}\n4. Look at !`cat notes.md` too."
    home.miner("apply", run_proposing(home, [project], words, chore), 1, 2, "--yes")
    request = sent("claude", project, "/refresh-catalogs")
    assert "Extract them." in request
    assert "PRIVATE" not in request
    (project / "AGENTS.md").write_text(f"- {words}\n")
    assert "PRIVATE" in sent("claude", project)


def test_in_pi_the_model_asks_for_a_change_and_the_user_makes_it(home):
    project = repository(home.path / "shop")
    run = run_proposing(home, [project], RULE)
    moves = Use("miner_start"), Use("miner_apply_finding", run=run, finding="1")
    with Model() as model:
        model.serve_to(home)
        model.script = lambda prompt, number: dict(enumerate(moves, 1)).get(number, "Noted.")
        window = Window(home)
        window.user = lambda dialog: f"+- {RULE}" in dialog["title"] and "Write it"
        assert "The user accepted" in window.say("Make the first finding a rule")
    assert (project / "AGENTS.md").read_text() == f"- {RULE}\n"
