"""Writes `report.html`. It blocks."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from minerd.cut.text import shorten
from minerd.findings.sections import FINDING_ID
from minerd.publish import advice, charts
from minerd.publish.answer import open_and_settled, references
from minerd.publish.before_after import comparison_values
from minerd.publish.cards import OPEN_QUOTES, Card, Shelf, share_out_quotes
from minerd.publish.cut_cycles import CutCycles
from minerd.publish.markup import render_html
from minerd.publish.published import Published, PublishedFinding
from minerd.publish.run_facts import RunFacts, coverage_values
from minerd.publish.seal import write_sealed
from minerd.publish.shelves import Shelves
from minerd.tasks.rounds import Author
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text, run_text
from minerd_protocol.followup import Comparison

MOST_BYTES = 9_000_000
_ANSWER_CHARACTERS = 20_000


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
    name = (_short_names([*run.projects, *cited]) | run.cycles.project_names).__getitem__

    def card(finding: PublishedFinding) -> Card:
        chart = calendar.chart(run.cycles.occurrences(finding.evidence))
        return Card(finding, chart, finding.is_lower_bound(run.authors))

    placed = Shelves(published.findings)
    shelves = {
        "recurring": Shelf(placed.main, room.recurring, card),
        "failures": Shelf(placed.failures, room.listed, card),
        "one_offs": Shelf(placed.one_offs, room.listed, card),
        "dismissed": Shelf(placed.dismissed, room.listed, card),
    }
    cards = [card for shelf in shelves.values() for card in shelf.cards]
    share_out_quotes(facts.cut, cards, room.quotes)
    with_findings = {p for shelf in shelves.values() for _, own in shelf.tally for p in own}
    earlier = published.earlier and as_dict(published.earlier)
    trends = Counter(finding.trend for finding in placed.recurring)

    def local(moment: datetime, form: str = "%Y-%m-%d") -> str:
        return moment.astimezone(where).strftime(form)

    return render_html(
        "page.html.j2",
        **coverage_values(facts, run.authors),
        **shelves,
        **comparison_values(run.comparison, run.add_intervals),
        **_opening_values(published),
        on_page={card.finding.id for card in cards},
        run_id=facts.run_id,
        background=run_text.background(placed.background),
        twins=advice.marked_twins(published.findings),
        dropped=published.dropped,
        unsynthesised=set(published.unsynthesised),
        since_earlier=earlier and comparison_text.since_earlier(earlier, trends),
        lapsed=comparison_text.lapsed(earlier) if earlier else [],
        kinds=Counter(finding.kind for finding in placed.recurring + placed.one_offs),
        # The script knows a project by a number, which no mark changes.
        projects={project: number for number, project in enumerate(cited)},
        choices=sorted(with_findings, key=lambda project: (name(project).casefold(), project)),
        name=name,
        open_quotes=OPEN_QUOTES,
        calendar=calendar,
        quotes_shown=sum(len(card.exchanges) for card in cards),
        quotes_total=sum(len(finding.evidence) for finding in published.findings),
        listed=room.listed,
        local=local,
        ratio_position=charts.ratio_position,
    )


def _opening_values(published: Published) -> dict[str, Any]:
    findings = published.findings
    answer, settled = open_and_settled(shorten(published.answer, _ANSWER_CHARACTERS), findings)
    rules, more_rules = advice.proposed_rules(findings, published.answer)
    is_used_up = settled and not any(map(FINDING_ID.search, answer))
    return {
        "answer": answer,
        "settled": settled,
        "references": references(published.answer, findings),
        "foremost": advice.foremost(findings) if is_used_up or not answer else [],
        "marked": [finding for finding in findings if finding.mark],
        "rules": rules,
        "more_rules": more_rules,
        "findings": findings,
        "skills": advice.proposed_skills(findings),
    }


def _short_names(projects: Iterable[str]) -> dict[str, str]:
    """For a cut that has no names: a folder's own, or its path where another has the same."""
    names = {project: PurePosixPath(project.replace("\\", "/")).name for project in projects}
    uses = Counter(names.values())
    return {p: name if name and uses[name] == 1 else p or "unknown" for p, name in names.items()}
