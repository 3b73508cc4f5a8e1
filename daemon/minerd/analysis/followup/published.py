"""`findings.json` read back, with the user's marks on it. It blocks."""

from pathlib import Path

from minerd.analysis.followup.marks import FollowUp
from minerd.evidence.cut import read_checked
from minerd_protocol.base import Model
from minerd_protocol.findings import EarlierRun, Finding

FINDINGS = "findings.json"


class Dropped(Model):
    id: str
    title: str
    reason: str


class Published(Model):
    answer: str
    findings: list[Finding]
    dropped: list[Dropped]
    unsynthesised: list[str]
    earlier: EarlierRun | None = None

    @classmethod
    def read(cls, run: Path, digest: str, follow_up: FollowUp) -> "Published":
        published = cls.model_validate_json(read_checked(run / FINDINGS, digest))
        for finding in published.findings:
            finding.mark = follow_up.marks.get(finding.id, finding.mark)
        return published

    def find(self, id: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.id == id), None)
