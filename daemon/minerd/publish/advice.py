"""The proposals that the terminal, the summary and the report lead with, in rank order."""

from collections.abc import Sequence

from minerd.findings.kinds import STANDING_ORDER
from minerd.findings.sections import FINDING_ID
from minerd.publish.shelves import F
from minerd_protocol.findings import FindingFacts, RuleGroup

_RULES = 7
# What was ordered for good is seldom said twice, so such rules would never be among the first.
_STANDING_ORDERS = 2


def proposed_rules(recurring: Sequence[FindingFacts], answer: str) -> tuple[list[RuleGroup], int]:
    """The foremost, and how many more there are. Those of the findings that the answer names are
    sure of a place."""
    open_ = [(f, f.proposal) for f in recurring if f.proposal and _is_open(f) and not f.skill]
    rules = list(dict.fromkeys(rule for _, rule in open_))
    named = set(FINDING_ID.findall(answer))
    foremost = [rule for f, rule in open_ if f.id in named]
    orders = [rule for f, rule in open_ if STANDING_ORDER in (f.kind, *f.kinds)]
    foremost += [rule for rule in orders if rule not in foremost][:_STANDING_ORDERS]
    chosen = set(list(dict.fromkeys(foremost + rules))[:_RULES])
    groups: dict[tuple[str, ...], RuleGroup] = {}
    for finding, rule in (each for each in open_ if each[1] in chosen):
        is_users_own = len(finding.projects) > 1 or finding.projects == [""]
        fresh = RuleGroup(files=finding.files, is_users_own=is_users_own, rules=[])
        if rule not in (group := groups.setdefault(tuple(finding.files), fresh)).rules:
            group.rules.append(rule)
    return list(groups.values()), len(rules) - len(chosen)


def proposed_skills(recurring: Sequence[F]) -> list[F]:
    """What one session asked for is no habit yet. Its skill stays with its finding."""
    return [f for f in recurring if f.skill and f.sessions > 1 and _is_open(f)]


def _is_open(finding: FindingFacts) -> bool:
    return finding.status in (None, "new") and not finding.rule and not finding.mark
