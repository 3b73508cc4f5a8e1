"""What a reader must know before relying on a comparison."""

from collections.abc import Iterator

from minerd.followup.significance import FEWEST_SESSIONS
from minerd.followup.tracks import COUNTED_LAPSES
from minerd_protocol._dicts import as_dict
from minerd_protocol._remedies import command, remedy
from minerd_protocol._wording import comparison_text
from minerd_protocol.findings import EarlierRun
from minerd_protocol.followup import Comparison

ENDS_BEFORE_SPLIT = remedy("The run ends before a split. {} brings it up to now.", command("again"))


def notes(comparison: Comparison, earlier: EarlierRun | None) -> Iterator[str]:
    rows, splits = comparison.findings, comparison.splits
    if any(not split.after.cycles for split in splits):
        if earlier and earlier.nothing_new:
            yield f"There are no new sessions since run {earlier.run_id}, and none after a split."
            yield from comparison_text.where_else(as_dict(earlier))
        else:
            yield ENDS_BEFORE_SPLIT
    if any(not split.before.cycles for split in splits):
        yield "The run begins after a split. Name a later one, or mine from an earlier date."
    if gone := comparison.gone:
        taken = "What that run counted there is included, for the findings that it had."
        if earlier and earlier.other_analysis:
            taken = "That run had other rules or another analyst, so most counts lack them."
        missing = "The counts lack them, since that run left no record of their turns."
        yield f"{comparison_text.gone(as_dict(gone))} {taken if gone.first_date else missing}"
    if any(row.number is None for row in rows):
        yield (
            "A finding with no number is an earlier run's, which this one does not report. If it "
            "came back in other words, that is not counted."
        )
    if len(comparison.project_names) > 1:
        yield "Each finding is counted in its own projects, if they had work before and after."
    if any(row.lower_bound for row in rows):
        yield "A model may cite only some occurrences, so rates marked ≥ are lower bounds."
    if any(row.untested in ("few-sessions", "rare") for row in rows):
        fewest = FEWEST_SESSIONS
        yield f"A test needs {fewest} sessions on each side, and {fewest} that show the finding."
    if comparison.tested > 1:
        yield f"Verdicts and intervals allow for the {comparison.tested:,} findings tested."
    if comparison.tested:
        yield "A verdict says whether a rate changed, not why."
    yield from unanswered(earlier)


def unanswered(earlier: EarlierRun | None) -> Iterator[str]:
    """The user waits to hear about what they applied, so its absence needs a word."""
    for each in earlier.lapsed if earlier else ():
        if each.mark and each.mark.status == "applied" and each.reason not in COUNTED_LAPSES:
            why = comparison_text.why_lapsed(as_dict(each)) or "this run does not report it"
            yield f"There are no rates for an applied finding, since {why}: {each.title}"
