"""The proposals that the terminal, the summary and the report lead with, in rank order."""

from collections.abc import Sequence

from minerd.findings.kinds import STANDING_ORDER
from minerd.findings.sections import FINDING_ID
from minerd.publish.shelves import F, Shelves
from minerd_protocol._wording.run_text import TOP_FINDINGS
from minerd_protocol.findings import FindingFacts, RuleGroup

_RULES = 7
# What was ordered for good is seldom said twice, so such rules would never be among the first.
_STANDING_ORDERS = 2


def foremost(findings: Sequence[F]) -> list[F]:
    """The findings to lead with: those that recur, unless the user has dealt with them."""
    return [finding for finding in Shelves(findings).recurring if not finding.mark][:TOP_FINDINGS]


def proposed_rules(findings: Sequence[FindingFacts], answer: str) -> tuple[list[RuleGroup], int]:
    """The foremost, and how many more there are. Those of the findings that the answer names are
    sure of a place."""
    open_ = [(f, f.proposal) for f in _open(findings) if f.proposal and not f.skill]
    rules = list(dict.fromkeys(rule for _, rule in open_))
    named = set(FINDING_ID.findall(answer))
    first = [rule for f, rule in open_ if f.id in named]
    orders = [rule for f, rule in open_ if STANDING_ORDER in (f.kind, *f.kinds)]
    first += [rule for rule in orders if rule not in first][:_STANDING_ORDERS]
    chosen = set(list(dict.fromkeys(first + rules))[:_RULES])
    groups: dict[tuple[str, ...], RuleGroup] = {}
    for finding, rule in (each for each in open_ if each[1] in chosen):
        is_users_own = len(finding.projects) > 1 or finding.projects == [""]
        fresh = RuleGroup(files=finding.files, is_users_own=is_users_own, rules=[])
        if rule not in (group := groups.setdefault(tuple(finding.files), fresh)).rules:
            group.rules.append(rule)
    return list(groups.values()), len(rules) - len(chosen)


def proposed_skills(findings: Sequence[F]) -> list[F]:
    """What one session asked for is no habit yet. Its skill stays with its finding."""
    return [f for f in _open(findings) if f.skill and f.sessions > 1]


def marked_twins(findings: Sequence[F]) -> dict[str, F]:
    """By the id of a finding without a mark, one that has a mark and proposes the same."""
    marked = {_gist(f): f for f in reversed(findings) if f.mark and f.proposal}
    return {f.id: marked[_gist(f)] for f in findings if not f.mark and _gist(f) in marked}


def _gist(finding: FindingFacts) -> str:
    if finding.skill:
        return f"/{finding.skill.name}"
    return " ".join((finding.proposal or "").replace("`", "").casefold().split()).rstrip(".!")


def _open(findings: Sequence[F]) -> list[F]:
    twins = marked_twins(findings)
    return [
        finding
        for finding in Shelves(findings).recurring
        if finding.status in (None, "new")
        and not (finding.rule or finding.mark or finding.id in twins)
    ]
