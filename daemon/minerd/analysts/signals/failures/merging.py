"""Brings together the findings of all tasks that share a key."""

from collections.abc import Iterable, Sequence
from itertools import chain

from minerd.analysts.signals.failures.keys import FailureKey, read_key
from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.findings.finding import Claim, Finding, Synthesis


def merge_by_key(findings: Iterable[Finding], general: Sequence[Claim] = ()) -> Synthesis:
    """A file or command that troubles several sessions deserves a finding of its own. Those that
    trouble only one are gathered under the `general` claim for their problem, if there is one."""
    general_claims = {read_key(claim): claim for claim in general}
    groups: dict[FailureKey, list[list[Finding]]] = {}
    for key, alike in grouped(findings, read_key).items():
        sessions = {evidence.source for finding in alike for evidence in finding.counted}
        wider = FailureKey(key.problem, ())
        gathered = wider in general_claims and len(sessions) < 2
        groups.setdefault(wider if gathered else key, []).append(alike)
    return Synthesis(
        merges=[
            merged_as(general_claims[key] if len(parts) > 1 else parts[0][0], chain(*parts))
            for key, parts in groups.items()
        ]
    )
