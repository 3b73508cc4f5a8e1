"""Each command that is printed as a next step is run as it stands."""

import re
import shlex
from pathlib import Path

from support.answers import answer_to
from support.model import Model


def printed(done, command):
    (found,) = re.findall(rf"miner ({command} [^`\n]*)", done.stdout + done.stderr)
    return shlex.split(found)


def test_a_coordinator_gets_through_a_run_on_the_printed_commands_alone(home):
    home.add_corrections(1)
    owner = {"PI_SESSION_ID": "an agent's id"}  # The shells that follow do not have it.
    done = home.miner("prepare", "Why?", "--all-projects", "--yes", env=owner)
    task = home.miner(*printed(done, "task next"))

    report = printed(task, "task report")
    failed = home.miner("task", "fail", *report[2:], "--reason", "Too long")
    done = home.miner(*printed(failed, "resume"))
    stale = home.miner(*report, status=1)
    assert printed(stale, "task next") == printed(done, "task next")

    while "miner finish" not in (task := home.miner(*printed(done, "task next"))).stdout:
        prompt = home.miner(*printed(task, "task read")).stdout
        Path(re.search(r"Write +(.*)", task.stdout)[1]).write_text(answer_to(prompt))
        done = home.miner(*printed(task, "task report"))
    home.miner(*printed(task, "finish"))
    run = home.json("show", "last")
    assert (run["state"], run["lease"]["agent"]["id"]) == ("completed", "an agent's id")


def test_the_rules_lead_to_a_model_and_a_spent_limit_to_a_higher_one(home):
    home.add_corrections(1)
    with Model() as model:
        model.serve_to(home)
        done = home.miner("mine", "Why's that?", "--all-projects", "--yes")
        done = home.miner(*printed(done, "reuse"), "--max-cost", 0.001, status=1)
        home.miner(*printed(done, "resume"))
    run = home.json("show", "last")
    assert (run["state"], run["goal"], run["analyst"]) == ("completed", "Why's that?", "pi")
