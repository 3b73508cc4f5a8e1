"""Whole runs in the real Claude Code and Codex, as `miner setup` leaves them."""

import json
import re
import subprocess
from contextlib import contextmanager

import pexpect
import pytest

from support.agent_programs import Provider, write
from support.home import findings
from support.model import Use
from support.pi_window import assistant
from support.proposals import RULE, repository, run_proposing, tree
from support.screen import Screen

FULL_ACCESS = "-s", "danger-full-access", "-c", 'approval_policy="never"'
HEADLESS = {
    "claude": ["claude", "--allowedTools", "mcp__minerd", "-p"],
    "codex": ["codex", "exec", "--skip-git-repo-check", *FULL_ACCESS, "-"],
}


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


def last_result(request):
    """The text of the latest tool result, or None before the first."""
    items = request.get("input") or [
        block
        for message in request["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
    ]
    results = [
        item.get("output") or item["content"]
        for item in items
        if item.get("type") in ("tool_result", "custom_tool_call_output")
    ]
    if not results or isinstance(results[-1], str):
        return results[-1] if results else None
    text = results[-1][-1]["text"]
    # A script of Codex's prints the whole result.
    return json.loads(text)["content"][0]["text"] if text.startswith('{"content"') else text


def follow(provider, script):
    """Has the model do as `script` says to each result. Returns the list that gets the results."""
    results = []

    def move(prompt, number):
        request = provider.requests[number - 1]
        if prompt.startswith("This prompt was written by minerd"):
            return None
        if "start miner" not in json.dumps(request) or not (
            request.get("tools") or "input" in request
        ):
            return "A title"
        results.append(result := last_result(request))
        use = script(result or "start miner", number)
        return Use(f"mcp__minerd__{use.name}", **use.arguments) if isinstance(use, Use) else use

    provider.script = move
    return results


def set_up(home, provider, host):
    home.env |= provider.set_up(host, home.path) | {"PATH": f"{home.path}/bin:{home.env['PATH']}"}
    home.miner("setup", host)


def headless(home, host):
    done = subprocess.run(
        HEADLESS[host],
        input="start miner",
        cwd=home.path,
        env=home.env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("host", HEADLESS)
def test_without_dialogs_nothing_is_approved_until_the_user_follows_the_advice(
    home, provider, host
):
    home.add_corrections(2)
    set_up(home, provider, host)
    results = follow(provider, assistant(analyst="coordinator", confirmed=True))
    headless(home, host)
    assert "`miner mine`" in results[-1]
    assert home.json("runs")["runs"] == []

    home.configure(re.search("`(model_confirms = .*?)`", results[-1])[1])
    headless(home, host)
    run = home.json("show", "last")
    assert run["state"] == "completed", results[-1]
    assert findings(run["path"])[0]["sessions"] == 2
    # The first attempt is history by now, and the session that asks is not.
    assert (run["coverage"]["sessions"], run["coverage"]["excluded"]) == (3, 1)
    assert not (home.path / ".local/state/minerd").exists()


def test_codex_finds_its_moved_home_and_the_skill_and_asks_before_research(home, provider):
    set_up(home, provider, "codex")
    moved = (home.path / ".codex").rename(home.path / "elsewhere")
    home.env["CODEX_HOME"] = str(moved)
    moves = iter([Use("miner_start"), Use("context_get", query="Why?")])
    results = follow(provider, lambda *_: next(moves, "Done."))
    command = ["codex", "exec", "--skip-git-repo-check", "start miner"]
    subprocess.run(command, cwd=home.path, env=home.env, stdin=subprocess.DEVNULL, check=True)
    assert "miner-find-what-i-keep-correcting" in json.dumps(provider.requests[0])
    assert "History: 1 session (Codex" in results[1]
    assert "approval" in results[2]


@contextmanager
def claude_code(home):
    settings = json.loads((home.path / ".claude.json").read_text())
    trusted = {str(home.path): {"hasTrustDialogAccepted": True}}
    write(
        home.path / ".claude.json", settings | {"hasCompletedOnboarding": True, "projects": trusted}
    )
    with pexpect.spawn(
        str(home.path / "bin/claude"),
        ["--permission-mode", "manual", "--allowedTools=mcp__minerd", "/miner start miner"],
        env=home.env | {"TERM": "xterm-256color"},
        cwd=str(home.path),
        dimensions=(60, 80),
    ) as terminal:
        yield Screen(terminal)


def test_claude_code_shows_the_sessions_the_destination_and_the_cost_before_a_yes(home, provider):
    home.add_corrections(2)
    set_up(home, provider, "claude")
    results = follow(provider, assistant(analyst="claude"))
    with claude_code(home) as screen:
        lines = screen.shows("Decline")
        first = lines.index("2 sessions of all projects. Go ahead with this plan?")
        assert re.match(r"Sent to claude: about \$[\d.]+, stopping at \$", lines[first + 1])
        assert "Say no to change something, or to stop." in lines
        assert "`miner_start` of the MCP server" in json.dumps(provider.requests)
        screen.press(" ", "agree*:  Yes")
        screen.press("\x1b[B", "❯ Accept")
        screen.press("\r", "Noted.")
    assert "(completed) read 2 sessions" in results[-1]


def test_claude_code_shows_a_changes_whole_diff(home, provider):
    project = repository(home.path / "shop")
    asking = Use("miner_apply_finding", run=run_proposing(home, [project], RULE), finding="1")
    set_up(home, provider, "claude")
    follow(provider, lambda result, _: asking if result == "start miner" else "Noted.")
    with claude_code(home) as screen:
        assert f"+- {RULE}" in " ".join(screen.shows("Decline"))
        screen.press("\x1b", "Noted.")
    assert tree(project) == {}
