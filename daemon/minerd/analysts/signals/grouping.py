"""What every signal needs to merge its findings."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from minerd.findings.finding import Claim, Finding, Merge

Item = TypeVar("Item")
Shared = TypeVar("Shared", bound=Hashable)


def grouped(items: Iterable[Item], by: Callable[[Item], Shared]) -> dict[Shared, list[Item]]:
    """Groups and their members keep the order in which they first occur."""
    groups: dict[Shared, list[Item]] = {}
    for item in items:
        groups.setdefault(by(item), []).append(item)
    return groups


def merged_as(claim: Claim, members: Iterable[Finding]) -> Merge:
    ids = [finding.id for finding in members]
    return Merge(
        claim.title, claim.kind, claim.prose, claim.proposal, claim.key, ids, skill=claim.skill
    )


def alone(finding: Finding) -> Merge:
    return merged_as(finding, [finding])
