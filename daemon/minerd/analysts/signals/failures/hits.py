"""A rule reports each place where it sees something. Here these places become findings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from minerd.cut.passage import Passage
from minerd.findings.finding import Citation, Claim, Draft

# Occurrences are counted in cycles, so more quotes from one cycle would only add bulk.
QUOTES_PER_CYCLE = 3


@dataclass(slots=True, frozen=True)
class Hit:
    """One place that shows a claim. Hits with the same key become one finding, which takes the
    first one's words, so a claim may say nothing that its key does not determine."""

    claim: Claim
    passage: Passage
    quote: str


def drafts_of(hits: Iterable[Hit]) -> list[Draft]:
    drafts: dict[str | None, Draft] = {}
    quoted: Counter[tuple[str | None, int]] = Counter()
    for hit in hits:
        claim, passage = hit.claim, hit.passage
        if claim.key not in drafts:
            drafts[claim.key] = Draft(
                claim.title, claim.kind, claim.prose, claim.proposal, claim.key
            )
        quoted[claim.key, passage.cycle] += 1
        if quoted[claim.key, passage.cycle] <= QUOTES_PER_CYCLE:
            drafts[claim.key].citations.append(Citation(passage.label, hit.quote))
    return list(drafts.values())
