"""One history of three harnesses, through the CLI and the agent tools."""

import pytest

from support.harnesses import ClaudeCode, Codex
from support.history import Session
from support.home import findings, record

CORRECTION = "you forgot to update the changelog again"


@pytest.fixture(scope="module")
def mixed(shared_home):
    folders = {
        Session: ".pi/agent/sessions",
        ClaudeCode: ".claude/projects/shop",
        Codex: ".codex/archived_sessions",
    }
    for harness, folder in folders.items():
        session = harness().human("Release it").bash("git tag v1").assistant("Tagged.")
        session.turn(CORRECTION).write(shared_home.path / folder / "s.jsonl")
    return shared_home


def test_a_correction_is_one_finding_across_the_harnesses(mixed):
    folder = mixed.mine()
    (finding,) = (each for each in findings(folder) if each["kind"] == "correction")
    assert finding["sessions"] == 3
    for quote in (each for each in finding["evidence"] if not each["context"]):
        with open(quote["source"]) as source:
            assert CORRECTION in source.readlines()[quote["line"] - 1]
    assert mixed.json("verify", folder)["ok"]


def test_coverage_is_broken_down_and_filtered_by_harness(mixed):
    shown = mixed.miner("preview", "--all-projects").stdout
    assert all(f"\n{name:<13}1 session (" in shown for name in ("Pi", "Claude Code", "Codex"))
    chosen = mixed.json("preview", "--all-projects", "--harness", "codex", "--harness", "pi")
    assert [each["harness"] for each in chosen["harnesses"]] == ["pi", "codex"]
    assert "in Codex" in mixed.refusal("mine", "--yes", "--harness", "codex")["message"]
    assert "claude-code" in mixed.refusal("preview", "--harness", "claude", status=2)["hint"]


def test_the_harnesses_variables_move_their_folders_and_name_the_callers_session(mixed):
    session = Codex().turn("Hello")
    session.write(mixed.path / "moved/projects/in-the-wrong-folder")
    moved = {"CLAUDE_CONFIG_DIR": "~/moved", "CODEX_HOME": "nowhere"}
    with mixed.client() as client:
        (project,) = client.project_list().projects
    assert project.sessions_by_harness == {"pi": 1, "claude-code": 1, "codex": 1}
    coverage = mixed.json("preview", "--all-projects", env=moved)
    assert [each["harness"] for each in coverage["harnesses"]] == ["pi", "codex"]
    inside = mixed.json("preview", "--all-projects", env=moved | {"CODEX_THREAD_ID": session.id})
    assert (inside["sessions"], inside["excluded"]) == (1, 1)


def test_an_agent_is_offered_every_harness_and_sees_each_before_it_confirms(mixed):
    with mixed.client("claude-code") as agent:
        offer = agent.agent_call(tool="miner_start", arguments={}).text
        coverage = agent.agent_call(tool="miner_select", arguments={"allProjects": True}).text
    assert "3 sessions (Pi 1, Claude Code 1, Codex 1)" in offer
    assert all(f"\n{name:<13}1 session (" in coverage for name in ("Pi", "Claude Code", "Codex"))


def test_an_agent_can_select_some_harnesses(mixed):
    with mixed.client("codex") as agent:
        agent.agent_call(tool="miner_start", arguments={})
        wanted = {"allProjects": True, "harnesses": ["claude-code"]}
        coverage = agent.agent_call(tool="miner_select", arguments=wanted).text
    assert "\nSessions     1 (" in coverage
    assert "\nClaude Code  1 session (" in coverage


def test_doctor_misses_no_default_folder_and_says_that_claude_code_forgets(mixed):
    found = mixed.json("doctor")["checks"]
    checks = [check for check in found if check["name"] == "sources"]
    assert [check["status"] for check in checks] == ["ok"] * 3
    assert ["30 days" in check["detail"] for check in found if check["name"] == "archive"] == [True]


@pytest.mark.parametrize(
    ("harness", "tokens", "cycles"),
    [
        ("claude-code", [162, 44_626, 3_591_951, 214_602], 12),
        ("codex", [179_555, 7_991, 1_059_328, 0], 9),
    ],
)
def test_real_sessions_verify_and_give_the_known_totals(home, corpus, harness, tokens, cycles):
    """ccusage's totals, less two turns of a Codex fork's copy that it counts twice."""
    source = {"PI_CODING_AGENT_SESSION_DIR": str(corpus / harness)}
    stats = home.json("stats", "--range", "all", env=source)
    kinds = ("input", "output", "cacheRead", "cacheWrite")
    assert [stats["tokens"][kind] for kind in kinds] == tokens
    assert (stats["responseCycles"], stats["cost"]) == (cycles, None)
    folder = home.mine("--detail", "full", env=source)
    assert home.json("verify", folder)["problems"] == []
    assert record(folder)["coverage"]["damaged"]["files"] == 0
