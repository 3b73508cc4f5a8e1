"""What the summary and the report lead with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from minerd.findings.kinds import STANDING_ORDER
from minerd.findings.sections import FINDING_ID
from minerd.publish.answer import reference
from minerd.publish.published import Published, PublishedFinding

_RULES = 7
# What was ordered for good is seldom said twice, so such rules would never be among the first.
_STANDING_ORDERS = 2


@dataclass
class RuleGroup:
    """The proposed rules that belong in the same files. An older run names none."""

    files: list[str]
    is_users_own: bool
    rules: list[str] = field(default_factory=list)


def references(published: Published) -> dict[str, str]:
    """What stands in the answer for each id that it has."""
    listed = (f for f in published.findings if not (f.is_one_off or f.is_dismissed))
    numbers = {finding.id: number for number, finding in enumerate(listed, 1)}
    named = set(FINDING_ID.findall(published.answer))
    return {
        f.id: reference(numbers.get(f.id), f.occurrences, f.sessions, f.kinds)
        for f in published.findings
        if f.id in named
    }


def proposed_rules(
    recurring: Sequence[PublishedFinding], answer: str
) -> tuple[list[RuleGroup], int]:
    """The foremost, and how many more there are. Those of the findings that the answer names are
    sure of a place. Where there is an answer, its author has also ordered the findings."""
    open_ = [f for f in recurring if _is_open(f) and not f.skill]
    rules = list(dict.fromkeys(finding.proposal for finding in open_))
    named = set(FINDING_ID.findall(answer))
    foremost = [finding.proposal for finding in open_ if finding.id in named]
    orders = [f.proposal for f in open_ if answer and STANDING_ORDER in (f.kinds or ())]
    foremost += [rule for rule in orders if rule not in foremost][:_STANDING_ORDERS]
    foremost += rules if answer else _best_supported(open_)
    chosen = set(list(dict.fromkeys(foremost))[:_RULES])
    groups: dict[tuple[str, ...], RuleGroup] = {}
    for finding in (finding for finding in open_ if finding.proposal in chosen):
        is_users_own = len(finding.projects) > 1 or finding.projects == [""]
        group = groups.setdefault(tuple(finding.files), RuleGroup(finding.files, is_users_own))
        if (line := f"- {finding.proposal}") not in group.rules:
            group.rules.append(line)
    return list(groups.values()), len(rules) - len(chosen)


def proposed_skills(recurring: Sequence[PublishedFinding]) -> list[PublishedFinding]:
    return [finding for finding in recurring if finding.skill and _is_open(finding)]


def _is_open(finding: PublishedFinding) -> bool:
    is_new = finding.status in (None, "new") and not finding.rule
    return bool(finding.proposal) and is_new and not finding.mark


def _best_supported(findings: Sequence[PublishedFinding]) -> list[str | None]:
    """A correction weighs double, but no more: a fault of six sessions comes before a remark made
    in two."""
    support: Counter[str | None] = Counter()
    for finding in findings:
        support[finding.proposal] += finding.sessions * (2 if finding.kind == "correction" else 1)
    return [rule for rule, _ in support.most_common(_RULES)]


def overview(recurring: Sequence[PublishedFinding]) -> list[tuple[str, list[PublishedFinding]]]:
    """Stands in for the answer where the analyst gave none. A kind needs no heading of its own:
    its findings go under one of the last two, by whether they quote the human."""
    faults = [f for f in recurring if all(e.context or e.speaker != "human" for e in f.evidence)]
    interruptions = [f for f in recurring if f.kind == "interruption" and f.sessions > 1]
    headed, failing = ("correction", "repeated-instruction", "interruption"), {f.id for f in faults}
    others = [f for f in recurring if f.kind not in headed and f.id not in failing]
    groups = [
        ("You keep correcting", [f for f in recurring if f.kind == "correction"][:4]),
        ("You keep repeating", [f for f in recurring if f.kind == "repeated-instruction"][:3]),
        ("You keep interrupting", interruptions[:1]),
        ("What else you keep saying", others[:3]),
        ("What keeps failing", faults[:3]),
    ]
    return [(heading, group) for heading, group in groups if group]
