"""The signal for failed calls, each under its cause."""

from collections.abc import Sequence
from itertools import chain

from minerd.analysts.signals.failures import slips
from minerd.analysts.signals.failures.causes import KIND as KIND
from minerd.analysts.signals.failures.hits import Hit, drafts_of
from minerd.analysts.signals.failures.keys import read_key
from minerd.analysts.signals.failures.merging import merge_by_key
from minerd.analysts.signals.failures.project_checks import DIAGNOSTIC_OF_KEY
from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Draft, Finding, Merge, Synthesis


def detect(session: SessionPart) -> list[Draft]:
    return drafts_of(
        Hit(failure.claim, call.passage, failure.quote or call.quote)
        for call, failure in chain(*session.cycles)
        if failure and not slips.of(failure.claim)
    )


def group(findings: Sequence[Finding]) -> Synthesis:
    by_diagnostic = grouped(findings, _diagnostic_and_project)
    synthesis = merge_by_key(by_diagnostic.pop(None, []))
    synthesis.merges += map(_across_commands, by_diagnostic.values())
    return synthesis


def _diagnostic_and_project(finding: Finding) -> tuple[str, str] | None:
    problem, subjects = read_key(finding)
    return (problem, subjects[0]) if problem in DIAGNOSTIC_OF_KEY and len(subjects) == 2 else None


def _across_commands(findings: Sequence[Finding]) -> Merge:
    """A project's type errors are one problem, whichever command brings them to light."""
    by_command = grouped(findings, read_key)
    if len(by_command) == 1:
        return merged_as(findings[0], findings)
    commonest = max(by_command, key=lambda key: sum(each.occurrences for each in by_command[key]))
    project, actor = commonest.subjects
    cause = DIAGNOSTIC_OF_KEY[commonest.problem]
    claim = cause.claim(project, actor, others=" and other commands")
    return merged_as(claim, chain(*by_command.values()))
