"""The signal for prompts which say that the agent erred. Those that recur are in a habit too."""

from collections.abc import Iterator, Sequence

from minerd.analysts.signals.grouping import alone
from minerd.analysts.signals.human.sentences import quoted
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Draft, Finding, Synthesis
from minerd.findings.kinds import CORRECTION

KIND = CORRECTION


def detect(session: SessionPart) -> Iterator[Draft]:
    for at, correction in enumerate(session.corrections):
        if correction:
            previous, turn = session.turns[at - 1], session.turns[at]
            citations = [*previous.cite_answer(), turn.cite(correction.sentence)]
            yield Draft(f"You said {quoted(correction.sentence)}", KIND, citations=citations)


def group(findings: Sequence[Finding]) -> Synthesis:
    return Synthesis(merges=list(map(alone, findings)))
