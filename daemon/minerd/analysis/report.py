"""Writes `findings.json` and `summary.md`. Every count in them is made here, from the evidence."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from minerd import disk
from minerd.analysis import advice
from minerd.analysis.findings import Evidence, Finding
from minerd.analysis.followup.lineage import Heritage, follow
from minerd.analysis.followup.published import FINDINGS
from minerd.analysis.pages import render
from minerd.analysis.rounds import Provenance, Standing, planned_rounds, ranked, telling_quotes
from minerd.analysis.sections import FINDING_ID
from minerd.catalog.timeframe import day, zone
from minerd.evidence.cut import Cut
from minerd.evidence.passage import INTERRUPTED
from minerd_protocol import comparing
from minerd_protocol.display import describe_timeframe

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
    unusable: list[dict[str, Any]]
    usage: dict[str, Any] | None
    heritage: Heritage | None


def final_standing(run: Path, cut: Cut) -> Standing:
    standing = Standing.after_analysis(run, (task.id for task in cut.tasks))
    for finished in planned_rounds(run):
        standing = standing.after(run, finished)
    return standing


def write_report(job: ReportJob) -> dict[str, str]:
    """Returns the digest of each file."""
    standing = final_standing(job.run, job.cut)
    document = findings_document(job, standing)
    files = {FINDINGS: disk.as_json(document), SUMMARY: _summary(job, standing, document).encode()}
    return {name: disk.write(job.run / name, data) for name, data in files.items()}


def findings_document(job: ReportJob, standing: Standing) -> dict[str, Any]:
    where = zone(job.coverage["timeframe"]["timeZone"])
    findings = ranked(standing.findings.values())
    document: dict[str, Any] = {
        "runId": job.run_id,
        "goal": job.goal,
        "analyst": job.analyst,
        "answer": standing.answer,
        "findings": [publish(finding, where) for finding in findings],
        "dropped": [
            {"id": finding.id, "title": finding.title, "reason": reason}
            for finding, reason in standing.dropped
        ],
        "unsynthesised": standing.unsynthesised,
        "coverage": job.coverage,
        "cut": job.cut.totals,
    }
    if job.heritage:
        descents, earlier = follow(job.heritage, findings)
        document["earlier"] = earlier.model_dump(mode="json")
        for finding in document["findings"]:
            finding.update(descents[finding["id"]].model_dump(mode="json"))
    return document


def publish(finding: Finding, where: tzinfo) -> dict[str, Any]:
    first, last = _span(finding, where)
    return {
        "id": finding.id,
        "title": finding.title,
        "kind": finding.kind,
        "key": finding.key,
        "prose": finding.prose,
        "proposal": finding.proposal,
        "status": finding.status,
        "rule": finding.rule
        and {
            "path": finding.rule.path,
            "line": finding.rule.line,
            "text": finding.rule.text,
            "since": day(finding.rule.since, where),
            "occurrencesSince": finding.occurrences_since(finding.rule.since),
        },
        "sessions": finding.sessions,
        "occurrences": finding.occurrences,
        "firstDate": first,
        "lastDate": last,
        "evidence": [
            {
                "quote": item.quote,
                "context": item.context,
                "speaker": item.speaker,
                "timestamp": _timestamp(item.time),
                "sessionId": item.session_id,
                "source": item.source,
                "line": item.line,
                "cycle": item.cycle,
                "project": item.project,
                "task": item.task,
                "label": item.label,
                "before": item.before,
            }
            for item in finding.evidence
        ],
    }


def _timestamp(milliseconds: int) -> str:
    moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _span(finding: Finding, where: tzinfo) -> tuple[str, str]:
    times = [item.time for item in finding.counted]
    return day(min(times), where), day(max(times), where)


def coverage_values(job: ReportJob, analysts: Mapping[str, Provenance]) -> dict[str, Any]:
    """What the summary and the report both say of how the run was made."""
    damage = [
        {"path": session["source"], **record}
        for session in job.cut.sessions()
        for record in session["damage"]
    ]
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
        "problems": job.unusable + damage,
    }


def _summary(job: ReportJob, standing: Standing, document: dict[str, Any]) -> str:
    where = zone(job.coverage["timeframe"]["timeZone"])
    published = {finding["id"]: finding for finding in document["findings"]}
    marks = {id: (finding.get("mark") or {}).get("status") for id, finding in published.items()}
    findings = [standing.findings[id] for id in published if marks[id] != "dismissed"]
    recurring = [finding for finding in findings if finding.occurrences > 1]
    numbers = {f.id: f"finding {n}" for n, f in enumerate(recurring[:_FINDINGS_IN_FULL], 1)}
    dropped: dict[str, list[str]] = {}
    for finding, reason in standing.dropped:
        dropped.setdefault(reason, []).append(finding.id)
    earlier = document.get("earlier")
    trends = Counter(published[finding.id].get("trend") for finding in recurring)
    return (
        render(
            "summary.md.j2",
            **coverage_values(job, standing.analysts),
            answer=FINDING_ID.sub(lambda id: numbers.get(id[0], id[0]), standing.answer),
            reviewed_rules=[f for f in findings if f.status in ("ignored", "remove")],
            overview=advice.overview(recurring),
            rules=advice.proposed_rules([f for f in recurring if not marks[f.id]], standing.answer),
            recurring=recurring[:_FINDINGS_IN_FULL],
            more_recurring=len(recurring[_FINDINGS_IN_FULL:]),
            one_offs=[finding for finding in findings if finding.occurrences == 1],
            dismissed=[standing.findings[id] for id in published if marks[id] == "dismissed"],
            since_earlier=earlier and comparing.since_earlier(earlier, trends),
            lapsed=comparing.lapsed(earlier) if earlier else [],
            follow_up=lambda finding: comparing.follow_up(published[finding.id]),
            dropped=dropped,
            unsynthesised=set(standing.unsynthesised),
            listed=_LISTED,
            quotes=_quotes,
            span=partial(_span, where=where),
            day=partial(day, where=where),
        ).rstrip()
        + "\n"
    )


def _quotes(finding: Finding) -> list[tuple[Evidence, Evidence | None]]:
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

    return [(item, next_words(item)) for item in telling_quotes(finding.evidence, _QUOTES)]
