"""What the real OpenCode, Gemini CLI and Copilot CLI wrote gives what their script did."""

import json
import re
import shutil

import pytest

from recorded import scripted
from support.home import findings
from support.proposals import CHORE, RULE, repository, run_proposing, tree
from support.recordings import FOLDER, HARNESS_OF, RECORDED, restore

pytestmark = pytest.mark.parametrize("name", HARNESS_OF)
TYPED = [prompt for prompt in scripted.MOVES if prompt != scripted.HELP]


def snippets(run):
    return "".join(path.read_text() for path in sorted(run.glob("plan/T*/snippet.md")))


def test_the_statistics_are_those_of_the_script(home, name):
    restore(name, home.path)
    asked = json.loads((RECORDED / name / "script.json").read_text())["requests"]
    moves = [move for prompt, count in asked.items() for move in scripted.MOVES[prompt][:count]]
    answers = len(moves) - 2  # One was aborted, and one refused.
    stats = home.json("stats", "--range", "all")
    assert stats["tokens"] == {
        "input": answers * scripted.NEW,
        "output": answers * scripted.WRITTEN,
        "cacheRead": answers * scripted.CACHED,
        "cacheWrite": 0,
    }
    assert stats["llmCalls"] - answers in (1, 2)  # Only some record the aborted one.
    own_tools = name == "gemini-cli"  # Its helper ends by a tool.
    assert stats["toolCalls"] == sum(isinstance(move, tuple) for move in moves) + own_tools
    assert (stats["toolErrors"], stats["providerErrors"]) == (3, 1)  # Exit 3, no file, rejected.
    assert stats["estimatedCost"] > 0
    outcomes = home.json("stats", "cycles", "--range", "all")["cycles"]["outcomes"]
    assert (outcomes["aborted"], outcomes["failed"]) == (2, 1)
    assert stats["responseCycles"] == len(TYPED) + (name != "copilot-cli")


def test_a_run_has_each_prompt_once_with_the_abort_the_rejection_and_the_failures(home, name):
    restore(name, home.path)
    assert [each["path"] for each in home.json("projects")["projects"]] == [FOLDER]
    run = home.mine("--harness", HARNESS_OF[name])
    ledgers = (json.loads(path.read_text()) for path in run.glob("plan/T*/ledger.json"))
    labels = [row for ledger in ledgers for each in ledger["sessions"] for row in each["labels"]]
    human = [row["kind"] for row in labels if row["speaker"] == "human"]
    assert (human.count("message"), human.count("interruption")) == (len(TYPED), 2)
    text = snippets(run)
    assert [len(re.findall(rf"\] human.*\n+ +{prompt}\n", text)) for prompt in TYPED] == [1] * len(
        TYPED
    )
    failed = [row for row in labels if row.get("outcome") == "error"]
    assert [(row["kind"], row.get("exitCode")) for row in failed] == [
        ("call", 3),
        ("call", None),
        ("provider-error", None),
    ]
    assert home.json("verify", "last")["problems"] == []

    quotes = (item for finding in findings(run) for item in finding["evidence"])
    quote = next(item for item in quotes if "forgot the changelog" in item["quote"])
    shown = home.miner("session", f"{quote['source']}:{quote['line']}").stdout
    assert re.search(r"> *\d+ +(you|human)[^>]*?forgot the changelog", shown, re.I)


def test_a_hit_leads_to_its_session_and_to_the_command_that_resumes_it(home, name):
    restore(name, home.path, folder := repository(home.path / "shop"))
    (hit,) = home.json("search", "changelog", "--speaker", "human", cwd=folder)["hits"]
    command = home.json("session", hit["sessionId"])["resume"]["command"]
    assert re.fullmatch(
        rf"cd {folder} && {name.split('-')[0]} --\w+[ =]{hit['sessionId']}", command
    )


def test_what_the_harness_deletes_is_mined_searched_and_counted_as_before(home, name):
    restore(name, home.path)
    before, stats = home.mine(), home.json("stats", "--range", "all")
    hits = home.json("search", "--all-projects", "price")["hits"]
    kept = home.json("archive", "on", "--yes")
    assert (kept["sessions"], kept["onlyArchived"]) == (
        home.json("show", "last")["coverage"]["sessions"],
        0,
    )
    for folder in ".local/share/opencode", ".gemini", ".copilot":
        shutil.rmtree(home.path / folder, ignore_errors=True)
    assert home.json("archive", "sync")["onlyArchived"] == kept["sessions"]
    after = home.mine()
    assert (snippets(after), findings(after)) == (snippets(before), findings(before))
    assert home.json("stats", "--range", "all")["tokens"] == stats["tokens"]
    assert home.json("search", "--all-projects", "price")["hits"] == hits
    assert "zstdcat" in home.json("session", hits[0]["sessionId"])["resume"]["note"]
    home.miner("archive", "forget", "--all", "--yes")
    assert home.json("preview", "--all-projects", status=None).get("sessions", 0) == 0


def test_a_rule_and_a_skill_go_where_the_harness_loads_them(home, name):
    restore(name, home.path, folder := repository(home.path / "shop"))
    run = run_proposing(home, [], RULE, CHORE)
    home.miner("apply", run, 1, 2, "--yes")
    file = "GEMINI.md" if name == "gemini-cli" else "AGENTS.md"
    written = {path for path, content in tree(folder).items() if content}
    assert written == {file, ".agents/skills/refresh-catalogs/SKILL.md"}
    assert [rule["text"] for rule in home.json("rules", cwd=folder)["rules"]] == [RULE]
