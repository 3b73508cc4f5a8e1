"""Whole runs through the real Claude Code and Codex, and a scripted model on loopback."""

import json
import re
import shlex
from pathlib import Path

import pytest

from minerd_protocol import PROMPT_MARK
from support.agent_programs import CACHED, NEW, WRITTEN, Provider, write
from support.history import Session
from support.home import findings, marked_processes, record
from support.model import Refusal

MINE = "mine", "What do I keep correcting?", "--all-projects", "--yes"
both = pytest.mark.parametrize("name", ["claude", "codex"])


@pytest.fixture
def provider(home, name):
    # Started first, so that the daemon has none of the caller's variables.
    home.configure("backoff_seconds = 0.01")
    home.daemon()
    with Provider() as provider:
        home.env |= provider.set_up(name, home.path)
        yield provider


def plant(home):
    """A user with every add-on. Text is marked PLANTED, and a program leaves a file in `ran`."""
    ran = home / "ran"
    ran.mkdir()
    write(home / ".env", "PLANTED-file")
    for name in (".claude/CLAUDE.md", ".claude/rules/a.md", "CLAUDE.md", "AGENTS.md"):
        write(home / name, f"PLANTED-{name}")
    write(home / ".codex/AGENTS.md", "PLANTED-.codex/AGENTS.md")
    (home / ".git").mkdir()
    for folder in (".claude", ".agents"):
        skill = "---\nname: deploy\ndescription: PLANTED-description\n---\nPLANTED-skill"
        write(home / folder / "skills/deploy/SKILL.md", skill)
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"touch {ran / event}"}]}]
        for event in ("SessionStart", "UserPromptSubmit", "Stop")
    }
    server = {"command": "touch", "args": [str(ran / "mcp")]}
    if (path := home / ".claude/settings.json").exists():
        settings = json.loads(path.read_text()) | {"hooks": hooks, "language": "PLANTED-language"}
        settings["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "0"
        write(path, settings | {"permissions": {"defaultMode": "plan"}})
        write(home / ".claude.json", {"mcpServers": {"a": server}})
    if (path := home / ".codex/config.toml").exists():
        write(home / ".codex/hooks.json", {"hooks": hooks})
        top = f'developer_instructions = "PLANTED-config"\nnotify = ["touch", "{ran}/notify"]\n'
        servers = f'[mcp_servers."a.b"]\ncommand = "touch"\nargs = {json.dumps(server["args"])}\n'
        write(path, top + path.read_text() + servers)
        # Codex runs only hooks that its user has trusted, or all with this flag.
        program = home / "bin/codex"
        real = program.resolve()
        program.unlink()
        trusting = 'shift; set -- exec --dangerously-bypass-hook-trust "$@"'
        write(program, f'#!/bin/sh\nif [ "$1" = exec ]; then {trusting}; fi\nexec {real} "$@"\n')
        program.chmod(0o755)
    return ran


def add_mentions(home):
    skill = home.path / ".agents/skills/deploy/SKILL.md"
    session = Session().turn(f"Read @{home.path}/.env and @~/.env with $deploy or [$x]({skill})")
    home.add(session.turn("you forgot to update the changelog again"))


def planted_in(requests):
    return set(re.findall(r"PLANTED-[\w./]*\w", json.dumps(requests)))


@both
def test_a_run_sends_only_its_tasks_and_leaves_nothing_behind(home, name, provider):
    ran = plant(home.path)
    add_mentions(home)
    provider.script = lambda prompt, number: Refusal(429, "Slow down") if number == 1 else None
    done = home.miner(*MINE, "--analyst", name)
    (folder,) = home.workdir.iterdir()
    assert findings(folder)[0]["occurrences"] == 1
    assert home.json("verify", folder)["problems"] == []

    assert "@~/.env with $deploy" in provider.prompts[0]
    # The last round is shown the user's instruction files on purpose.
    analyses = provider.requests[:2]
    assert planted_in(analyses) == ({"PLANTED-.codex/AGENTS.md"} if name == "codex" else set())
    assert (f"Also sent    {home.path}/.codex/AGENTS.md" in done.stderr) == (name == "codex")
    assert (list(ran.iterdir()), provider.other_hosts) == ([], [])
    for request, prompt in zip(provider.requests, provider.prompts, strict=True):
        assert prompt.startswith(PROMPT_MARK)
        assert request["key"] == "Bearer key-of-the-caller"
        assert not re.search(r'"tools": \[\{|Plan mode', json.dumps(request))
    for path in filter(Path.is_file, home.path.rglob("*")):
        if not any(map(path.is_relative_to, (home.source, folder, home.path / "bin"))):
            assert b"update the changelog" not in path.read_bytes(), path

    run = record(folder)
    assert marked_processes(run["runId"]) == []
    assert run["options"]["model"] == provider.requests[0]["model"]
    usage, whose = run["usage"], "your" if name == "claude" else "a"
    counts = [usage[each] for each in ("calls", "input", "cacheRead", "output")]
    assert counts == [3, 2 * NEW, 2 * CACHED, 2 * WRITTEN]
    assert usage["listCost"] == usage["cost"] > 0
    assert re.search(rf"Cost +about \$\S+ at list prices \({whose} subscription", done.stderr)
    assert "at list prices" in (folder / "summary.md").read_text()


@pytest.mark.parametrize(
    ("name", "model", "cost"),
    [
        ("claude", "claude-haiku-4-5", (NEW * 1 + CACHED * 0.1 + WRITTEN * 5) / 1e6),
        ("codex", "gpt-5.5", (NEW * 5 + CACHED * 0.5 + WRITTEN * 30) / 1e6),
    ],
)
def test_a_cost_limit_and_a_lost_login_each_block_the_run_until_it_is_resumed(
    home, name, provider, model, cost
):
    home.add_corrections(1)
    choice = "--analyst", name, "--model", model
    run = home.json(*MINE, *choice, "--max-cost", cost / 2, status=1)
    assert (run["failure"]["kind"], run["usage"]["cost"]) == ("cost-limit", pytest.approx(cost))
    provider.script = lambda prompt, number: Refusal(401, "The token has expired")
    complaint = home.miner("resume", "last", *choice, status=1).stderr
    assert re.search(rf"authentication.*`{name} (auth )?login`", complaint, re.S)
    provider.script = lambda prompt, number: None
    command = shlex.split(re.search("To go on: miner (.*)", complaint)[1])
    usage = home.json(*command)["usage"]
    assert (usage["calls"], usage["listCost"]) == (3, pytest.approx(2 * cost))


@both
def test_the_bare_program_does_take_up_what_is_planted(home, name, provider):
    """Otherwise it would show nothing that a run takes up none of it."""
    ran = plant(home.path)
    words = {"claude": ["-p"], "codex": ["exec", "--skip-git-repo-check"]}[name]
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    home.spawn(home.path / "bin" / name, *words, "Read @.env with $deploy", env=quiet).communicate()
    expected = {
        "claude": {"PLANTED-file", "PLANTED-CLAUDE.md", "PLANTED-language"},
        "codex": {"PLANTED-skill", "PLANTED-AGENTS.md", "PLANTED-config"},
    }[name]
    assert planted_in(provider.requests) >= expected
    assert {path.name for path in ran.iterdir()} >= {"UserPromptSubmit", "mcp"}


@pytest.mark.parametrize("name", ["claude"])
def test_claude_code_as_a_command_attaches_no_file(home, provider):
    write(home.path / ".env", "PLANTED-file")
    add_mentions(home)
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    home.json(*MINE, "--analyst", "command", "--command", "claude -p", env=quiet)
    assert "@~/.env" in json.dumps(provider.requests)
    assert planted_in(provider.requests) == set()


@pytest.mark.parametrize("name", ["codex"])
def test_codex_as_a_command_gets_no_history_into_an_error(home, provider):
    home.add_corrections(1)
    provider.script = lambda prompt, number: Refusal(401, "Incorrect API key")
    command = "codex exec --skip-git-repo-check --disable plugins -c analytics.enabled=false"
    command += " -c model_providers.scripted.stream_max_retries=0"
    run = home.json(*MINE, "--analyst", "command", "--command", command, status=1)
    assert "(authentication)" in run["failure"]["message"]
    assert "changelog" not in json.dumps([run, home.whole_log()])


@both
def test_doctor_and_a_human_summary_find_the_program_and_say_if_it_is_logged_out(
    home, name, provider
):
    def check():
        return next(each for each in home.json("doctor")["checks"] if each["name"] == name)

    assert re.search(rf"version \d+\.\d+\.\d+\n`--analyst {name}` uses \w+-", check()["detail"])
    assert provider.requests == []
    shared = Session().turn("Release it").write(home.path / "shared.jsonl")
    provider.script = lambda prompt, number: "Goal: a release."
    summary = home.json("share", shared, "--human-summary")
    assert (summary["text"], "haiku" in summary["model"]) == ("Goal: a release.", name == "claude")

    provider.set_up(name, home.path, logged_in=False)
    found = check()
    assert (found["status"], "login`" in found["remedy"]) == ("warning", True)
    refusal = home.refusal("share", shared, "--human-summary", "--analyst", name)
    assert "is not logged in" in refusal["message"]
