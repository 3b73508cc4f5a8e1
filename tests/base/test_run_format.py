"""A later format opens the runs of an earlier one, through its migrations."""

import json

from support.home import record
from support.released import contents, released_run

FORMAT_3 = """
    import os
    from minerd.base.run_format import MIGRATIONS

    def to_2(kind, document):
        with open(os.path.expanduser("~/migrated"), "a") as seen:
            print(kind, file=seen)
        if kind == "run":
            document["name"] += " 2"

    def to_3(kind, document):
        if kind == "run":
            document["name"] += " 3"

    MIGRATIONS.update({3: to_3, 2: to_2})
"""


def test_migrations_run_in_order_and_once_and_reading_changes_no_file(home):
    completed, interrupted = released_run(home, "completed"), released_run(home, "interrupted")
    before = contents(completed)
    home.customize(FORMAT_3)
    assert home.json("show", completed)["name"] == "completed 2 3"
    assert home.json("verify", completed)["problems"] == []
    assert contents(completed) == before

    assert home.json("resume", interrupted, "--analyst", "signals", "--yes")["state"] == "completed"
    assert home.json("verify", interrupted)["problems"] == []
    assert home.json("show", interrupted)["name"] == "interrupted 2 3"
    assert record(interrupted)["formatVersion"] == 3
    old, new = (interrupted / f"analyze/T000{number}/accepted.json" for number in (1, 2))
    assert [json.loads(path.read_text()).get("formatVersion") for path in (old, new)] == [None, 3]
    assert set((home.path / "migrated").read_text().split()) == {
        *("run", "selection", "cut-index", "cut-ledger", "task-ledger", "accepted"),
        *("round", "findings", "published-finding", "followup"),
    }

    home.customize("")
    written = contents(interrupted)
    assert home.refusal("show", interrupted)["kind"] == "newer-format"
    assert contents(interrupted) == written
