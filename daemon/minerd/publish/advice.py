"""What the summary and the report lead with."""

from collections import Counter
from collections.abc import Sequence

from minerd.findings.sections import FINDING_ID
from minerd.publish.published import PublishedFinding

_RULES = 7


def proposed_rules(recurring: Sequence[PublishedFinding], answer: str) -> list[str]:
    """First those of the findings that the answer names, then the best supported. A correction
    weighs double, but no more: a fault of six sessions comes before a remark made in two."""
    unmarked = (finding for finding in recurring if not finding.mark)
    proposals = {f.id: f.proposal for f in unmarked if f.proposal and f.status in (None, "new")}
    support: Counter[str] = Counter()
    for finding in (finding for finding in recurring if finding.id in proposals):
        weight = 2 if finding.kind == "correction" else 1
        support[proposals[finding.id]] += finding.sessions * weight
    named: list[str] = [proposals[id] for id in FINDING_ID.findall(answer) if id in proposals]
    best: dict[str, int] = dict(support.most_common(_RULES))
    rules = list(dict.fromkeys([*named, *(rule for rule in support if rule in best)]))
    return [f"- {rule}" for rule in rules[:_RULES]]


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
