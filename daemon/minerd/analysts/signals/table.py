"""Every signal. To add one, write its module and give it a line in `SIGNALS`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from minerd.analysts.signals.failures import providers, slips, tool_failures
from minerd.analysts.signals.grouping import alone, grouped
from minerd.analysts.signals.human import corrections, interruptions, repetitions
from minerd.analysts.signals.session import SessionPart
from minerd.cut.passage import Passage
from minerd.findings.finding import Draft, Finding, Merge, Synthesis


@dataclass(slots=True, frozen=True)
class Signal:
    """The rules for one kind of finding."""

    kind: str
    # It gives drafts of this kind, each with a citation that is not context.
    detect: Callable[[SessionPart], Iterable[Draft]]
    # It gets a whole run's findings of this kind, and merges or drops each exactly once.
    group: Callable[[Sequence[Finding]], Synthesis]
    # This decides only where its findings stand among the others, and so their ids.
    about: Literal["human", "provider", "tools"]


SIGNALS: tuple[Signal, ...] = (
    Signal(corrections.KIND, corrections.detect, corrections.group, "human"),
    Signal(interruptions.KIND, interruptions.detect, interruptions.group, "human"),
    Signal(repetitions.KIND, repetitions.detect, repetitions.group, "human"),
    Signal(providers.KIND, providers.detect, providers.group, "provider"),
    Signal(tool_failures.KIND, tool_failures.detect, tool_failures.group, "tools"),
    Signal(slips.KIND, slips.detect, slips.group, "tools"),
)


def detect(passages: Sequence[Passage], *, failures_only: bool = False) -> list[Draft]:
    """The drafts of every signal for one task's passages, session by session."""
    sessions = groupby(passages, lambda passage: passage.session.source)
    wanted = [signal for signal in SIGNALS if signal.about != "human" or not failures_only]
    return [draft for _, own in sessions for draft in _detect_in(SessionPart(list(own)), wanted)]


def _detect_in(session: SessionPart, signals: Sequence[Signal]) -> list[Draft]:
    """Drafts about the human come first, in reading order. Those about providers follow, and then
    those about tools, cycle by cycle. The table's order settles ties."""
    positions = {passage.label: at for at, passage in enumerate(session.passages)}

    def place(signal: Signal, draft: Draft) -> tuple[int, int]:
        at = positions[next(cited.label for cited in draft.citations if not cited.context)]
        if signal.about == "tools":
            return 2, session.passages[at].cycle
        return 0 if signal.about == "human" else 1, at

    found = [(signal, draft) for signal in signals for draft in signal.detect(session)]
    return [draft for _, draft in sorted(found, key=lambda each: place(*each))]


def merge(findings: Sequence[Finding]) -> Synthesis:
    """Groups a whole run's findings. Those about the human come first, kind by kind, and the
    others follow in the order in which they first occur."""
    by_kind = grouped(findings, lambda finding: finding.kind)
    whole = Synthesis()
    others: list[Merge] = []
    for signal in SIGNALS:
        part = signal.group(by_kind.pop(signal.kind, []))
        (whole.merges if signal.about == "human" else others).extend(part.merges)
        whole.dropped += part.dropped
    # A run that another version began can hold a kind that this table lacks.
    others += (alone(finding) for unknown in by_kind.values() for finding in unknown)
    positions = {finding.id: at for at, finding in enumerate(findings)}
    whole.merges += sorted(others, key=lambda merged: positions[merged.merges[0]])
    return whole
