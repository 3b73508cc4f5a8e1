"""A page of a completed run's findings, with the marks that they have now. It blocks."""

from itertools import count
from pathlib import Path

from minerd.findings.ranking import best_quotes
from minerd.findings.sections import FINDING_ID
from minerd.followup.marks import FollowUp
from minerd.publish.answer import reference, with_references
from minerd.publish.findings_file import read_findings
from minerd_protocol.errors import FindingNotFound
from minerd_protocol.findings import Finding, FindingPage, FindingsParams


def findings_page(folder: Path, digest: str, page: FindingsParams) -> FindingPage:
    head, findings = read_findings(folder, digest)
    marks = FollowUp.read(folder).model_dump(mode="json")["marks"]
    hidden = None if page.dismissed or page.finding else "dismissed"
    result = FindingPage.model_validate({**head, "total": 0})
    named, references, numbers = set(FINDING_ID.findall(result.answer)), {}, count(1)
    for stored in findings:
        mark = marks.get(stored["id"], stored.get("mark"))
        is_one_off = stored["occurrences"] == 1 and not stored.get("featured")
        number = None if is_one_off or (mark and mark["status"] == "dismissed") else next(numbers)
        if stored["id"] in named:
            counts = stored["occurrences"], stored["sessions"], stored.get("kinds", {})
            references[stored["id"]] = reference(number, *counts)
        if page.finding not in (None, stored["id"]) or (page.recurring and is_one_off):
            continue
        if mark and mark["status"] == hidden:
            result.hidden += 1
            continue
        if page.offset <= result.total < page.offset + page.limit:
            finding = Finding.model_validate({**stored, "mark": mark})
            if page.quotes:
                finding.evidence = best_quotes(finding.evidence, page.quotes)
            result.findings.append(finding)
        result.total += 1
        if trend := stored.get("trend"):
            result.trends[trend] = result.trends.get(trend, 0) + 1
    if page.finding and not result.total:
        raise FindingNotFound(f"Run {head['runId']} has no finding {page.finding}.")
    result.counted_answer = with_references(result.answer, references.__getitem__)
    return result
