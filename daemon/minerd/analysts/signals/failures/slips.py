"""The signal for mistakes that the harness catches and the agent mends by itself."""

from collections.abc import Sequence

from minerd.analysts.signals.failures.hits import Hit, drafts_of
from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Draft, Finding, Synthesis
from minerd.findings.kinds import SELF_CORRECTED

KIND = SELF_CORRECTED


def detect(session: SessionPart) -> list[Draft]:
    return drafts_of(
        Hit(failure.cause.slip, call.passage, failure.quote)
        for call, failure in session.calls
        if failure and failure.cause.slip
    )


def group(findings: Sequence[Finding]) -> Synthesis:
    groups = grouped(findings, lambda finding: finding.key).values()
    return Synthesis(merges=[merged_as(alike[0], alike) for alike in groups])
