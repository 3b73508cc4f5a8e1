"""Whole runs of `signals`, for what needs more than one task, the instruction files or a repeat."""

import json
import os

from support.history import Session

RULE = "never edit the vendor folder"


def say(home, project, *prompts, month=3):
    for day, prompt in enumerate(prompts, 1):
        session = Session(str(project), f"2026-{month:02}-{day:02}T12:00:00Z", id=f"s{month}-{day}")
        home.add(session.turn(prompt, "Done."), f"{project.name}/{month}-{day}.jsonl")


def findings(run):
    return json.loads((run / "findings.json").read_text())["findings"]


def test_a_habit_is_found_across_the_jobs_of_a_large_run(home, tmp_path):
    # Each project has a task of its own, and the habit is in the first and the last.
    for number in range(40):
        prompt = "restart the preview server" if number in (0, 39) else "hello"
        say(home, tmp_path / f"p{number:02}", prompt, month=1 + number % 12)
    run = home.mine()
    [found] = findings(run)
    assert (found["title"], found["sessions"]) == (
        "You keep saying “restart the preview server”",
        2,
    )
    assert home.json("verify", run)["ok"]


def test_a_rule_in_force_is_counted_since_it_was_written_and_not_proposed(home, tmp_path):
    shop, blog = tmp_path / "shop", tmp_path / "blog"
    shop.mkdir()
    (shop / "AGENTS.md").write_text(
        "# Rules\n\n- Do not edit the `vendor` folder.\n- Sort imports.\n"
    )
    os.utime(shop / "AGENTS.md", (1772409600, 1772409600))  # That is 2 March 2026.
    say(home, shop, RULE, f"add coupons. And {RULE}!", f"please {RULE}")
    say(home, blog, "always sort imports", month=4)
    run = home.mine()
    ignored, other = findings(run)
    assert (ignored["status"], ignored["occurrences"]) == ("ignored", 3)
    assert (ignored["rule"]["line"], ignored["rule"]["occurrencesSince"]) == (3, 2)
    assert (other["proposal"], other["rule"]) == ("Always sort imports.", None)
    summary = (run / "summary.md").read_text()
    assert "- Always sort imports." in summary
    assert "- Never edit the vendor folder." not in summary
    assert home.json("verify", run)["ok"]


def test_a_mark_stays_when_a_habit_changes_its_kind(home, tmp_path):
    shop = tmp_path / "shop"
    say(home, shop, "export the strings", "ok export the strings")
    run = home.mine()
    home.miner("mark", run, "1", "dismissed")
    say(home, shop, *["export the strings, then upload the catalog"] * 3, month=4)
    [found] = findings(home.path / home.json("again", run, "--yes")["path"])
    assert (found["kind"], found["mark"]["status"]) == ("chore", "dismissed")
