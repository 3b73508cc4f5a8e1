"""The answer as a person reads it. It names findings by id, and code puts their counts there."""

import re
from collections.abc import Callable, Iterable, Sequence

from minerd.findings.sections import FINDING_ID
from minerd_protocol._wording.run_text import spread
from minerd_protocol.findings import FindingFacts

_IDS = re.compile(rf"{FINDING_ID.pattern}(?:, {FINDING_ID.pattern})*")
_ITEM = re.compile(r"[ \t]*(?:[-*•]|\d{1,3}[.)]) ")
_BETWEEN_PARAGRAPHS = re.compile(rf"\n[ \t]*\n|\n(?={_ITEM.pattern})")
# The last round is asked to end each of its points with ids in round brackets.
_CITED = rf"\({_IDS.pattern}\)"
_END_OF_POINT = re.compile(rf"(?:[.!?] {_CITED}\.?|{_CITED}[.!?])(?=\s|$)|{_CITED}$", re.MULTILINE)


def references(answer: str, findings: Iterable[FindingFacts]) -> dict[str, str]:
    """What stands in the answer for each id that it has."""
    named = set(FINDING_ID.findall(answer))
    return {finding.id: _reference(finding) for finding in findings if finding.id in named}


def _reference(finding: FindingFacts) -> str:
    kinds = finding.kinds if len(finding.kinds) > 1 else {}
    marked = f" [{finding.mark.status}]" if finding.mark else ""
    counts = spread(finding.occurrences, finding.sessions, kinds)
    return f"finding {finding.number}{marked}, {counts}"


def with_references(answer: str, worded: Callable[[str], str]) -> str:
    return _IDS.sub(lambda ids: "; ".join(map(worded, FINDING_ID.findall(ids[0]))), answer)


def open_and_settled(answer: str, findings: Iterable[FindingFacts]) -> tuple[list[str], list[str]]:
    """The paragraphs that still matter, and the points whose findings the user has all marked."""
    marked = {finding.id for finding in findings if finding.mark}
    open_, settled = [], []
    for paragraph in _BETWEEN_PARAGRAPHS.split(answer):
        kept = ""
        for point in _points(paragraph):
            if (named := FINDING_ID.findall(point)) and marked.issuperset(named):
                settled.append(point.strip())
            else:
                kept += point
        if kept.strip():
            open_.append(kept.strip())
    return open_, settled


def _points(paragraph: str) -> list[str]:
    """Where words follow the last id, ids do not end points, and a cut could part a claim from
    its advice."""
    ends = [found.end() for found in _END_OF_POINT.finditer(paragraph)]
    if not ends or paragraph[ends[-1] :].strip():
        return [paragraph]
    return [paragraph[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def counted_answer(answer: str, findings: Sequence[FindingFacts]) -> str:
    """As plain text, with what the user has dealt with at its end."""
    open_, settled = open_and_settled(answer, findings)
    text = "\n\n".join([*open_, "Already dealt with:", *settled]) if settled else answer
    return with_references(text, references(answer, findings).__getitem__)
