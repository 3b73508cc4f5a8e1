"""A run's results as the summary, the report and `findings.json` give them. It blocks."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path
from sys import intern
from typing import Any

from pydantic import Field, SkipValidation

from minerd.base.timeframe import day
from minerd.findings.finding import Evidence, Finding
from minerd.publish.cut_cycles import milliseconds
from minerd.publish.findings_file import read_document
from minerd_protocol.base import Model
from minerd_protocol.findings import EarlierRun, FindingFacts

_UNCHANGED = (
    *("id", "title", "kind", "key", "prose", "proposal", "status"),
    *("sessions", "occurrences", "evidence"),
)


class PublishedFinding(FindingFacts):
    # Not the protocol's, which takes four times the memory.
    evidence: SkipValidation[list[Evidence]] = Field(exclude=True)

    @classmethod
    def of(cls, finding: Finding, where: tzinfo) -> "PublishedFinding":
        times, rule = [item.time for item in finding.counted], finding.rule
        facts = {name: getattr(finding, name) for name in _UNCHANGED}
        facts["rule"] = rule and {
            "path": rule.path,
            "line": rule.line,
            "text": rule.text,
            "since": day(rule.since, where),
            "occurrences_since": finding.occurrences_since(rule.since),
        }
        return cls(**facts, first_date=day(min(times), where), last_date=day(max(times), where))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "PublishedFinding":
        return cls.model_validate(stored | {"evidence": list(map(_evidence, stored["evidence"]))})

    def as_json(self) -> dict[str, Any]:
        facts = self.model_dump(mode="json", exclude_unset=True)
        return facts | {"evidence": list(map(evidence_json, self.evidence))}

    @property
    def counted(self) -> list[Evidence]:
        return [item for item in self.evidence if not item.context]

    @property
    def is_applied(self) -> bool:
        return self.mark is not None and self.mark.status == "applied"

    @property
    def is_dismissed(self) -> bool:
        return self.mark is not None and self.mark.status == "dismissed"


def evidence_json(item: Evidence) -> dict[str, Any]:
    moment = datetime.fromtimestamp(item.time / 1000, UTC).isoformat(timespec="milliseconds")
    return {
        "quote": item.quote,
        "context": item.context,
        "speaker": item.speaker,
        "timestamp": moment.replace("+00:00", "Z"),
        "sessionId": item.session_id,
        "source": item.source,
        "line": item.line,
        "cycle": item.cycle,
        "project": item.project,
        "task": item.task,
        "label": item.label,
        "before": item.before,
    }


def _evidence(stored: dict[str, Any]) -> Evidence:
    return Evidence(
        quote=stored["quote"],
        context=stored["context"],
        speaker=stored["speaker"],
        time=milliseconds(datetime.fromisoformat(stored["timestamp"])),
        session_id=intern(stored["sessionId"]),
        source=intern(stored["source"]),
        line=stored["line"],
        cycle=stored["cycle"],
        project=intern(stored["project"]),
        task=intern(stored["task"]),
        label=intern(stored["label"]),
        before=stored["before"],
    )


class Dropped(Model):
    id: str
    title: str
    reason: str


class Published(Model):
    answer: str
    findings: list[PublishedFinding]
    dropped: list[Dropped]
    unsynthesised: list[str]
    earlier: EarlierRun | None = None

    @classmethod
    def read(cls, run: Path, digest: str) -> "Published":
        document = read_document(run, digest)
        findings = list(map(PublishedFinding.from_json, document["findings"]))
        return cls.model_validate(document | {"findings": findings})

    def find(self, id: str) -> PublishedFinding | None:
        return next((finding for finding in self.findings if finding.id == id), None)
