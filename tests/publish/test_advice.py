"""Which proposals lead the summary."""

from datetime import UTC

from minerd.findings.finding import Evidence, Finding
from minerd.publish.advice import proposed_rules
from minerd.publish.published import PublishedFinding


def finding(number, kind):
    said = Evidence("words", False, "human", 0, "s", "/s.jsonl", 1, 1, "/shop", "T0001", "E1")
    said.kind = kind
    made = Finding("Title", kind, proposal=f"Rule {number}", id=f"R1/S0001/F{number}")
    made.evidence = [said]
    return PublishedFinding.of(made, UTC)


def test_two_standing_orders_get_a_place_however_late_they_rank():
    kinds = ["request"] * 9 + ["standing-order"] * 3
    findings = [finding(number, kind) for number, kind in enumerate(kinds, 1)]

    [group], more = proposed_rules(findings, "Mind this (R1/S0001/F9).")

    assert group.rules == [f"- Rule {number}" for number in (1, 2, 3, 4, 9, 10, 11)]
    assert more == 5
