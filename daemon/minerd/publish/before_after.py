"""The rows of a comparison that the page shows."""

from collections.abc import Callable, Collection
from itertools import islice
from typing import Any

from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text
from minerd_protocol.followup import Comparison

_ROWS = 12
# Untested rows only fill a table up to this. They must not push out a tested row, or the findings.
_FEWEST_ROWS = 4


def comparison_values(
    comparison: Comparison, add_intervals: Callable[[Collection[str]], None]
) -> dict[str, Any]:
    """An instruction file that last changed outside the run is no split that anybody asked for."""
    idle = {
        index
        for index, split in enumerate(comparison.splits)
        if split.basis == "instructions" and not (split.before.cycles and split.after.cycles)
    }
    document = as_dict(comparison)
    rows = [row for row in document["findings"] if row["split"] not in idle]
    kept = [row for row in rows if row["applied"] or not row["untested"]]
    fillers = (
        row
        for row in rows
        if row["untested"]
        and not (row["applied"] or row["background"])
        and row["occurrencesBefore"] + row["occurrencesAfter"] > 1
    )
    kept += islice(fillers, max(0, _FEWEST_ROWS - len(kept)))
    listing = comparison_text.listing({**document, "findings": kept}, _ROWS)
    shown = {row["id"]: row for _, listed in listing for row in listed}
    add_intervals(shown)
    for row in comparison.findings:
        if row.id in shown and row.interval:
            shown[row.id]["interval"] = as_dict(row.interval)
    unlisted = len(comparison.findings) - len(shown)
    return {
        "comparison": document,
        "listing": listing,
        "notes": comparison_text.left_out(document, unlisted) + comparison.notes,
        "compared": {row["id"]: (row, comparison.splits[row["split"]]) for row in rows},
    }
