"""A rule reports each place where it sees something. Here these places become findings."""

from collections.abc import Iterable
from dataclasses import dataclass

from minerd.cut.passage import Passage
from minerd.findings.finding import Citation, Claim, Draft, Finding

TOO_RARE = "it did not recur often enough"


@dataclass(slots=True, frozen=True)
class Hit:
    """One place that shows a claim. Hits with the same key become one finding, which takes the
    first one's words, so a claim may say nothing that its key does not determine."""

    claim: Claim
    passage: Passage
    quote: str
    context: tuple[Citation, ...] = ()


def drafts_of(hits: Iterable[Hit]) -> list[Draft]:
    drafts: dict[str | None, Draft] = {}
    quoted: set[tuple[str | None, int]] = set()
    for hit in hits:
        claim, passage = hit.claim, hit.passage
        if claim.key not in drafts:
            drafts[claim.key] = Draft(claim.title, claim.kind, key=claim.key)
        # Occurrences are counted in cycles, so more quotes from one would only add bulk.
        if (claim.key, passage.cycle) not in quoted:
            quoted.add((claim.key, passage.cycle))
            drafts[claim.key].citations += (Citation(passage.label, hit.quote), *hit.context)
    return list(drafts.values())


def sessions_of(findings: Iterable[Finding]) -> set[str]:
    return {evidence.source for finding in findings for evidence in finding.counted}
