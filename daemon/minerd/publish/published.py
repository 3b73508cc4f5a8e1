"""A run's results as the summary, the report and `findings.json` give them. It blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime, tzinfo
from itertools import chain
from pathlib import Path
from sys import intern
from typing import Any

from pydantic import Field, SkipValidation

from minerd.base.timeframe import day
from minerd.findings.finding import Evidence, Finding
from minerd.findings.kinds import CORRECTION, LASTING, STANDING_ORDER
from minerd.findings.ranking import ranked
from minerd.findings.sections import FINDING_ID
from minerd.publish import shelves
from minerd.publish.cut_cycles import milliseconds
from minerd.publish.findings_file import read_findings, write_findings
from minerd.publish.rule_files import RuleFiles
from minerd.publish.run_facts import RunFacts, is_rule_based
from minerd.publish.stored import (
    FINDINGS_FILE,
    PUBLISHED_FINDING,
    StoredPublishedFinding,
    StoredQuote,
)
from minerd.tasks.rounds import Author, MergedFindings
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import run_text
from minerd_protocol.base import Model
from minerd_protocol.findings import EarlierRun, FindingFacts

_UNCHANGED = (
    *("id", "title", "kind", "key", "prose", "proposal", "status"),
    *("sessions", "occurrences", "kinds", "projects", "evidence"),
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
        if finding.skill:
            facts["skill"] = asdict(finding.skill)
        if finding.other_proposals:
            facts["other_proposals"] = finding.other_proposals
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

    @property
    def spread(self) -> str:
        kinds = run_text.other_kinds(self.kind, self.kinds)
        return run_text.spread(self.occurrences, self.sessions, kinds)

    @property
    def rule_in_force(self) -> str:
        return run_text.rule_in_force(as_dict(self)) if self.rule or self.status else ""

    def is_lower_bound(self, authors: Mapping[str, Author]) -> bool:
        """A rule cites all that it finds. A model may cite only some."""
        tasks = {item.task for item in self.evidence}
        return not all(is_rule_based(authors[task]) for task in tasks)

    @property
    def can_be_applied(self) -> bool:
        """A rule that is in force, and was not ignored, leaves nothing to write."""
        is_settled = self.rule is not None and self.status is None
        return self.status == "remove" or bool(self.proposal and not is_settled)

    @property
    def is_applied(self) -> bool:
        return self.mark is not None and self.mark.status == "applied"

    @property
    def is_dismissed(self) -> bool:
        return shelves.is_dismissed(self)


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
    if item.kind and not item.context:
        stored["kind"] = item.kind
    if item.lead:
        stored["lead"] = True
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
        kind=intern(stored.get("kind", "")),
        lead=stored.get("lead", False),
    )


class Dropped(Model):
    id: str
    title: str
    reason: str
    proposal: str | None = None


class Published(Model):
    answer: str
    findings: list[PublishedFinding]
    dropped: list[Dropped]
    unsynthesised: list[str]
    earlier: EarlierRun | None = None

    def model_post_init(self, _context: object, /) -> None:
        for number, finding in enumerate(self.findings, 1):
            finding.number = number

    @classmethod
    def of(cls, merged: MergedFindings, where: tzinfo, files: RuleFiles) -> "Published":
        """This is where a run's findings are ranked, once."""
        findings = _in_order(merged, where)
        for finding in findings:
            if finding.proposal and not finding.skill:
                finding.files = files.of(finding.projects)
        return cls(
            answer=merged.answer,
            findings=findings,
            dropped=[
                Dropped(id=f.id, title=f.title, reason=why, proposal=f.proposal)
                for f, why in merged.dropped
            ],
            unsynthesised=merged.unsynthesised,
        )

    @classmethod
    def read(cls, run: Path, digest: str) -> "Published":
        head, findings = read_findings(run, digest)
        whole = [PublishedFinding.load(each) for each in findings if "partOf" not in each]
        return cls.model_validate({**head, "findings": whole})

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
        parts = _corrections_apart(self.findings, facts.zone)
        findings = (finding.stored() for finding in chain(self.findings, parts))
        return write_findings(facts.run, FINDINGS_FILE.named_fields(head), findings)

    def find(self, id: str) -> PublishedFinding | None:
        return next((finding for finding in self.findings if finding.id == id), None)


def _in_order(merged: MergedFindings, where: tzinfo) -> list[PublishedFinding]:
    """The last round's order, and code's for what it did not order. The one-offs then go last, so
    that the findings which are listed have the first numbers."""
    rest = dict(merged.findings)
    ordered = [PublishedFinding.of(rest.pop(id), where) for id in merged.order or ()]
    others = [PublishedFinding.of(finding, where) for finding in ranked(rest.values())]
    named = set(FINDING_ID.findall(merged.answer))
    outranks_an_order = False
    for finding in (finding for finding in reversed(ordered) if finding.occurrences == 1):
        # A quote has one kind, so an order that is given as a correction shows only by its rank.
        is_order = _is_order(finding) or (outranks_an_order and finding.kind == CORRECTION)
        if finding.id in named or (finding.proposal and is_order):
            finding.featured = True
            outranks_an_order |= is_order
    for finding in others:
        if finding.occurrences == 1 and finding.proposal and _is_order(finding):
            finding.featured = True
    return sorted(ordered + sorted(others, key=shelves.is_background), key=shelves.is_one_off)


def _is_order(finding: PublishedFinding) -> bool:
    typed = [e for e in finding.counted if e.speaker == "human" and not e.pasted]
    return any(e.kind in LASTING or finding.kind == STANDING_ORDER for e in typed)


def _corrections_apart(
    findings: Sequence[PublishedFinding], where: tzinfo
) -> Iterator[PublishedFinding]:
    """A program finds every correction, and nothing else, in the findings of kind `correction`.
    So each one that a finding of another kind holds is repeated in a finding of its own."""
    found = {(e.source, e.line) for f in findings if f.kind == CORRECTION for e in f.counted}
    for whole in findings:
        own = {(e.source, e.line): e for e in whole.counted if e.kind == CORRECTION}
        for number, place in enumerate([place for place in own if place not in found], 1):
            evidence = [replace(own[place], lead=False)]
            alone = Finding(whole.title, CORRECTION, id=f"{whole.id}/C{number}", evidence=evidence)
            yield PublishedFinding.of(alone, where).model_copy(update={"part_of": whole.id})
        found.update(own)
