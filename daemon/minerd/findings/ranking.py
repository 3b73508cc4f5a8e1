"""The order of findings, and of a finding's quotes. A published run keeps the order that it got."""

import math
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from minerd.findings.finding import Finding
from minerd.findings.kinds import CORRECTION, LASTING, SELF_CORRECTED, STANDING_ORDER

# What one session's occurrence costs the user, where having to ask for something costs 1.
_CORRECTING, _STOPPING, _WAITING_FOR_THE_AGENT = 2.0, 0.5, 0.25
# A further occurrence in one session is mostly the same trouble going on.
_AGAIN_IN_A_SESSION = 0.25
# Without a proposal the user must still find out what to do, if anything can be done.
_WITHOUT_PROPOSAL = 0.5
# To lay down a rule is to expect that the matter comes up again.
_LEAST_SESSIONS_OF_AN_ORDER = 2


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """By what acting on each would spare. One-offs and background come after all the rest."""

    def order(finding: Finding) -> tuple[object, ...]:
        is_one_off = finding.occurrences == 1 and not _is_order(finding)
        latest = max(item.time for item in finding.counted)
        return is_one_off, finding.kind == SELF_CORRECTED, -_spared(finding), -latest, finding.title

    return sorted(findings, key=order)


def _spared(finding: Finding) -> float:
    sessions, occurrences = finding.sessions, finding.occurrences
    times = sessions + _AGAIN_IN_A_SESSION * (occurrences - sessions)
    if _is_order(finding):
        times = max(times, _LEAST_SESSIONS_OF_AN_ORDER)
    if all(item.speaker != "human" for item in finding.counted):
        # The agent's troubles are many and cheap, so that their number must not decide.
        each, times = _WAITING_FOR_THE_AGENT, 2 * math.sqrt(times)
    elif finding.kind == "interruption":
        each = _STOPPING
    else:
        each = 1 + (_CORRECTING - 1) * finding.kinds.get(CORRECTION, 0) / occurrences
    return times * each * (1 if finding.proposal else _WITHOUT_PROPOSAL)


def _is_order(finding: Finding) -> bool:
    lasts = finding.kind == STANDING_ORDER or any(item.kind in LASTING for item in finding.counted)
    return bool(finding.proposal) and lasts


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
