"""The order of findings, and of a finding's quotes. A published run keeps the order that it got."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from minerd.findings.finding import Finding


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Corrections, then the human's other acts, then the rest; within each, by spread."""

    def order(finding: Finding) -> tuple[object, ...]:
        counted = finding.counted
        return (
            finding.kind != "correction",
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


Q = TypeVar("Q", bound=Quoted)


def best_quotes(evidence: Sequence[Q], most: int) -> list[Q]:
    """One quote for each session, and then for further cycles if that leaves room. Evidence is
    in order of time, and the latest come first."""
    of_cycles: dict[tuple[str, int], Q] = {}
    for item in evidence:
        if not item.context:
            of_cycles.setdefault((item.source, item.cycle), item)
    latest_first = list(of_cycles.values())[::-1]
    leading = {item.source: item for item in reversed(latest_first)}
    return sorted(latest_first, key=lambda item: leading[item.source] is not item)[:most]
