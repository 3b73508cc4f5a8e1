"""What every signal needs to merge its findings."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from minerd.findings.finding import Claim, Finding, Merge

Shared = TypeVar("Shared", bound=Hashable)


def grouped(
    findings: Iterable[Finding], by: Callable[[Finding], Shared]
) -> dict[Shared, list[Finding]]:
    """Groups and their members keep the order in which they first occur."""
    groups: dict[Shared, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(by(finding), []).append(finding)
    return groups


def merged_as(claim: Claim, members: Iterable[Finding]) -> Merge:
    ids = [finding.id for finding in members]
    return Merge(claim.title, claim.kind, claim.prose, claim.proposal, claim.key, merges=ids)


def alone(finding: Finding) -> Merge:
    return merged_as(finding, [finding])
