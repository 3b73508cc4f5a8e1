"""Which rows of a comparison the page shows."""

import pytest

from minerd.publish.before_after import comparison_values
from minerd_protocol.followup import Comparison

SIDE = {"sessions": 9, "cycles": 90}
SPLIT = {"at": "2026-04-01T00:00:00Z", "basis": "date", "straddling": 0, "shifts": []}
ROW = {"title": "", "kind": "correction", "split": 0, "before": 1, "after": 1, "lowerBound": False}
ROWS = {
    "u": {"untested": "rare"},
    "a": {"untested": "rare", "applied": True},
    "t": {},
    "b": {"background": True, "verdict": "no-clear-change"},
}


@pytest.mark.parametrize(
    ("ranked", "shown"),
    [
        ("u" * 20 + "ttbb", "ttbb"),
        ("u" * 20 + "t", "tuuu"),
        ("uuuuuu", "uuuu"),
        ("ttttua", "atttt"),
        ("t" * 11 + "b", "t" * 10 + "b"),
    ],
)
def test_untested_rows_only_fill_a_short_table_unless_they_were_applied(ranked, shown):
    counts = {"occurrencesBefore": 2, "occurrencesAfter": 2}
    comparison = Comparison(
        run_id="run",
        findings=[ROW | counts | ROWS[k] | {"id": f"{k}{n}"} for n, k in enumerate(ranked)],
        splits=[SPLIT | {"before": SIDE, "after": SIDE}],
        tested=ranked.count("t") + ranked.count("b"),
        dismissed=0,
        unsplit=0,
        notes=[],
    )

    [(_, rows)] = comparison_values(comparison, lambda _: None)["listing"]

    assert "".join(row["id"][0] for row in rows) == shown
