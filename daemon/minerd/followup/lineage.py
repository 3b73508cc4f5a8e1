"""Follows findings from one run to its repeat, and says why some cannot be followed."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from minerd.analysts.signals.failures.tool_failures import KIND as TOOL_FAILURE
from minerd.analysts.signals.failures.tool_failures import problem_of
from minerd.cut.finished import Cut
from minerd.findings.finding import Claim, Finding
from minerd.findings.kinds import OF_THE_HUMANS_WORDS, SELF_CORRECTED
from minerd.followup.earlier import EarlierFinding, EntryPosition
from minerd.followup.gist import gist_of, gists_of, likeness, says, sentences_in, wording_of
from minerd.followup.past import Past
from minerd.followup.tracks import COUNTED_LAPSES
from minerd.publish.published import Published
from minerd.publish.run_facts import RunFacts
from minerd.tasks.rounds import MergedFindings
from minerd_protocol.base import Model
from minerd_protocol.findings import EarlierRun, LapsedFinding, LapseReason, Mark, Trend

# Each finding's ancestors, the closest first.
Links = dict[str, list[EarlierFinding]]


class Link(Model):
    """How a finding stands to those of the earlier run."""

    trend: Trend | None
    earlier_ids: list[str]
    mark: Mark | None


def link_to_earlier(
    published: Published, merged: MergedFindings, past: Past, method: str, facts: RunFacts
) -> None:
    """Gives each published finding its trend, and the mark that it carries over."""
    earlier, findings = past.earlier, [merged.findings[each.id] for each in published.findings]
    faded = {each.id for each in earlier.findings if past.lost(each)}
    links = follow(earlier.findings, findings, faded)
    for at, finding in enumerate(findings):
        own = links.get(finding.id, [])
        ancestors = links[finding.id] = [a for a in own if not _is_shard(finding, a, method)]
        link = link_of(finding, ancestors, past.last_lines)
        # With no work in which it could have recurred, "not seen since" would pass for a cure.
        if link.trend == "not-seen-since" and not _had_a_chance(ancestors, finding.projects, past):
            link.trend = None
        published.findings[at] = published.findings[at].model_copy(update=dict(link))
    followed = {ancestor.id for ancestors in links.values() for ancestor in ancestors}
    lapsed = [each for each in earlier.findings if each.id not in followed]
    dropped = _last_seen_by_subject(finding for finding, _ in merged.dropped)
    reasons = {each.id: _why_lapsed(each, past, method, dropped) for each in lapsed}
    counted = [each for each in lapsed if reasons[each.id] in COUNTED_LAPSES]
    reasons.update(dict.fromkeys(_said_since(counted, facts.cut), "unreported"))
    idle = past.idle_among(facts.coverage["projects"])
    published.earlier = EarlierRun(
        run_id=earlier.run_id,
        last_date=earlier.last_date,
        lapsed=[LapsedFinding.model_validate({**dict(f), "reason": reasons[f.id]}) for f in lapsed],
        nothing_new=past.nothing_new,
        gone=past.gone_sessions(facts.zone),
        other_analysis=earlier.method != method,
        missing_folders=[folder for folder in idle if not os.path.isdir(folder)],
    )


def _is_shard(finding: Finding, ancestor: EarlierFinding, method: str) -> bool:
    """Where other rules saw one theme and these see single remarks, the theme is no longer looked
    for. That none of those remarks came again says nothing of it. A dismissal may still hold."""
    is_dismissed = ancestor.mark is not None and ancestor.mark.status == "dismissed"
    fell_apart = finding.occurrences == 1 < ancestor.occurrences
    return fell_apart and ancestor.method != method and not is_dismissed


def _last_seen(ancestors: Iterable[EarlierFinding]) -> int:
    return max(time for ancestor in ancestors for *_, time in ancestor.places)


def _had_a_chance(ancestors: list[EarlierFinding], projects: Collection[str], past: Past) -> bool:
    before = {cycle.project for ancestor in ancestors for cycle in past.occurrences(ancestor)}
    return past.has_new_work({*projects, *before}, _last_seen(ancestors))


def _last_seen_by_subject(findings: Iterable[Finding]) -> dict[tuple[str, str | None], int]:
    times: dict[tuple[str, str | None], int] = {}
    for finding in (finding for finding in findings if finding.key):
        subject = _subject(finding)
        times[subject] = max([times.get(subject, 0), *(item.time for item in finding.counted)])
    return times


def _why_lapsed(
    finding: EarlierFinding, past: Past, method: str, dropped: Mapping[tuple[str, str | None], int]
) -> LapseReason:
    """The history from before is read again, so a finding that was cured is still found in it.
    Only the loss of that history makes its absence worth anything."""
    if finding.reason and finding.reason not in COUNTED_LAPSES:
        return finding.reason
    if finding.method != method:
        return "other-analysis"
    lost = past.lost(finding)
    left = {cycle.source for cycle in past.occurrences(finding) - lost}
    # One session is too little for most findings to be reported.
    if not lost or len(left) > 1 or dropped.get(_subject(finding), 0) > _last_seen([finding]):
        return "unreported"
    return "not-seen-since" if _had_a_chance([finding], (), past) else "no-new-sessions"


def _said_since(findings: list[EarlierFinding], cut: Cut) -> set[str]:
    """An analysis reports only what stands out, so its silence is checked against the prompts."""
    waiting = [
        (finding.id, gist, _last_seen([finding]))
        for finding in findings
        for gist in gists_of(finding.gist, finding.key)
        if gist
    ]
    return {
        id
        for time, wording in (sentences_in(cut) if waiting else ())
        for id, gist, last_seen in waiting
        if time > last_seen and says(wording, gist)
    }


def follow(
    ancestors: list[EarlierFinding], findings: Sequence[Finding], faded: Collection[str] = ()
) -> Links:
    """`faded` are the ancestors that have lost some of their sessions."""
    links = _by_key(ancestors, findings)
    taken = {own[0].id for own in links.values()}
    links |= _by_evidence(
        [each for each in ancestors if each.id not in taken],
        [finding for finding in findings if finding.id not in links],
    )
    taken |= {each.id for f in findings if f.occurrences > 1 for each in links.get(f.id, ())}
    return links | _by_wording(
        [each for each in ancestors if each.id in faded and each.id not in taken],
        [finding for finding in findings if finding.id not in links],
    )


def _by_key(ancestors: list[EarlierFinding], findings: Sequence[Finding]) -> Links:
    """A key that several findings of one run have names none of them."""
    before = Counter(_subject(each) for each in ancestors)
    present = Counter(_subject(each) for each in findings)
    named = {_subject(each): each for each in ancestors if each.key}
    return {
        finding.id: [named[subject]]
        for finding in findings
        if (subject := _subject(finding)) in named and before[subject] == present[subject] == 1
    }


def _subject(finding: EarlierFinding | Finding) -> tuple[str, str | None]:
    """Older runs have the agent's slips among their tool failures, under the same keys."""
    if finding.key and finding.kind in (TOOL_FAILURE, SELF_CORRECTED):
        return TOOL_FAILURE, problem_of(Claim(finding.title, finding.kind, key=finding.key))
    return finding.kind, finding.key


