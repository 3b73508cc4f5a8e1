"""Each finding with all of its occurrences that are known, those in deleted sessions too. A
comparison is made of these, and a repeat inherits them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from minerd.followup.earlier import EarlierFinding
from minerd.followup.past import Past
from minerd.publish.cut_cycles import CutCycle, CutCycles
from minerd.publish.published import Published, PublishedFinding
from minerd.publish.shelves import is_one_off
from minerd_protocol.findings import LapseReason, Mark

# With any other reason, that a finding is absent says nothing of how often it occurs.
COUNTED_LAPSES = ("not-seen-since", "no-new-sessions")


@dataclass(slots=True)
class Track:
    id: str
    title: str
    kind: str
    mark: Mark | None
    cycles: set[CutCycle]
    lower_bound: bool
    # The first is the track's own. It has none if only an earlier run found it.
    findings: list[PublishedFinding] = field(default_factory=list)
    # It is set where the track stands for that finding, of which this run has little or nothing.
    ancestor: EarlierFinding | None = None
    lapse: LapseReason | None = None
    reach: int = 0  # The earlier runs through which it was followed.

    @property
    def is_applied(self) -> bool:
        return self.mark is not None and self.mark.status == "applied"

    @property
    def is_dismissed(self) -> bool:
        return self.mark is not None and self.mark.status == "dismissed"

    @property
    def is_counted(self) -> bool:
        return bool(self.findings) or self.lapse in COUNTED_LAPSES


def tracks_of(
    published: Published,
    cycles: CutCycles,
    past: Past | None,
    method: str,
    is_lower_bound: Callable[[PublishedFinding], bool],
) -> list[Track]:
    own = [
        Track(f.id, f.title, f.kind, f.mark, cycles.occurrences(f.evidence), is_lower_bound(f), [f])
        for f in published.findings
    ]
    if not (past and published.earlier):
        return own
    known = {finding.id: finding for finding in past.earlier.findings}
    lapsed = [_lapsed(known[each.id], each.reason, past) for each in published.earlier.lapsed]
    wanted = [t for t in lapsed if t.mark or (t.ancestor and t.ancestor.occurrences > 1)]
    return [*_with_inheritance(own, known, past, method), *wanted]


def _lapsed(ancestor: EarlierFinding, reason: LapseReason | None, past: Past) -> Track:
    id = ancestor.id if ":" in ancestor.id else f"{past.earlier.run_id}:{ancestor.id}"
    cycles, lower_bound = past.occurrences(ancestor), ancestor.lower_bound
    track = Track(id, ancestor.title, ancestor.kind, ancestor.mark, cycles, lower_bound)
    track.ancestor, track.lapse, track.reach = ancestor, reason, ancestor.reach + 1
    return track


def _with_inheritance(
    tracks: list[Track], known: dict[str, EarlierFinding], past: Past, method: str
) -> Iterator[Track]:
    """What is gone cannot be shared out, so where a finding fell apart its first heir stands for
    all of them. The one-offs among the others get no track."""
    heirs: defaultdict[str, list[Track]] = defaultdict(list)
    ancestors: defaultdict[str, list[EarlierFinding]] = defaultdict(list)
    for track in tracks:
        (finding,) = track.findings
        for each in (known[id] for id in finding.earlier_ids):
            # Counts by other rules are not those of this run, unless both name the same thing.
            is_alike = each.method == method or (finding.key and each.key == finding.key)
            if is_alike and each.reason in (None, *COUNTED_LAPSES):
                heirs[each.id].append(track)
                ancestors[track.id].append(each)
    folded = set()
    for track in tracks:
        if track.id in folded:
            continue
        own = [a for a in ancestors[track.id] if heirs[a.id][0] is track or not past.lost(a)]
        track.reach = own[0].reach + 1 if own else 0
        for ancestor in filter(past.lost, own):
            # With less history to go by, the analysis may miss some of those that are left.
            counted = past.occurrences(ancestor)
            track.cycles |= {cycle for cycle in counted if past.is_within(cycle, track.reach)}
            track.lower_bound |= ancestor.lower_bound
            if is_one_off(track.findings[0]) and not track.ancestor:
                track.title, track.ancestor = ancestor.title, ancestor
            for other in heirs[ancestor.id][1:]:
                track.cycles |= other.cycles
                if is_one_off(other.findings[0]) and other.mark == track.mark:
                    track.findings.append(other.findings[0])
                    folded.add(other.id)
        yield track
