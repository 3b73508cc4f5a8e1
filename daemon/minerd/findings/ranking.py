"""The order of findings, and of a finding's quotes. A published run keeps the order that it got."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from minerd.findings.finding import Finding
from minerd.findings.kinds import CORRECTION


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Those with a correction, then the human's other acts, then the rest; each by spread."""

    def order(finding: Finding) -> tuple[object, ...]:
        counted = finding.counted
        return (
            all((item.kind or finding.kind) != CORRECTION for item in counted),
            all(item.speaker != "human" for item in counted),
            -finding.sessions,
            -finding.occurrences,
            -max(item.time for item in counted),
            finding.title,
        )

    return sorted(findings, key=order)


class Quoted(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def cycle(self) -> int: ...
    @property
    def context(self) -> bool: ...
    @property
    def lead(self) -> bool: ...


Q = TypeVar("Q", bound=Quoted)


def best_quotes(evidence: Sequence[Q], most: int) -> list[Q]:
    """One quote for each session, and then for further cycles if that leaves room. Evidence is
    in order of time. The lead comes first, and then the latest."""
    of_cycles: dict[tuple[str, int], Q] = {}
    for item in evidence:
        if item.lead or not (item.context or (item.source, item.cycle) in of_cycles):
            of_cycles[item.source, item.cycle] = item
    latest_first = list(of_cycles.values())[::-1]
    latest_first.sort(key=lambda item: not item.lead)
    leading = {item.source: item for item in reversed(latest_first)}
    return sorted(latest_first, key=lambda item: leading[item.source] is not item)[:most]
