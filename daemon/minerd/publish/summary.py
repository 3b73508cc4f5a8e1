"""Writes `findings.json` and `summary.md`. Every count in them is made here, from the evidence."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from minerd.base import disk
from minerd.base.templates import render
from minerd.base.timeframe import day, zone
from minerd.cut.finished import Cut
from minerd.cut.phrases import INTERRUPTED
from minerd.findings.finding import Evidence
from minerd.findings.sections import FINDING_ID
from minerd.followup.lineage import EarlierRunSnapshot, follow
from minerd.publish import advice
from minerd.publish.findings_file import FINDINGS, Document, write_document
from minerd.publish.published import Dropped, Published, PublishedFinding
from minerd.tasks.rounds import MergedFindings, Provenance, best_quotes, planned_rounds, ranked
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text
from minerd_protocol._wording.formats import describe_timeframe

SUMMARY = "summary.md"

_QUOTES = 3
# Beyond these, a summary is no longer read. findings.json has all.
_FINDINGS_IN_FULL = 100
_LISTED = 200


@dataclass(slots=True)
class ReportJob:
    run: Path
    run_id: str
    goal: str | None
    analyst: str
    detail: str
    redacted: bool
    coverage: dict[str, Any]
    cut: Cut
    problems: list[dict[str, Any]]  # Files and records that could not be used.
    usage: dict[str, Any] | None
    heritage: EarlierRunSnapshot | None

    @property
    def zone(self) -> tzinfo:
        return zone(self.coverage["timeframe"]["timeZone"])


def final_findings(run: Path, cut: Cut) -> MergedFindings:
    standing = MergedFindings.after_analysis(run, (task.id for task in cut.tasks))
    for finished in planned_rounds(run):
        standing = standing.after(run, finished)
    return standing


def results(job: ReportJob, standing: MergedFindings) -> Published:
    findings, where = ranked(standing.findings.values()), job.zone
    published = Published(
        answer=standing.answer,
        findings=[PublishedFinding.of(finding, where) for finding in findings],
        dropped=[Dropped(id=f.id, title=f.title, reason=reason) for f, reason in standing.dropped],
        unsynthesised=standing.unsynthesised,
    )
    if job.heritage:
        descents, published.earlier = follow(job.heritage, findings)
        published.findings = [f.model_copy(update=dict(descents[f.id])) for f in published.findings]
    return published


def write_report(
    job: ReportJob, published: Published, analysts: Mapping[str, Provenance]
) -> dict[str, str]:
    """Returns the digest of each file."""
    return {
        FINDINGS: write_document(job.run, findings_document(job, published)),
        SUMMARY: disk.write(job.run / SUMMARY, _summary(job, published, analysts).encode()),
    }


def findings_document(job: ReportJob, published: Published) -> Document:
    return {
        "runId": job.run_id,
        "goal": job.goal,
        "analyst": job.analyst,
        "answer": published.answer,
        "findings": (finding.as_json() for finding in published.findings),
        **published.model_dump(mode="json", exclude={"findings"}, exclude_unset=True),
        "coverage": job.coverage,
        "cut": job.cut.totals,
    }


def coverage_values(job: ReportJob, analysts: Mapping[str, Provenance]) -> dict[str, Any]:
    """What the summary and the report both say of how the run was made."""
    return {
        "goal": job.goal,
        "rule_based": job.analyst == "signals",
        "partly_by_model": any(by.analyst != "signals" for by in analysts.values()),
        "usage": job.usage,
        "analysts": Counter(analysts.values()),
        "coverage": job.coverage,
        "timeframe": describe_timeframe(job.coverage["timeframe"]),
        "cut": job.cut.totals,
        "detail": job.detail,
        "redacted": job.redacted,
        "problems": job.problems,
    }


def _summary(job: ReportJob, published: Published, analysts: Mapping[str, Provenance]) -> str:
    findings = [finding for finding in published.findings if not finding.is_dismissed]
    recurring = [finding for finding in findings if finding.occurrences > 1]
    numbers = {f.id: f"finding {n}" for n, f in enumerate(recurring[:_FINDINGS_IN_FULL], 1)}
    dropped: dict[str, list[str]] = {}
    for each in published.dropped:
        dropped.setdefault(each.reason, []).append(each.id)
    earlier = published.earlier and as_dict(published.earlier)
    trends = Counter(finding.trend for finding in recurring)
    text = render(
        "publish/templates/summary.md.j2",
        **coverage_values(job, analysts),
        answer=FINDING_ID.sub(lambda id: numbers.get(id[0], id[0]), published.answer),
        reviewed_rules=[f for f in findings if f.status in ("ignored", "remove")],
        overview=advice.overview(recurring),
        rules=advice.proposed_rules(recurring, published.answer),
        recurring=recurring[:_FINDINGS_IN_FULL],
        more_recurring=len(recurring[_FINDINGS_IN_FULL:]),
        one_offs=[finding for finding in findings if finding.occurrences == 1],
        dismissed=[finding for finding in published.findings if finding.is_dismissed],
        since_earlier=earlier and comparison_text.since_earlier(earlier, trends),
        lapsed=comparison_text.lapsed(earlier) if earlier else [],
        follow_up=_trend_and_mark,
        dropped=dropped,
        unsynthesised=set(published.unsynthesised),
        listed=_LISTED,
        quotes=_quotes,
        day=partial(day, where=job.zone),
    )
    return text.rstrip() + "\n"


def _quotes(finding: PublishedFinding) -> list[tuple[Evidence, Evidence | None]]:
    """An interruption has no words of its own, so it comes with those that the human said next."""

    def next_words(item: Evidence) -> Evidence | None:
        later = (
            other
            for other in finding.evidence
            if (other.source, other.speaker) == (item.source, "human")
            and other.quote != INTERRUPTED
            and other.line > item.line
            and other.cycle <= item.cycle + 1
        )
        return next(later, None) if item.quote == INTERRUPTED else None

    return [(item, next_words(item)) for item in best_quotes(finding.evidence, _QUOTES)]


def _trend_and_mark(finding: PublishedFinding) -> str:
    return comparison_text.trend_and_mark(as_dict(finding))
