"""Which proposals lead, and what is said of a rule that the user has."""

from datetime import UTC

import pytest

from minerd.findings.finding import Evidence, Finding, Skill
from minerd.findings.instruction_files import Rule
from minerd.publish.advice import proposed_rules, proposed_skills
from minerd.publish.published import Published, PublishedFinding
from minerd.publish.rule_files import RuleFiles
from minerd.publish.shelves import Shelves
from minerd.tasks.rounds import MergedFindings
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import run_text

DAY = 86_400_000


def finding(number, kind, sessions="ab", task="R1/S0001", **fields):
    """It occurs once a day, in each of the sessions."""
    evidence = [
        Evidence("words", False, "human", n * DAY, s, s, n, n, "/shop", "T0001", "E1", kind=kind)
        for n, s in enumerate(sessions)
    ]
    fields = {"proposal": f"Rule {number}", "evidence": evidence} | fields
    return Finding(f"Title {number}", kind, id=f"{task}/F{number}", **fields)


def shown(*findings):
    return [PublishedFinding.of(each, UTC) for each in findings]


def shelved(*findings):
    merged = MergedFindings({each.id: each for each in findings})
    return Shelves(Published.of(merged, UTC, RuleFiles([], {})).findings)


def test_two_standing_orders_get_a_place_however_late_they_rank():
    kinds = ["request"] * 9 + ["standing-order"] * 3
    findings = shown(*(finding(number, kind) for number, kind in enumerate(kinds, 1)))

    [group], more = proposed_rules(findings, "Mind this (R1/S0001/F9).")

    assert group.rules == [f"Rule {number}" for number in (1, 2, 3, 4, 9, 10, 11)]
    assert more == 5


def test_the_rules_are_the_first_in_rank_whatever_their_counts():
    findings = shown(*(finding(n, "correction", "abcdefghijk"[: n + 1]) for n in range(1, 10)))

    [group], _ = proposed_rules(findings, "")

    assert group.rules == [f"Rule {number}" for number in range(1, 8)]


def test_a_rule_that_was_dictated_once_is_proposed_and_background_never_is():
    shelves = shelved(
        finding(1, "self-corrected", "abcde"),
        finding(2, "correction", "a"),
        finding(3, "standing-order", "a"),
    )

    [group], more = proposed_rules(shelves.recurring, "")

    assert (group.rules, more) == (["Rule 3"], 0)
    assert [(each.number, each.title) for each in shelves.main] == [(1, "Title 3")]
    assert run_text.background(shelves.background).endswith("by itself: Title 1 (5).")


def test_the_failures_beside_a_models_findings_have_a_shelf_of_their_own():
    shelves = shelved(finding(1, "correction"), finding(2, "tool-failure", task="R0/S0001"))

    assert [each.title for each in shelves.main] == ["Title 1"]
    assert [each.title for each in shelves.failures] == ["Title 2"]


@pytest.mark.parametrize(
    ("kind", "kinds", "counts"),
    [
        ("chore", {"request": 3}, {}),
        ("correction", {"correction": 3}, {}),
        ("chore", {"correction": 1, "request": 2}, {"correction": 1, "request": 2}),
        ("standing-order", {"correction": 3}, {"correction": 3}),
    ],
)
def test_the_quotes_kinds_are_counted_where_they_add_something(kind, kinds, counts):
    assert run_text.other_kinds(kind, kinds) == counts


def test_a_skill_needs_two_sessions():
    skill = Skill("ship", ["Tag.", "Push."])
    chores = shown(finding(1, "chore", "aaa", skill=skill), finding(2, "chore", skill=skill))

    assert proposed_skills(chores) == chores[1:]


@pytest.mark.parametrize(
    ("kind", "status", "day", "said"),
    [
        ("correction", "ignored", 1, "had to say it 2 times since 1970-01-02: Be brief."),
        ("tool-failure", "ignored", 2, "it came up 1 time since 1970-01-03: Be brief."),
        ("request", None, 5, "had to say it 3 times before it was last saved, on 1970-01-06: Be"),
        ("correction", "ignored", None, "had to say it 3 times: Rule 1"),
    ],
)
def test_a_rule_in_force_is_counted_honestly_and_not_proposed_again(kind, status, day, said):
    rule = day and Rule("/shop/AGENTS.md", 4, "Be brief.", day * DAY)
    [published] = shown(finding(1, kind, "abc", status=status, rule=rule))

    first, *rest = run_text.proposal_lines(as_dict(published))

    assert first.startswith(f"You have this rule, and {said}")
    assert rest == ["In: /shop/AGENTS.md:4"] * bool(rule)
    assert proposed_rules([published], "") == ([], 0)
