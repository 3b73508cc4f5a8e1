"""Follows findings from one run to its repeat. The repeat keeps all that it needs of the earlier
run in `earlier.json`, so that one may be deleted."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import orjson

from minerd.base.run_format import stamped
from minerd.cut.finished import read_checked
from minerd.findings.finding import Finding
from minerd.findings.kinds import OF_THE_HUMANS_WORDS, SELF_CORRECTED
from minerd.followup.stored import EARLIER_FILE
from minerd.publish.cut_cycles import CutCycles
from minerd.publish.published import Published
from minerd_protocol.base import Model
from minerd_protocol.findings import EarlierRun, LapsedFinding, Mark, Trend

EARLIER = "earlier.json"

# An entry's session id, line and time, which stay as they are when its file is moved.
EntryPosition = tuple[str, int, int]


class EarlierFinding(LapsedFinding):
    key: str | None
    places: list[EntryPosition]


class EarlierRunSnapshot(Model):
    """All that a repeat needs of the run that it repeats."""

    run_id: str
    last_date: str | None
    findings: list[EarlierFinding]
    last_lines: dict[str, int]
    """How far each session was read."""
    groups: dict[str, int]
    """The first task of each session. Those that shared a task are cut together again."""

    @classmethod
    def read(cls, run: Path, digest: str) -> "EarlierRunSnapshot":
        path = run / EARLIER
        return cls.model_validate(EARLIER_FILE.decode(read_checked(path, digest), path))

    def encode(self) -> bytes:
        stored = EARLIER_FILE.named_fields(self.model_dump(mode="json"))
        return orjson.dumps(stamped(stored), option=orjson.OPT_APPEND_NEWLINE)


def snapshot(
    run_id: str,
    last_date: str | None,
    published: Published,
    cycles: CutCycles,
    own: EarlierRunSnapshot | None,
) -> EarlierRunSnapshot:
    """`own` is what this run inherited. A mark outlives a run that missed its finding."""
    ancestors = [
        EarlierFinding(
            **finding.model_dump(include={*LapsedFinding.model_fields, "key"}),
            places=[(item.session_id, item.line, item.time) for item in finding.counted],
        )
        for finding in published.findings
    ]
    if own and published.earlier:
        lapsed = {finding.id for finding in published.earlier.lapsed if finding.mark}
        ancestors += (
            each if ":" in each.id else each.model_copy(update={"id": f"{own.run_id}:{each.id}"})
            for each in own.findings
            if each.id in lapsed
        )
    return EarlierRunSnapshot(
        run_id=run_id,
        last_date=last_date,
        findings=ancestors,
        last_lines={source: each.last_line for source, each in cycles.sessions.items()},
        groups=cycles.first_tasks(),
    )


class Link(Model):
    """How a finding stands to those of the earlier run."""

    trend: Trend
    earlier_ids: list[str]
    mark: Mark | None


def link_to_earlier(
    published: Published, findings: Mapping[str, Finding], earlier: EarlierRunSnapshot
) -> None:
    """Gives each published finding its trend, and the mark that it carries over."""
    links, published.earlier = follow(earlier, [findings[each.id] for each in published.findings])
    published.findings = [f.model_copy(update=dict(links[f.id])) for f in published.findings]


def note_if_nothing_is_new(
    published: Published, cycles: CutCycles, earlier: EarlierRunSnapshot
) -> None:
    """With no history added, "not seen since" would pass for an improvement."""
    read = earlier.last_lines
    is_same = all(each.last_line <= read.get(source, 0) for source, each in cycles.sessions.items())
    if is_same and published.earlier:
        published.earlier.nothing_new = True
        for finding in (finding for finding in published.findings if finding.earlier_ids):
            finding.trend = None


def follow(
    earlier: EarlierRunSnapshot, findings: Sequence[Finding]
) -> tuple[dict[str, Link], EarlierRun]:
    by_key = _by_key(earlier.findings, findings)
    taken = {ancestors[0].id for ancestors in by_key.values()}
    links = by_key | _by_evidence(
        [each for each in earlier.findings if each.id not in taken],
        [finding for finding in findings if finding.id not in by_key],
    )
    followed = {ancestor.id for ancestors in links.values() for ancestor in ancestors}
    lapsed = [LapsedFinding(**dict(a)) for a in earlier.findings if a.id not in followed]
    return (
        {f.id: _link(f, links.get(f.id, []), earlier) for f in findings},
        EarlierRun(run_id=earlier.run_id, last_date=earlier.last_date, lapsed=lapsed),
    )


def _by_key(
    ancestors: list[EarlierFinding], findings: Sequence[Finding]
) -> dict[str, list[EarlierFinding]]:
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
    return "tool-failure" if finding.kind == SELF_CORRECTED else finding.kind, finding.key


def _by_evidence(
    ancestors: list[EarlierFinding], findings: list[Finding]
) -> dict[str, list[EarlierFinding]]:
    """Each finding's ancestors, the closest first. One message may show two problems, so a pair
    must share half of the smaller one's entries, and be the best match of one of the two."""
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
                likeness = overlap, same_kind, ancestor.title == finding.title
                pairs.append((likeness, -index, finding.id))
    links: dict[str, list[EarlierFinding]] = {}
    followed = set()
    for (_, same_kind, _), index, id in sorted(pairs, reverse=True):
        free = id not in links, index not in followed
        # Findings are merged and split, but only within a kind.
        if all(free) or (any(free) and same_kind):
            links.setdefault(id, []).append(ancestors[-index])
            followed.add(index)
    return links


def _link(finding: Finding, ancestors: list[EarlierFinding], earlier: EarlierRunSnapshot) -> Link:
    if not ancestors:
        return Link(trend="new", earlier_ids=[], mark=None)
    last_seen = max(time for ancestor in ancestors for *_, time in ancestor.places)
    # An old occurrence that a model notices only now does not make a problem continue.
    recurred = any(
        item.time > last_seen and item.line > earlier.last_lines.get(item.source, 0)
        for item in finding.counted
    )
    # A dismissal of some lesser part must not hide the whole.
    applied = (a.mark for a in ancestors if a.mark and a.mark.status == "applied")
    return Link(
        trend="continuing" if recurred else "not-seen-since",
        earlier_ids=[ancestor.id for ancestor in ancestors],
        mark=ancestors[0].mark or next(applied, None),
    )
