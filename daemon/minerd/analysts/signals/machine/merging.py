"""Brings together the findings of all tasks that share a key, and those of closely related keys."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from minerd.analysts.signals.machine.checks import DIAGNOSTIC_OF_KEY
from minerd.analysts.signals.machine.edit_churn import ANY_FILE
from minerd.analysts.signals.machine.retry_loops import ANY_CALL, ANY_EDIT
from minerd.analysts.signals.machine.tool_causes import MISSING_PATH
from minerd.findings.finding import Claim, Finding, Merge, Synthesis

# A file or command that troubles several sessions deserves a finding of its own. Those that do not
# still show a habit when taken together. Their keys begin with the habit's key and a colon.
_HABITS = {claim.key: claim for claim in (MISSING_PATH.claim(), ANY_CALL, ANY_EDIT, ANY_FILE)}


def merge(findings: Sequence[Finding]) -> Synthesis:
    by_key: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        by_key[finding.kind, finding.key or finding.title].append(finding)
    groups: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for (kind, key), alike in by_key.items():
        groups[kind, _group_key(key, alike)] += alike
    return Synthesis(merges=[_merged(key, group) for (_, key), group in groups.items()])


def _group_key(key: str, alike: Sequence[Finding]) -> str:
    cause, *subjects = key.split(":", 2)
    if cause in DIAGNOSTIC_OF_KEY and len(subjects) == 2:
        # A project's type errors are one problem, whichever command brings them to light.
        return f"{cause}:{subjects[0]}"
    sessions = {evidence.source for finding in alike for evidence in finding.counted}
    return cause if cause in _HABITS and len(sessions) < 2 else key


def _merged(key: str, group: Sequence[Finding]) -> Merge:
    occurrences: Counter[str] = Counter()
    for finding in group:
        occurrences[finding.key or key] += finding.occurrences
    claim: Claim = group[0]
    if len(occurrences) > 1 and key in _HABITS:
        claim = _HABITS[key]
    elif len(occurrences) > 1:
        cause, project, actor = occurrences.most_common(1)[0][0].split(":", 2)
        claim = DIAGNOSTIC_OF_KEY[cause].claim(project, actor, others=" and other commands")
    ids = [finding.id for finding in group]
    return Merge(claim.title, claim.kind, claim.prose, claim.proposal, claim.key, merges=ids)
