"""Every signal. To add one, write its module and give it a line in `SIGNALS`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from minerd.analysts.signals.failures import providers, slips, tool_failures
from minerd.analysts.signals.grouping import alone, grouped
from minerd.analysts.signals.human import corrections, interruptions, pasted_reviews, repetitions
from minerd.analysts.signals.human.phrases import Prompt, prompts_in
from minerd.analysts.signals.session import SessionPart
from minerd.cut.passage import Passage
from minerd.findings.finding import Draft, Finding, Synthesis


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
    Signal(pasted_reviews.KIND, pasted_reviews.detect, pasted_reviews.group, "human"),
    Signal(providers.KIND, providers.detect, providers.group, "provider"),
    Signal(tool_failures.KIND, tool_failures.detect, tool_failures.group, "tools"),
    Signal(slips.KIND, slips.detect, slips.group, "tools"),
)


def detect(passages: Sequence[Passage], *, failures_only: bool = False) -> list[Draft]:
    """The drafts of every signal for one task's passages, session by session."""
    wanted = [signal for signal in SIGNALS if signal.about != "human" or not failures_only]
    return [draft for session in _sessions(passages) for draft in _detect_in(session, wanted)]


class Reading(NamedTuple):
    drafts: list[Draft]
    prompts: list[Prompt]  # What `repetitions` needs.


def read(task: str, passages: Sequence[Passage]) -> Reading:
    """As `detect`, with the task's prompts, which rest on the same turns and corrections."""
    found = Reading([], [])
    for session in _sessions(passages):
        found.drafts.extend(_detect_in(session, SIGNALS))
        found.prompts.extend(prompts_in(task, session.turns, session.corrections))
    return found


def _sessions(passages: Sequence[Passage]) -> Iterator[SessionPart]:
    for _, own in groupby(passages, lambda passage: passage.session.source):
        yield SessionPart(list(own))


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
    """Groups a whole run's findings."""
    habits = grouped(findings, repetitions.is_habit)
    by_kind = grouped(habits.get(False, []), lambda finding: finding.kind)
    whole = Synthesis(merges=list(repetitions.group(habits.get(True, []))))
    for signal in SIGNALS:
        part = signal.group(by_kind.pop(signal.kind, []))
        whole.merges += part.merges
        whole.dropped += part.dropped
    # A run that another version began can hold a kind that this table lacks.
    whole.merges += (alone(finding) for unknown in by_kind.values() for finding in unknown)
    return whole
