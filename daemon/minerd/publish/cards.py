"""Which findings get a card on the page, and which of their quotes. It blocks."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from minerd.cut.finished import Cut
from minerd.findings.finding import Evidence
from minerd.publish import charts
from minerd.publish.exchanges import exchanges, in_reading_order
from minerd.publish.published import PublishedFinding
from minerd.publish.rule_files import only_project
from minerd_protocol._wording.run_text import spread
from minerd_protocol.followup import Exchange

OPEN_QUOTES = 3  # A card shows so many, and folds the rest away.


@dataclass
class Card:
    finding: PublishedFinding
    chart: charts.Chart | None
    lower_bound: bool
    exchanges: list[Exchange] = field(default_factory=list)

    @property
    def is_on_another_disk(self) -> bool:
        project = only_project(self.finding.projects)
        return project is not None and not (os.path.isabs(project) and os.path.isdir(project))

    @property
    def spread_by_project(self) -> dict[str, str]:
        cycles: defaultdict[str, set[tuple[str, int]]] = defaultdict(set)
        for item in self.finding.counted:
            cycles[item.project].add((item.source, item.cycle))
        return {
            project: spread(len(own), len({source for source, _ in own}), {})
            for project, own in cycles.items()
        }


class Shelf:
    def __init__(
        self,
        findings: Sequence[PublishedFinding],
        most: int,
        card: Callable[[PublishedFinding], Card],
    ) -> None:
        """It takes the first in rank. But the first of each kind in each project may have up to
        half of the room, so that a filter has something to show."""
        filters = [(f.kind, tuple(sorted({e.project for e in f.counted}))) for f in findings]
        firsts: dict[tuple[str, str], int] = {}
        for rank, (kind, projects) in enumerate(filters):
            for project in projects:
                firsts.setdefault((kind, project), rank)
        sure = set(sorted(set(firsts.values()))[: most // 2])
        ranks = sorted(range(len(findings)), key=lambda rank: rank not in sure)
        self.cards = [card(findings[rank]) for rank in sorted(ranks[:most])]
        self.total = len(findings)
        # By kind and projects, the findings without a card too. The page's filters count with it.
        self.tally = Counter(filters)


def share_out_quotes(cut: Cut, cards: Sequence[Card], most: int) -> None:
    """Each card gets its first before any gets its second. Once their open quotes are dealt, each
    gets one for every project of its own, which the filter needs."""

    def turns(rank: int, evidence: list[Evidence]) -> Iterable[tuple[int, int, int, Evidence]]:
        seen = set()
        for turn, item in enumerate(in_reading_order(evidence)[:most]):
            yield turn if item.project in seen else min(turn, OPEN_QUOTES - 1), turn, rank, item
            seen.add(item.project)

    wanted = (each for n, card in enumerate(cards) for each in turns(n, card.finding.evidence))
    dealt = sorted(wanted, key=lambda each: each[:3])[:most]
    found = exchanges(cut, [item for *_, item in dealt])
    for (*_, rank, _), exchange in zip(dealt, found, strict=True):
        cards[rank].exchanges.append(exchange)
