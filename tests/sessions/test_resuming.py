"""The command that `miner session` prints, run by a shell against the real harnesses."""

import json
import shutil
import subprocess

import pytest

from support.agent_programs import Provider
from support.harnesses import ClaudeCode, Codex
from support.history import Session
from support.model import Model

ODD = "it's a $(touch made) \\ `shop`"
HEADLESS = {"pi": "pi -p", "claude": "claude -p", "codex": "codex exec --skip-git-repo-check"}


class Harness:
    """One real program, with one session in a folder of an odd name."""

    def __init__(self, home, name, server):
        self.home, self.name, self.server = home, name, server
        server.script = lambda prompt, number: "Done."
        self.env = home.env if name == "pi" else home.env | server.set_up(name, home.path)
        self.folder = home.path / ODD
        self.folder.mkdir()
        self.run(f"{HEADLESS[name]} ZEBRA", self.folder)
        (listed,) = home.json("sessions", "--all-projects", "--unattended")["sessions"]
        self.file, self.id = home.path / listed["source"], listed["sessionId"]

    def run(self, command, folder):
        self.server.requests.clear()
        how = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(command, shell=True, cwd=folder, env=self.env, **how)
        assert done.returncode == 0, done.stdout + done.stderr

    def resume(self, name):
        """Runs what is printed, from elsewhere and without a screen. Returns that command."""
        printed = self.home.miner("session", name).stdout
        command = printed.rpartition("\nResume:")[2].splitlines()[0].strip()
        headless = command.replace("codex resume", f"{HEADLESS['codex']} resume")
        self.run(f"{headless} {'' if self.name == 'codex' else '-p'} again", self.home.path)
        assert "ZEBRA" in json.dumps(self.server.requests)
        assert list(self.home.path.rglob("made")) == []
        return command

    @property
    def ran_in_its_folder(self):
        return "$(touch made)" in json.dumps(self.server.requests[-1])


def test_pi_resumes_its_file_and_forks_it_once_the_folder_is_gone(home):
    with Model() as model:
        model.serve_to(home)
        pi = Harness(home, "pi", model)
        assert pi.resume(pi.id).startswith("cd ")
        assert b"again" in pi.file.read_bytes()
        shutil.rmtree(pi.folder)
        assert pi.resume(pi.id).startswith("pi --fork ")


def test_claude_code_resumes_by_id_in_its_own_folder_and_by_path_elsewhere(home):
    with Provider() as provider:
        claude = Harness(home, "claude", provider)
        assert claude.resume(claude.id[:8]).endswith(f" && claude --resume {claude.id}")
        assert claude.ran_in_its_folder
        moved = shutil.move(claude.file, home.path / "kept.jsonl")
        assert claude.resume(moved).endswith(f" && claude --resume {moved}")


def test_codex_resumes_by_id_also_from_its_archive_but_not_from_elsewhere(home):
    with Provider() as provider:
        codex = Harness(home, "codex", provider)
        assert codex.resume(codex.id).endswith(f" && codex resume {codex.id}")
        assert codex.ran_in_its_folder
        codex.run(f"codex archive {codex.id}", home.path)
        assert "codex unarchive" in codex.resume(codex.file)  # It is no longer at that path.
        moved = shutil.move(codex.file, home.path / "kept.jsonl")
        resume = home.json("session", moved)["resume"]
        assert (resume["command"], "this one is elsewhere" in resume["note"]) == (None, True)


@pytest.mark.parametrize("option", ["--dangerously-skip-permissions", "x; reboot"])
def test_an_id_from_history_never_becomes_an_option_or_a_command(shared_home, option):
    home = shared_home
    claude = ClaudeCode(str(home.path), sessionId=option).turn("Hi")
    file = claude.write(home.path / f".claude/projects/-p/{option}.jsonl")
    assert home.json("session", file)["resume"]["arguments"] == ["claude", "--resume", str(file)]
    codex = Codex(str(home.path)).turn("Hi")
    codex.records[0]["payload"]["id"] = option
    file = codex.write(home.path / ".codex/sessions/rollout.jsonl")
    assert home.json("session", file)["resume"]["command"] is None


def test_no_command_is_given_that_a_terminal_would_show_otherwise(shared_home):
    folder = shared_home.path / "a\nb"
    folder.mkdir()
    file = shared_home.add(Session(str(folder)).turn("Hi"))
    assert "no command is safe to copy" in shared_home.miner("session", file).stdout
