"""The signal for prompts which say that the agent erred."""

from collections.abc import Iterator, Sequence

from minerd.analysts.signals.grouping import alone, grouped, merged_as
from minerd.analysts.signals.human.clusters import by_subject, occurrences
from minerd.analysts.signals.human.correction_themes import CORRECTION_THEMES
from minerd.analysts.signals.human.sentences import quoted
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Claim, Draft, Finding, Merge, Synthesis

KIND = "correction"


def detect(session: SessionPart) -> Iterator[Draft]:
    for at, correction in enumerate(session.corrections):
        if correction:
            previous, turn = session.turns[at - 1], session.turns[at]
            yield Draft(
                title=f"Correction: {quoted(correction.sentence)}",
                kind=KIND,
                key=correction.theme.key if correction.theme else None,
                citations=[*previous.cite_answer(), turn.cite(correction.sentence)],
            )


def group(findings: Sequence[Finding]) -> Synthesis:
    merges: list[Merge] = []
    loose: list[Finding] = []
    for key, members in grouped(findings, lambda finding: finding.key or "").items():
        if (theme := CORRECTION_THEMES.by_key.get(key)) and len(occurrences(members)) > 1:
            merges.append(merged_as(theme.claim(KIND), members))
        else:
            loose.extend(members)
    groups, rest = by_subject(loose)
    for subject, members in groups:
        title = f"The human corrects the agent about “{subject}”"
        merges.append(merged_as(Claim(title, KIND), members))
    return Synthesis(merges=[*merges, *map(alone, rest)])
