"""What tools and providers reveal: failures, retry loops, edit churn and provider errors."""

from collections.abc import Sequence

from minerd.analysts.signals.machine.calls import calls_in
from minerd.analysts.signals.machine.diagnosis import diagnose
from minerd.analysts.signals.machine.edit_churn import edit_churn
from minerd.analysts.signals.machine.merging import merge
from minerd.analysts.signals.machine.providers import provider_errors
from minerd.analysts.signals.machine.retry_loops import retry_loops
from minerd.analysts.signals.machine.sightings import drafts_of
from minerd.analysts.signals.machine.tool_failures import tool_failures
from minerd.cut.passage import Passage
from minerd.findings.finding import Draft

__all__ = ["KINDS", "detect", "merge"]

KINDS = frozenset({"tool-failure", "retry-loop", "edit-churn", "provider-error"})


def detect(passages: Sequence[Passage]) -> list[Draft]:
    """Find what went wrong in the passages that one task holds of one session."""
    sightings = list(provider_errors(passages))
    for calls in calls_in(passages):
        steps = [(call, diagnose(call)) for call in calls]
        sightings += [*tool_failures(steps), *retry_loops(steps), *edit_churn(steps)]
    return drafts_of(sightings)
