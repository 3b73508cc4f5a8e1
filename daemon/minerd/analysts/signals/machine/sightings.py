"""A rule reports each place where it sees something. Here these places become findings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from minerd.cut.passage import Passage
from minerd.findings.finding import Citation, Claim, Draft

# Occurrences are counted in cycles, so more quotes from one cycle would only add bulk.
QUOTES_PER_CYCLE = 3


@dataclass(slots=True, frozen=True)
class Sighting:
    claim: Claim  # Its words follow from its key alone, so they are true of all that share the key.
    passage: Passage
    quote: str


def drafts_of(sightings: Iterable[Sighting]) -> list[Draft]:
    drafts: dict[str | None, Draft] = {}
    quoted: Counter[tuple[str | None, int]] = Counter()
    for sighting in sightings:
        claim, passage = sighting.claim, sighting.passage
        if claim.key not in drafts:
            drafts[claim.key] = Draft(
                claim.title, claim.kind, claim.prose, claim.proposal, claim.key
            )
        quoted[claim.key, passage.cycle] += 1
        if quoted[claim.key, passage.cycle] <= QUOTES_PER_CYCLE:
            drafts[claim.key].citations.append(Citation(passage.label, sighting.quote))
    return list(drafts.values())
