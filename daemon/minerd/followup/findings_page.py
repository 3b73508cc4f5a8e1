"""A page of a completed run's findings, with the marks that they have now. It blocks."""

from pathlib import Path

from minerd.findings.ranking import best_quotes
from minerd.followup.marks import FollowUp
from minerd.publish.advice import proposed_rules
from minerd.publish.answer import counted_answer
from minerd.publish.findings_file import no_such_finding, number_in, read_findings
from minerd.publish.shelves import Shelves, is_background, is_dismissed, is_one_off
from minerd_protocol.findings import Finding, FindingFacts, FindingPage, FindingsParams


def findings_page(folder: Path, digest: str, page: FindingsParams) -> FindingPage:
    head, findings = read_findings(folder, digest)
    marks = FollowUp.read(folder).marks
    result = FindingPage.model_validate({**head, "total": 0})
    wanted = page.finding and (number_in(page.finding) or page.finding.strip().upper())
    ranking: list[FindingFacts] = []
    for number, stored in enumerate(findings, 1):
        facts = FindingFacts.model_validate({**stored, "number": number})
        facts.mark = marks.get(facts.id, facts.mark)
        ranking.append(facts)
        if wanted and wanted not in (facts.id, number):
            continue
        if page.recurring and (is_one_off(facts) or is_background(facts)):
            continue
        if is_dismissed(facts) and not (page.dismissed or wanted):
            result.hidden += 1
            continue
        if page.offset <= result.total < page.offset + page.limit:
            finding = Finding.model_validate({**stored, "number": number, "mark": facts.mark})
            if page.quotes:
                finding.evidence = best_quotes(finding.evidence, page.quotes)
            result.findings.append(finding)
        result.total += 1
        if facts.trend:
            result.trends[facts.trend] = result.trends.get(facts.trend, 0) + 1
    if page.finding and not result.total:
        raise no_such_finding(head["runId"], page.finding)
    result.counted_answer = counted_answer(result.answer, ranking)
    result.rules, result.more_rules = proposed_rules(ranking, result.answer)
    result.background = dict(Shelves(ranking).background)
    return result
