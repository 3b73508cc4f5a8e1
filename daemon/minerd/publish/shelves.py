"""Where each finding is shown. Every shelf keeps the run's one ranking."""

from collections import Counter
from collections.abc import Iterable
from typing import Generic, TypeVar

from minerd.findings.kinds import SELF_CORRECTED
from minerd.tasks.rounds import FAILURES_TASK
from minerd_protocol.findings import FindingFacts

F = TypeVar("F", bound=FindingFacts)


def is_one_off(finding: FindingFacts) -> bool:
    return finding.occurrences == 1 and not finding.featured


def is_background(finding: FindingFacts) -> bool:
    return finding.kind == SELF_CORRECTED


def is_dismissed(finding: FindingFacts) -> bool:
    return finding.mark is not None and finding.mark.status == "dismissed"


class Shelves(Generic[F]):
    def __init__(self, findings: Iterable[F]) -> None:
        self.main: list[F] = []
        # What the rules found beside a model. There are many, and they must not bury its answer.
        self.failures: list[F] = []
        self.one_offs: list[F] = []
        self.dismissed: list[F] = []
        self.background: Counter[str] = Counter()  # Occurrences, by title.
        for finding in findings:
            if is_dismissed(finding):
                self.dismissed.append(finding)
            elif is_background(finding):
                self.background[finding.title] += finding.occurrences
            elif is_one_off(finding):
                self.one_offs.append(finding)
            elif finding.id.startswith(f"{FAILURES_TASK}/"):
                self.failures.append(finding)
            else:
                self.main.append(finding)

    @property
    def recurring(self) -> list[F]:
        return self.main + self.failures