def _by_evidence(ancestors: list[EarlierFinding], findings: list[Finding]) -> Links:
    """One message may show two problems, so a pair must share half of the smaller one's entries,
    and be the best match of one of the two."""
    citing: defaultdict[EntryPosition, list[int]] = defaultdict(list)
    for index, ancestor in enumerate(ancestors):
        for place in set(ancestor.places):
            citing[place].append(index)
    pairs = []
    for finding in findings:
        places = {(e.session_id, e.line, e.time) for e in finding.counted} & citing.keys()
        for index, shared in Counter(i for place in places for i in citing[place]).items():
            ancestor, size = ancestors[index], len(set(ancestors[index].places))
            same_kind = ancestor.kind == finding.kind
            # A model may name the kind otherwise the second time. Rules, which give keys, do so
            # only for the human's words, whose kind follows from how each was said.
            same_kind |= {ancestor.kind, finding.kind} <= OF_THE_HUMANS_WORDS
            comparable = same_kind or not (ancestor.key and finding.key)
            if comparable and 2 * shared >= min(size, len(places)):
                overlap = shared / (size + len(places) - shared)
                closeness = overlap, same_kind, ancestor.title == finding.title
                pairs.append((closeness, -index, finding.id))
    links: Links = {}
    followed = set()
    for (_, same_kind, _), index, id in sorted(pairs, reverse=True):
        free = id not in links, index not in followed
        # Findings are merged and split, but only within a kind.
        if all(free) or (any(free) and same_kind):
            links.setdefault(id, []).append(ancestors[-index])
            followed.add(index)
    return links


def _by_wording(ancestors: list[EarlierFinding], findings: list[Finding]) -> Links:
    """With no session in common, a problem that goes on would seem to be one cured and one new.
    The rules' titles are all much alike, so only a model's are compared."""
    ancestors = [each for each in ancestors if each.occurrences > 1 or each.mark]
    titles = [wording_of(each.title) if each.lower_bound else set() for each in ancestors]
    links = {}
    for finding in findings if ancestors else ():
        gist, title = gist_of(finding.evidence), set() if finding.key else wording_of(finding.title)
        scores = [
            max(likeness(gist, each.gist), likeness(title, own))
            for each, own in zip(ancestors, titles, strict=True)
        ]
        best = ancestors[scores.index(score := max(scores))]
        # A habit may have gained a term or two. A single remark has many that mean nothing.
        if score > 0.5 or (score == 0.5 and finding.occurrences > 1 and says(gist, best.gist)):
            links[finding.id] = [best]
    return links


def link_of(
    finding: Finding, ancestors: list[EarlierFinding], last_lines: Mapping[str, int]
) -> Link:
    if not ancestors:
        return Link(trend="new", earlier_ids=[], mark=None)
    last_seen = _last_seen(ancestors)
    # An old occurrence that a model notices only now does not make a problem continue.
    recurred = any(
        item.time > last_seen and item.line > last_lines.get(item.source, 0)
        for item in finding.counted
    )
    # A dismissal of some lesser part must not hide the whole.
    applied = (a.mark for a in ancestors if a.mark and a.mark.status == "applied")
    return Link(
        trend="continuing" if recurred else "not-seen-since",
        earlier_ids=[ancestor.id for ancestor in ancestors],
        mark=ancestors[0].mark or next(applied, None),
    )
