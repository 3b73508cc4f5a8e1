"""Writes `report.html`. It blocks."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from minerd.publish import advice, charts
from minerd.publish.answer import references
from minerd.publish.cut_cycles import CutCycles
from minerd.publish.exchanges import exchanges, in_reading_order
from minerd.publish.markup import render_html
from minerd.publish.published import Published, PublishedFinding
from minerd.publish.run_facts import RunFacts, coverage_values
from minerd.publish.seal import write_sealed
from minerd.publish.shelves import Shelves
from minerd.tasks.rounds import Author
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text, run_text
from minerd_protocol.followup import Comparison, Exchange

MOST_BYTES = 9_000_000
_COMPARED = 12
# Rows that all say "too little data" must not push the findings off the screen.
_UNTESTED = 4


@dataclass(frozen=True)
class ReportContent:
    facts: RunFacts
    published: Published
    authors: Mapping[str, Author]  # By task.
    cycles: CutCycles
    projects: list[str]
    comparison: Comparison
    # An interval is dear, so the comparison gets one only for each finding that the page shows.
    add_intervals: Callable[[Collection[str]], None]
    made_from: str  # The digest that the page is sealed with.


@dataclass(frozen=True)
class _Room:
    """What a page holds at most. Beyond this a browser gets slow, and nobody reads on."""

    recurring: int = 200
    listed: int = 200  # Each of the closed shelves and the lists of the appendix.
    quotes: int = 1200

    def halved(self) -> "_Room":
        return _Room(self.recurring // 2, self.listed // 2, self.quotes // 2)


@dataclass
class _Card:
    finding: PublishedFinding
    weeks: list[charts.Week]
    projects: list[int]
    lower_bound: bool
    exchanges: list[Exchange] = field(default_factory=list)


@dataclass
class _Shelf:
    cards: list[_Card]
    total: int


def write_report(run: ReportContent) -> None:
    room = _Room()
    # Text that is all markup, or all emoji, takes several times the usual space.
    while len(page := _render(run, room).encode()) > MOST_BYTES and room.quotes:
        room = room.halved()
    write_sealed(run.facts.run, page, run.made_from)


def _render(run: ReportContent, room: _Room) -> str:
    facts, published, where = run.facts, run.published, run.facts.zone
    calendar = charts.Calendar(run.cycles.cycles, where)
    cited = sorted({item.project for finding in published.findings for item in finding.evidence})
    projects = {project: number for number, project in enumerate(cited)}

    def card(finding: PublishedFinding) -> _Card:
        own = {projects[item.project] for item in finding.counted}
        weeks = calendar.weeks(run.cycles.occurrences(finding.evidence))
        return _Card(finding, weeks, sorted(own), finding.is_lower_bound(run.authors))

    def shelf(findings: list[PublishedFinding], most: int) -> _Shelf:
        return _Shelf(list(map(card, findings[:most])), len(findings))

    placed = Shelves(published.findings)
    recurring = placed.recurring
    shelves = {
        "recurring": shelf(placed.main, room.recurring),
        "failures": shelf(placed.failures, room.listed),
        "one_offs": shelf(placed.one_offs, room.listed),
        "dismissed": shelf(placed.dismissed, room.listed),
    }
    cards = [card for shelf in shelves.values() for card in shelf.cards]
    _share_out_quotes(run, cards, room.quotes)
    earlier = published.earlier and as_dict(published.earlier)
    rules, more_rules = advice.proposed_rules(recurring, published.answer)
    trends = Counter(finding.trend for finding in recurring)

    def local(moment: datetime, form: str = "%Y-%m-%d") -> str:
        return moment.astimezone(where).strftime(form)

    return render_html(
        "page.html.j2",
        **coverage_values(facts, run.authors),
        **shelves,
        **_comparison_values(run),
        on_page={card.finding.id for card in cards},
        references=references(published.answer, published.findings),
        run_id=facts.run_id,
        answer=published.answer,
        foremost=recurring[: run_text.TOP_FINDINGS],
        background=run_text.background(placed.background),
        rules=rules,
        more_rules=more_rules,
        skills=advice.proposed_skills([card.finding for card in shelves["recurring"].cards]),
        dropped=published.dropped,
        unsynthesised=set(published.unsynthesised),
        since_earlier=earlier and comparison_text.since_earlier(earlier, trends),
        lapsed=comparison_text.lapsed(earlier) if earlier else [],
        kinds=Counter(c.finding.kind for c in cards if not c.finding.is_dismissed),
        projects=projects,
        name=(_short_names([*run.projects, *cited]) | run.cycles.project_names).__getitem__,
        calendar=calendar,
        quotes_shown=sum(len(card.exchanges) for card in cards),
        quotes_total=sum(len(finding.evidence) for finding in published.findings),
        listed=room.listed,
        local=local,
        ratio_position=charts.ratio_position,
    )


def _share_out_quotes(run: ReportContent, cards: list[_Card], most: int) -> None:
    """Each finding gets its first before any gets its second."""
    turns = sorted(
        (
            (turn, rank, item)
            for rank, card in enumerate(cards)
            for turn, item in enumerate(in_reading_order(card.finding.evidence)[:most])
        ),
        key=lambda each: each[:2],
    )[:most]
    found = exchanges(run.facts.cut, [item for *_, item in turns])
    for (_, rank, _), exchange in zip(turns, found, strict=True):
        cards[rank].exchanges.append(exchange)


def _comparison_values(run: ReportContent) -> dict[str, Any]:
    """An instruction file that last changed outside the run is no split that anybody asked for."""
    comparison = run.comparison
    idle = {
        index
        for index, split in enumerate(comparison.splits)
        if split.basis == "instructions" and not (split.before.cycles and split.after.cycles)
    }
    document = as_dict(comparison)
    rows = [row for row in document["findings"] if row["split"] not in idle]
    most = _COMPARED if comparison.tested else _UNTESTED
    listing = comparison_text.listing({**document, "findings": rows}, most)
    shown = {row["id"]: row for _, listed in listing for row in listed}
    run.add_intervals(shown)
    for row in comparison.findings:
        if row.id in shown and row.interval:
            shown[row.id]["interval"] = as_dict(row.interval)
    unlisted = len(comparison.findings) - len(shown)
    return {
        "listing": listing,
        "notes": comparison_text.left_out(document, unlisted) + comparison.notes,
        "compared": {row["id"]: (row, comparison.splits[row["split"]]) for row in rows},
    }


def _short_names(projects: Iterable[str]) -> dict[str, str]:
    """For a cut that has no names: a folder's own, or its path where another has the same."""
    names = {project: PurePosixPath(project.replace("\\", "/")).name for project in projects}
    uses = Counter(names.values())
    return {p: name if name and uses[name] == 1 else p or "unknown" for p, name in names.items()}
