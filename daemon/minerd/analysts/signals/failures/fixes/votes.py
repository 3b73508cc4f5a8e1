"""Chooses among the fixes that were seen for one problem."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from minerd.analysts.signals.failures.fixes.fix import Change, Fix, read_key
from minerd.analysts.signals.failures.hits import sessions_of
from minerd.analysts.signals.failures.lines import name_of
from minerd.catalog.projects.files import name_by_path
from minerd.findings.finding import Finding

_SESSIONS = 2
# Two programs may both do, but a command has one folder and a file one place.
_EXCLUSIVE = (Change.FOLDER, Change.FILE)
_MAJORITY = 2  # Such a fix needs more than this many sessions for each that shows another.


@dataclass(slots=True, frozen=True)
class VotedFix:
    fix: Fix
    sessions: int
    projects: frozenset[str]  # It worked in these.
    rule: str


def best_fix(findings: Sequence[Finding]) -> VotedFix | None:
    showing: defaultdict[Fix, list[Finding]] = defaultdict(list)
    for finding in findings:
        for fix in read_key(finding)[1]:
            showing[fix].append(finding)
    votes = {fix: len(sessions_of(shown)) for fix, shown in showing.items()}
    best = min(votes, key=lambda fix: (-votes[fix], [*Change].index(fix.change), fix), default=None)
    if best is None or votes[best] < _SESSIONS:
        return None
    against = sum(votes[fix] for fix in votes if fix.change is best.change) - votes[best]
    if best.change in _EXCLUSIVE and votes[best] <= _MAJORITY * against:
        return None
    projects, rule = _projects(showing[best]), best.rule
    # The rule will stand in the user's own file, where it must not speak for the other projects.
    if len(projects) == 1 < len(_projects(findings)) and (name := name_by_path(min(projects))):
        rule = f"In `{name_of(name)}`: {rule}"
    return VotedFix(best, votes[best], projects, rule)


def _projects(findings: Sequence[Finding]) -> frozenset[str]:
    return frozenset(project for finding in findings for project in finding.projects)
