"""A run's results as the summary, the report and `findings.json` give them. It blocks."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from sys import intern
from typing import Any

from pydantic import Field, SkipValidation

from minerd.base.timeframe import day
from minerd.findings.finding import Evidence, Finding
from minerd.findings.ranking import ranked
from minerd.publish.cut_cycles import milliseconds
from minerd.publish.findings_file import read_findings, write_findings
from minerd.publish.run_facts import RunFacts, is_rule_based
from minerd.publish.stored import (
    FINDINGS_FILE,
    PUBLISHED_FINDING,
    StoredPublishedFinding,
    StoredQuote,
)
from minerd.tasks.rounds import Author, MergedFindings
from minerd_protocol.base import Model
from minerd_protocol.findings import EarlierRun, FindingFacts

_UNCHANGED = (
    *("id", "title", "kind", "key", "prose", "proposal", "status"),
    *("sessions", "occurrences", "evidence"),
)


class PublishedFinding(FindingFacts):
    """A finding with what code has counted from its evidence, and what the user did about it."""

    # The protocol's Evidence would take four times the memory.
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
    def load(cls, stored: StoredPublishedFinding) -> "PublishedFinding":
        return cls.model_validate({**stored, "evidence": list(map(_evidence, stored["evidence"]))})

    def stored(self) -> StoredPublishedFinding:
        facts = self.model_dump(mode="json", exclude_unset=True)
        stored = PUBLISHED_FINDING.named_fields(facts | {"evidence": []})
        stored["evidence"] = list(map(stored_quote, self.evidence))
        return stored

    @property
    def counted(self) -> list[Evidence]:
        return [item for item in self.evidence if not item.context]

    def is_lower_bound(self, authors: Mapping[str, Author]) -> bool:
        """A rule cites all that it finds. A model may cite only some."""
        tasks = {item.task for item in self.evidence}
        return not all(is_rule_based(authors[task]) for task in tasks)

    @property
    def is_applied(self) -> bool:
        return self.mark is not None and self.mark.status == "applied"

    @property
    def is_dismissed(self) -> bool:
        return self.mark is not None and self.mark.status == "dismissed"


def stored_quote(item: Evidence) -> StoredQuote:
    moment = datetime.fromtimestamp(item.time / 1000, UTC).isoformat(timespec="milliseconds")
    stored: StoredQuote = {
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
    if item.pasted:
        stored["pasted"] = True
    return stored


def _evidence(stored: StoredQuote) -> Evidence:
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
        pasted=stored.get("pasted", False),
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
    def of(cls, merged: MergedFindings, where: tzinfo) -> "Published":
        """This is where a run's findings are ranked, once."""
        return cls(
            answer=merged.answer,
            findings=[PublishedFinding.of(f, where) for f in ranked(merged.findings.values())],
            dropped=[Dropped(id=f.id, title=f.title, reason=why) for f, why in merged.dropped],
            unsynthesised=merged.unsynthesised,
        )

    @classmethod
    def read(cls, run: Path, digest: str) -> "Published":
        head, findings = read_findings(run, digest)
        return cls.model_validate({**head, "findings": list(map(PublishedFinding.load, findings))})

    def write(self, facts: RunFacts) -> str:
        """Writes `findings.json`, and returns its digest."""
        head: dict[str, Any] = self.model_dump(
            mode="json", exclude={"findings"}, exclude_unset=True
        ) | {
            "runId": facts.run_id,
            "goal": facts.goal,
            "analyst": facts.analyst,
            "findings": [],
            "coverage": facts.coverage,
            "cut": facts.cut.totals,
        }
        findings = (finding.stored() for finding in self.findings)
        return write_findings(facts.run, FINDINGS_FILE.named_fields(head), findings)

    def find(self, id: str) -> PublishedFinding | None:
        return next((finding for finding in self.findings if finding.id == id), None)
