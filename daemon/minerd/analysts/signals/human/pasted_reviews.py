"""The signal for review comments that the human carries to the agent by hand."""

from collections.abc import Iterator, Sequence

from minerd.analysts.signals.grouping import merged_as
from minerd.analysts.signals.human.sentences import shorten
from minerd.analysts.signals.session import SessionPart
from minerd.cut.speaker.reviews import is_review_comment
from minerd.findings.finding import Draft, Finding, Synthesis

KIND = "pasted-review"

_TITLE = "You keep pasting review comments"
_LEAST_SESSIONS = 3
_READ, _SHORTEST_QUOTE, _LONGEST_QUOTE = 4000, 20, 200


def detect(session: SessionPart) -> Iterator[Draft]:
    for turn in session.turns:
        prompt = turn.prompt
        parts = (prompt.text[a:b][:_READ] for a, b in prompt.pasted or ()) if prompt else ()
        lines = next(filter(is_review_comment, parts), "").split("\n")
        if quote := next((line for line in lines if len(line.strip()) >= _SHORTEST_QUOTE), None):
            cited = turn.cite(shorten(" ".join(quote.split()), _LONGEST_QUOTE, ""))
            yield Draft(_TITLE, KIND, key=KIND, citations=[cited])


def group(findings: Sequence[Finding]) -> Synthesis:
    if len({finding.evidence[0].source for finding in findings}) >= _LEAST_SESSIONS:
        return Synthesis(merges=[merged_as(findings[0], findings)])
    return Synthesis(dropped=[(finding.id, "seen in too few sessions") for finding in findings])
