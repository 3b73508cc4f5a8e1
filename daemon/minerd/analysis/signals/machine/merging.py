"""Brings together the findings of all tasks that share a key."""

from collections import defaultdict
from collections.abc import Sequence

from minerd.analysis.findings import Claim, Finding, Merge, Synthesis
from minerd.analysis.signals.machine.edit_churn import ANY_FILE
from minerd.analysis.signals.machine.retry_loops import ANY_CALL, ANY_EDIT
from minerd.analysis.signals.machine.tool_causes import MISSING_PATH

# A file or command that troubles several sessions deserves a finding of its own. Those that do not
# still show a habit when taken together. Their keys begin with the habit's key and a colon.
_HABITS = {claim.key: claim for claim in (MISSING_PATH.claim(), ANY_CALL, ANY_EDIT, ANY_FILE)}


def merge(findings: Sequence[Finding]) -> Synthesis:
    by_key: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        by_key[finding.kind, finding.key or finding.title].append(finding)

    groups: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for (kind, key), alike in by_key.items():
        habit = key.partition(":")[0]
        sessions = {evidence.source for finding in alike for evidence in finding.counted}
        groups[kind, habit if habit in _HABITS and len(sessions) < 2 else key] += alike

    return Synthesis(merges=[_merged(key, group) for (_, key), group in groups.items()])


def _merged(key: str, group: list[Finding]) -> Merge:
    mixed = key in _HABITS and len({finding.key for finding in group}) > 1
    claim: Claim = _HABITS[key] if mixed else group[0]
    ids = [finding.id for finding in group]
    return Merge(claim.title, claim.kind, claim.prose, claim.proposal, claim.key, merges=ids)
