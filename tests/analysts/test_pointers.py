"""The rules point a model to entries. They run in workers, and decide nothing that is paid for."""

import json
import shlex
import sys

import pytest

from minerd.base import disk
from support.coordinator import do_the_rest, prepared

INSTANT = shlex.join([sys.executable, "-m", "support.instant_analyst"])
NOT_IN_THE_DAEMON = """
    import sys
    if "minerd.app.worker" not in sys.orig_argv:
        sys.modules["minerd.analysts.signals.table"] = None
"""
NO_RULES = """
    from minerd.analysts.signals import jobs
    jobs.detect = lambda passages: []
"""


def mine(home):
    """Returns the run and the prompts that were paid for."""
    log = home.path / "prompts"
    log.write_text("")
    arguments = "What recurs?", "--analyst", "command", "--command", INSTANT
    run = home.mine(*arguments, env={"PROMPT_LOG": str(log)})
    return run, list(map(json.loads, log.read_text().splitlines()))


@pytest.mark.cold
def test_the_daemon_never_loads_the_rules(home):
    home.add_corrections(2)
    home.customize(NOT_IN_THE_DAEMON)
    assert "- correction: E" in mine(home)[1][0]
    with home.client("agent") as client:
        run = prepared(client).run_id
        task = client.task_next(run=run)
        page = client.task_read(run=run, task=task.task_id, attempt=task.attempt)
        assert "- correction: E" in page.text
        do_the_rest(client, run)


def test_a_change_to_the_rules_makes_nobody_pay_again(home):
    home.add_corrections(2)
    assert len(mine(home)[1]) == 3
    home.customize(NO_RULES)
    (synthesis,) = mine(home)[1]
    assert "T0002/F1" in synthesis


def test_an_answer_whose_key_covers_the_pointers_is_still_reused(home):
    home.add_corrections(1)
    run, (prompt, _) = mine(home)
    path = run / "analyze/T0001/accepted.json"
    key = disk.digest(f"{INSTANT}\0{prompt}".encode())
    assert key not in path.read_text()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"reuse_key": key}))
    assert len(mine(home)[1]) == 1
