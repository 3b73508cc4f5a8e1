"""Writes `summary.md`. It blocks."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from minerd.base import disk
from minerd.base.templates import render
from minerd.base.timeframe import day
from minerd.cut.phrases import INTERRUPTED
from minerd.findings.finding import Evidence
from minerd.findings.kinds import CHORE, REQUEST, STANDING_ORDER
from minerd.findings.ranking import best_quotes
from minerd.publish import advice
from minerd.publish.answer import counted_answer
from minerd.publish.published import Published, PublishedFinding
from minerd.publish.run_facts import RunFacts, coverage_values, is_rule_based
from minerd.publish.shelves import Shelves
from minerd.tasks.rounds import Author
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text, run_text

SUMMARY = "summary.md"

_QUOTES = 3
# Beyond these, a summary is no longer read. findings.json has all.
_FINDINGS_IN_FULL = 100
_LISTED = 200
_FAILURES = 5


def write_summary(facts: RunFacts, published: Published, authors: Mapping[str, Author]) -> str:
    """Returns the digest."""
    return disk.write(facts.run / SUMMARY, _summary(facts, published, authors).encode())


def _summary(facts: RunFacts, published: Published, authors: Mapping[str, Author]) -> str:
    shelves = Shelves(published.findings)
    recurring = shelves.recurring
    findings = recurring + shelves.one_offs
    rules, more_rules = advice.proposed_rules(published.findings, published.answer)
    dropped: dict[str, list[str]] = {}
    for each in published.dropped:
        dropped.setdefault(each.reason, []).append(each.id)
    earlier = published.earlier and as_dict(published.earlier)
    trends = Counter(finding.trend for finding in recurring)
    text = render(
        "publish/templates/summary.md.j2",
        **coverage_values(facts, authors),
        answer=counted_answer(published.answer, published.findings),
        in_force=[f for f in findings if f.rule_in_force],
        background=run_text.background(shelves.background),
        rules=rules,
        more_rules=more_rules,
        skills=advice.proposed_skills(published.findings),
        recurring=shelves.main[:_FINDINGS_IN_FULL],
        more_recurring=len(shelves.main[_FINDINGS_IN_FULL:]),
        foremost=advice.foremost(published.findings),
        failures=shelves.failures[:_FAILURES],
        more_failures=len(shelves.failures[_FAILURES:]),
        one_offs=shelves.one_offs,
        dismissed=shelves.dismissed,
        since_earlier=earlier and comparison_text.since_earlier(earlier, trends),
        lapsed=comparison_text.lapsed(earlier) if earlier else [],
        why_lapsed=comparison_text.why_lapsed,
        follow_up=_trend_and_mark,
        dropped=dropped,
        dropped_proposals=[each for each in published.dropped if each.proposal],
        unsynthesised=set(published.unsynthesised),
        listed=_LISTED,
        interrupted=INTERRUPTED,
        several_projects=len({project for f in findings for project in f.projects}) > 1,
        quotes=_quotes,
        provocation=partial(_provocation, authors=authors),
        day=partial(day, where=facts.zone),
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


def _provocation(
    finding: PublishedFinding, item: Evidence, authors: Mapping[str, Author]
) -> str | None:
    """What a model cited from just before the human's words, or else what the agent did last.
    Nothing provokes a plain request."""
    cited = [
        other.quote
        for other in finding.evidence
        if other.context
        and item.speaker == "human" != other.speaker
        and other.source == item.source
        and other.line < item.line
        and other.cycle >= item.cycle - 1
    ]
    if cited and not is_rule_based(authors[item.task]):
        return cited[-1]
    is_unprovoked = item.kind in (REQUEST, STANDING_ORDER, CHORE)
    return None if is_unprovoked or item.quote in (item.before or "") else item.before


def _trend_and_mark(finding: PublishedFinding) -> str:
    return comparison_text.trend_and_mark(as_dict(finding))
