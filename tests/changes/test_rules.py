"""`miner rules`, and what `miner status` tells of it."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from support.history import Session
from support.home import findings
from support.repository import git
from support.waiting import wait_for

CHANGELOG = "Update CHANGELOG.md before tagging a release."
AGAIN = "you forgot to update the changelog again"


@pytest.fixture
def shop(home):
    (folder := home.path / "shop").mkdir()
    git(folder, "init")
    return folder


def write(path, text, moment="2026-03-01T00:00:00Z"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (seconds := datetime.fromisoformat(moment).timestamp(), seconds))


def commit(shop, text, day):
    (shop / "AGENTS.md").write_text(text)
    git(shop, "add", "AGENTS.md")
    git(shop, "commit", "-m", "Rules", GIT_COMMITTER_DATE=f"{day}T08:00:00Z")


def session(folder, day, said=AGAIN):
    return Session(str(folder), f"{day}T12:00:00Z").turn("Ship it").turn(said)


def counts(home, folder):
    return [each["occurrencesSince"] for each in home.json("rules", cwd=folder)["rules"]]


def test_rules_are_dated_by_git_and_counted_from_then(home, shop):
    commit(shop, "# Shop\n\n- Keep prices\n  in cents.\n", "2026-02-01")
    commit(shop, f"# Shop\n\n- Keep prices\n  in cents.\n- {CHANGELOG}\n", "2026-03-05")
    home.add(session(shop, "2026-03-02"))
    home.add(session(shop, "2026-03-09"))
    latest = home.add(session(shop, "2026-03-16", "Good. You forgot the changelog, though."))
    home.add(session(home.path / "other", "2026-03-17"))

    cents, changelog = home.json("rules", "--project", shop)["rules"]

    assert (cents["text"], cents["line"], cents["endLine"]) == ("Keep prices in cents.", 3, 4)
    assert (cents["since"], cents["sessionsSince"], cents["quotes"]) == ("2026-02-01", 3, [])
    assert (changelog["path"], changelog["line"]) == (str(shop / "AGENTS.md"), 5)
    assert (changelog["since"], changelog["sinceBasis"]) == ("2026-03-05", "commit")
    assert changelog["occurrencesSince"] == 2
    assert 5 < changelog["tokens"] < 30
    quote = changelog["quotes"][0]
    assert (quote["source"], quote["unseen"]) == (str(latest), None)
    assert quote["quote"] in latest.read_text().splitlines()[quote["line"] - 1]
    shown = home.miner("rules", cwd=shop).stdout
    assert "Said 2 times since, in 2 of 2 sessions" in shown
    assert AGAIN in shown
    assert "Silence proves nothing" in shown
    tool = home.client("agent").agent_call(tool="miner_rules", arguments={"project": "shop"})
    assert AGAIN in tool.text
    assert "cents" not in tool.text


def test_only_typed_words_count_and_copies_once(home, shop):
    write(shop / "AGENTS.md", CHANGELOG)
    original = session(shop, "2026-03-09")
    home.add(original.fork(parentSession=str(home.add(original))).turn("Thanks"))
    home.add(Session(str(shop)).turn("Ship it", AGAIN).bash("cat notes", AGAIN).assistant("Done."))
    home.add(session(shop, "2026-03-10", f"What does this log mean?\n```\n{AGAIN}\n```"))

    assert counts(home, shop) == [1]


def test_quotes_are_redacted_and_nothing_said_is_kept(home, shop):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    write(shop / "AGENTS.md", f"- {CHANGELOG}\n- Log in with {token}\n")
    home.add(session(shop, "2026-03-09", f"{AGAIN}, zanzibar {token}"))

    found = home.json("rules", cwd=shop)

    assert "zanzibar [redacted" in found["rules"][0]["quotes"][0]["quote"]
    assert token not in json.dumps(found)
    stored = b"".join(path.read_bytes() for path in home.minerd.rglob("*") if path.is_file())
    assert b"zanzibar" not in stored
    assert b"tagging" not in stored


def test_a_silent_session_is_read_again_once_it_or_the_rules_change(home, shop):
    write(shop / "AGENTS.md", f"- {CHANGELOG}\n")
    home.add(growing := session(shop, "2026-03-09", "no, use pnpm"))
    assert counts(home, shop) == [0]
    write(shop / "AGENTS.md", f"- {CHANGELOG}\n- Always use pnpm.\n")
    assert counts(home, shop) == [0, 1]
    home.add(growing.turn(AGAIN))
    assert counts(home, shop) == [1, 1]
    # An edit moves the file's time, but not that of the rules that were in it.
    write(shop / "AGENTS.md", f"- Be brief.\n- {CHANGELOG}\n", "2026-04-01T00:00:00Z")
    assert counts(home, shop) == [0, 1]


def test_it_tells_when_the_agent_cannot_have_had_the_rule(home, shop):
    write(shop / "AGENTS.md", "Always use pnpm.", "2026-03-09T13:00:00Z")
    write(shop / "CLAUDE.md", CHANGELOG)
    home.add(session(shop, "2026-03-09").at("2026-03-09T14:00:00Z").turn("no, use pnpm"))

    found = {rule["text"]: rule for rule in home.json("rules", cwd=shop)["rules"]}

    assert found[CHANGELOG]["harnesses"] == ["claude-code", "copilot-cli"]
    assert found[CHANGELOG]["quotes"][0]["unseen"] == "not-loaded"
    assert found["Always use pnpm."]["quotes"][0]["unseen"] == "older-session"


def test_a_subfolders_rule_holds_only_there_and_the_users_own_everywhere(home, shop):
    write(home.path / ".pi/agent/AGENTS.md", "Always use pnpm.")
    write(home.path / ".codex/AGENTS.md", "Be brief.")
    write(shop / "web/AGENTS.md", CHANGELOG)
    home.add(session(shop, "2026-03-09").turn("no, use pnpm"))
    home.add(session(shop / "web", "2026-03-10").turn("no, use pnpm"))

    assert counts(home, shop) == counts(home, shop / "web") == [2, 1]


def test_a_skill_is_listed_once_and_counted_when_its_steps_are_spelt_out(home, shop):
    head = "---\nname: release\ndescription: Use when asked to release.\n---\n"
    write(shop / ".agents/skills/release/SKILL.md", f"{head}1. Bump the version.\n2. Push the tag.")
    (shop / ".claude/skills").mkdir(parents=True)
    (shop / ".claude/skills/release").symlink_to(shop / ".agents/skills/release")
    home.add(session(shop, "2026-03-09", "release it").turn("bump the version and push the tag"))

    (skill,) = home.json("rules", cwd=shop)["skills"]

    assert (skill["name"], skill["text"]) == ("release", "Use when asked to release.")
    assert (len(skill["harnesses"]), skill["occurrencesSince"]) == (6, 1)
    assert "release: Use when asked" in home.miner("rules", cwd=shop).stdout


def test_odd_files_and_folders_get_a_plain_answer(home, shop):
    assert "No rule or skill is in force" in home.miner("rules", cwd=shop).stdout
    assert "is no folder" in home.refusal("rules", "--project", "nowhere", status=2)["message"]
    write(shop / ".env", "Private words here")
    (shop / "CLAUDE.md").write_bytes(b"\xef\xbb\xbf@.env\r\n\r\n- Be \x1b[31mbrief \xff.\r\n")
    write(shop / os.fsdecode(b".claude/rules/\xff.md"), "Use tabs.")
    write(shop / "AGENTS.md", "- Padding padding padding.\n" * 1300)

    found = home.json("rules", cwd=shop)

    assert "its name is not UTF-8" in found["warnings"][0]
    assert "Private" not in json.dumps(found)
    assert [rule["line"] for rule in found["rules"] if "brief" in rule["text"]] == [3]
    assert "\x1b" not in home.miner("rules", cwd=shop).stdout
    padding = [rule["harnesses"] for rule in found["rules"] if "Padding" in rule["text"]]
    assert padding[0] == ["pi", "codex", "opencode", "copilot-cli"]
    assert padding[-1] == ["pi", "opencode", "copilot-cli"]


def tomorrow():
    return (datetime.now(UTC) + timedelta(days=1)).date().isoformat()


def test_status_tells_of_an_applied_rule_that_came_up_until_it_is_undone(home, shop):
    home.add_corrections(cwd=str(shop))
    home.mine()
    (change,) = home.json("apply", "last", "1", "--yes", cwd=shop)["changes"]
    assert home.json("status")["saidAgain"] == []

    home.add(session(shop, tomorrow()))

    (told,) = wait_for(lambda: home.client().change_reminders().said_again)
    assert (told.change_id, told.occurrences_since) == (change["changeId"], 1)
    assert "Said 1 time since you applied it: Update the changelog" in home.miner("status").stdout
    assert "since you applied it" in home.client("agent").agent_call(tool="miner_status").text
    (rule,) = home.json("rules", cwd=shop)["rules"]
    assert (rule["sinceBasis"], rule["occurrencesSince"]) == ("applied", 1)
    home.miner("undo", change["changeId"])
    assert home.json("status")["saidAgain"] == []


def test_a_rule_in_other_words_is_known_by_its_findings_quotes(home, shop):
    home.configure("rules_check_seconds = 0")
    home.add_corrections(cwd=str(shop))
    home.mine()
    options = {"run": "last", "text": "Record each release for our users."}
    (proposed,) = home.client().change_propose(findings=["1"], **options).changes
    home.client().change_apply(finding="1", change_id=proposed.change_id, **options)
    home.add(session(shop, tomorrow()))

    assert counts(home, shop) == [1]


def test_a_rule_that_was_pasted_and_marked_is_watched_too(home, shop):
    home.add_corrections(cwd=str(shop))
    (shop / "AGENTS.md").write_text(f"* {findings(home.mine())[0]['proposal']}\n")
    home.miner("mark", "last", "1", "applied", "--at", "2026-03-05")

    assert counts(home, shop) == [2]
    home.miner("daemon", "restart")
    assert [each["occurrencesSince"] for each in home.json("status")["saidAgain"]] == [2]
