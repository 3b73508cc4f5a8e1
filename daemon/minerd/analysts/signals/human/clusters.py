"""Groups findings that no key has grouped, in time close to linear in their number."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from minerd.analysts.signals.grouping import grouped
from minerd.analysts.signals.human.terms import stems, subjects
from minerd.findings.finding import Finding

_ALIKE = 0.6
_RAREST_STEMS = 3
_LEADERS_PER_STEM = 8


def first_quote(finding: Finding) -> str:
    return finding.counted[0].quote


def occurrences(findings: Iterable[Finding]) -> set[tuple[str, int]]:
    return {(item.source, item.cycle) for finding in findings for item in finding.counted}


def by_subject(
    findings: Sequence[Finding],
) -> tuple[list[tuple[str, list[Finding]]], list[Finding]]:
    """Groups of one project whose members all name one subject, and the findings left over."""
    mentions: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    spelling: dict[tuple[str, str], str] = {}
    for finding in findings:
        for key, typed in subjects(first_quote(finding)).items():
            subject = (finding.evidence[0].project, key)
            mentions[subject].append(finding)
            spelling.setdefault(subject, typed)
    groups = []
    taken: set[str] = set()
    shared = [subject for subject, members in mentions.items() if len(members) > 1]
    for subject in sorted(shared, key=lambda subject: -len(mentions[subject])):
        members = [finding for finding in mentions[subject] if finding.id not in taken]
        if len(members) > 1 and len(occurrences(members)) > 1:
            groups.append((spelling[subject], members))
            taken.update(finding.id for finding in members)
    return groups, [finding for finding in findings if finding.id not in taken]


def by_wording(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Groups whose members each share most of their words with the group's commonest wording."""
    wordings = grouped(findings, lambda finding: stems(first_quote(finding)))
    frequency = Counter(stem for wording in wordings for stem in wording)
    groups: dict[frozenset[str], list[Finding]] = {}
    leaders: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
    for wording in sorted(wordings, key=lambda wording: -len(wordings[wording])):
        # Like wordings share a rare stem, so a few short lists replace comparing every pair.
        shared = (stem for stem in wording if frequency[stem] > 1)
        rarest = sorted(shared, key=lambda stem: (frequency[stem], stem))[:_RAREST_STEMS]
        candidates = (leader for stem in rarest for leader in leaders[stem])
        leader = next((other for other in candidates if _alike(wording, other)), wording)
        groups.setdefault(leader, []).extend(wordings[wording])
        if leader is wording:
            for stem in rarest:
                if len(leaders[stem]) < _LEADERS_PER_STEM:
                    leaders[stem].append(wording)
    return list(groups.values())


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= _ALIKE * (len(one) + len(other) - shared)
