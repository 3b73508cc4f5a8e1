"""The answer as a person reads it. It names findings by id, and code puts their counts there."""

import re
from collections.abc import Callable, Iterable

from minerd.findings.sections import FINDING_ID
from minerd_protocol._wording.run_text import spread
from minerd_protocol.findings import FindingFacts

_IDS = re.compile(rf"{FINDING_ID.pattern}(?:, {FINDING_ID.pattern})*")


def references(answer: str, findings: Iterable[FindingFacts]) -> dict[str, str]:
    """What stands in the answer for each id that it has."""
    named = set(FINDING_ID.findall(answer))
    return {finding.id: _reference(finding) for finding in findings if finding.id in named}


def _reference(finding: FindingFacts) -> str:
    kinds = finding.kinds if len(finding.kinds) > 1 else {}
    return f"finding {finding.number}, {spread(finding.occurrences, finding.sessions, kinds)}"


def with_references(answer: str, worded: Callable[[str], str]) -> str:
    return _IDS.sub(lambda ids: "; ".join(map(worded, FINDING_ID.findall(ids[0]))), answer)
