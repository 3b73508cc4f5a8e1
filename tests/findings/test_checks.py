"""What an analyst may and may not get past the checks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minerd.cut.passage import Passage, SessionRef
from minerd.findings.checks import Snippet, check_analysis
from minerd.findings.finding import Skill
from minerd.findings.instruction_files import Rule, Rules
from minerd.findings.merge_checks import check_synthesis
from minerd_protocol.errors import OutputRefused

SESSION = SessionRef("/s.jsonl", "s", "/shop", "pi")
TEXTS = [
    ("assistant", "Tagged **v2.1.0** and pushed `main`."),
    ("human", "No. You forgot the “changelog”\nagain, and the docs too"),
    ("human", "请先更新变更日志。然后发布"),
]
SNIPPET = Snippet(
    "T0007",
    [
        Passage(text, SESSION, speaker, "message", at, at + 10, at, 1000 * at, label=f"E{at}")
        for at, (speaker, text) in enumerate(TEXTS, 1)
    ],
)


def analysis(*citations, kind="correction"):
    return "\n".join([f"## Forgotten changelog\nKind: {kind}\n\nProse.\n", *citations])


def faults(check, *arguments):
    with pytest.raises(OutputRefused) as refused:
        check(*arguments)
    return [(fault["line"], fault["message"]) for fault in refused.value.details["faults"]]


def test_speaker_time_and_place_come_from_the_ledger():
    text = analysis('- [E1] "Tagged v2.1.0 and pushed" (context)', '- [E2] "You forgot the"')
    (finding,) = check_analysis(text + "\n\nProposal: Update it\nbefore tagging.", SNIPPET)
    assert (finding.id, finding.proposal) == ("T0007/F1", "Update it before tagging.")
    assert [(e.speaker, e.line, e.time, e.context) for e in finding.evidence] == [
        ("assistant", 11, 1000, True),
        ("human", 12, 2000, False),
    ]
    assert (finding.sessions, finding.occurrences) == (1, 1)


@pytest.mark.parametrize(
    ("citation", "published"),
    [
        ("- [E2] \"forgot the 'changelog' again\"", "forgot the “changelog” again"),
        ('- [E2] "forgot the \\"changelog\\" again"', "forgot the “changelog” again"),
        ("* **[E2]** “You *forgot* … the docs too”", "You forgot … the docs too"),
        ('1. [E2]: "You forgot ... the docs too"', "You forgot … the docs too"),
        ('- [E2] "again, and the\n  docs too"', "again, and the docs too"),
        ('- [E2] "No."', "No."),
        ('- Human (E2): "You forgot the."', "You forgot the"),
        ('> "You forgot the" [E2]', "You forgot the"),
        ('- E2 "You forgot the" (the word "again" follows)', "You forgot the"),
        ('- [E3] "请先更新变更日志。"', "请先更新变更日志。"),
    ],
)
def test_style_is_forgiven_and_the_real_words_are_published(citation, published):
    assert check_analysis(analysis(citation), SNIPPET)[0].evidence[0].quote == published


@pytest.mark.parametrize(
    ("citation", "message"),
    [
        ('- [E2] "You forgot the release notes"', 'nearest text there is: "You forgot the “ch'),
        ('- [E2] "the docs too … You forgot"', "not in E2"),
        ('- [E2] "Y … o … u … f … o … r … g … o … t … t … h … e"', "not in E2"),
        ('- [E3] "You forgot the"', "These words are in E2"),
        ('- [E9] "You forgot the"', "labels run from E1 to E3"),
        ('- [E2] "forgot"', "at least 12 characters"),
        ('- [E2] " "', "empty"),
        ('- [E2] "` ** `"', "not in E2"),
        ('- [E1] "Tagged v2.1.0 and pushed"', "counts only the human's words"),
        ("- [E2] You forgot the changelog", "Write it as"),
        ('- [E1, E2] "You forgot the"', "with one label"),
        ('- **E2**: "an invented quotation"', "not in E2"),
    ],
)
def test_a_bad_citation_is_refused_by_line_with_the_way_to_mend_it(citation, message):
    ((line, said),) = faults(check_analysis, analysis('- [E2] "No."', citation), SNIPPET)
    assert line == 7
    assert message in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (analysis(), "needs a citation"),
        (analysis('- [E2] "No."', "Kind: habit"), "A second Kind"),
        ("No findings?\nLet me see", "No findings."),
        (analysis('- [E2] "No." (context)'), "needs a citation"),
        (analysis('- [E2] "No."', kind=""), "Kind"),
        ("I found nothing of note.", "No findings."),
        ("", "No findings."),
    ],
)
def test_a_finding_without_evidence_or_kind_is_refused(text, message):
    assert message in faults(check_analysis, text, SNIPPET)[0][1]


def test_a_fence_a_preamble_and_windows_line_ends_are_harmless():
    plain = analysis('- [E2] "No."')
    styled = plain.replace("Kind:", "**Kind:**").replace("\n", "\r\n")
    wrapped = f"\ufeffHere is my analysis:\n\n```markdown\n{styled}\n```\n"
    assert check_analysis(wrapped, SNIPPET) == check_analysis(plain, SNIPPET)
    assert check_analysis("```\n**No findings.**\n```", SNIPPET) == []


@given(st.lists(st.sampled_from(["## ", "- ", "[E2]", '"', "\n", "Kind: ", "…", "No.", "x", "`"])))
def test_any_text_is_refused_or_gives_only_real_quotes(pieces):
    try:
        found = check_analysis("".join(pieces), SNIPPET)
    except OutputRefused as refusal:
        assert refusal.details["faults"]  # noqa: PT017
    else:
        assert all(e.quote in TEXTS[1][1] for finding in found for e in finding.evidence)


@pytest.fixture
def inputs():
    text = analysis('- [E2] "No."', "Proposal: Update it.") + "\n"
    text += analysis('- [E1] "Tagged v2.1.0 and pushed"', kind="habit")
    return {finding.id: finding for finding in check_analysis(text, SNIPPET)}


def test_a_merge_takes_kind_and_proposal_from_its_inputs(inputs):
    text = "The answer.\n\n## Title\nMerges: T0007/F1\n\n## Dropped\n- `T0007/F2`: off topic\n"
    synthesis = check_synthesis(text, inputs)
    assert (synthesis.answer, synthesis.dropped) == ("The answer.", [("T0007/F2", "off topic")])
    assert (synthesis.merges[0].kind, synthesis.merges[0].proposal) == ("correction", "Update it.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("## A\nMerges: T0007/F1", "Not used: T0007/F2"),
        ("## A\nMerges: T0007/F1, T0007/F2\n## B\nMerges: T0007/F1", "a second time"),
        ("## A\nMerges: T0007/F1, T0007/F2, T0001/F1", "not among this task's inputs"),
        ("So: T0007/F2\n## A\nMerges: T0007/F1\n## Dropped\n- T0007/F2: no", "is dropped"),
        ("## A\nMerges: T0007/F1, T0007/F2\n## B\nKind: habit", "Add a `Merges:` line"),
        ("## A\nMerges: T0007/F1\n## B\nKind: correction\nMerges: T0007/F2", "quotes the human"),
        ("## A\nMerges: T0007/F1\n## Dropped\n- T0007/F2", "Say why"),
    ],
)
def test_each_input_must_be_used_exactly_once(inputs, text, message):
    assert [message in said for _, said in faults(check_synthesis, text, inputs)] == [True]


def test_a_draft_wrapping_headings_and_a_farewell_are_harmless():
    plain = analysis('- [E2] "No."', "Proposal: Update it.")
    styled = plain.replace("## ", "### ").replace("correction", "Corrections (repeated)")
    wrapped = (
        f"<think>\n{plain}\n</think>\n## Findings\n{styled}\nAsk me for more!\n## Summary\nBye"
    )
    (finding,) = check_analysis(wrapped, SNIPPET)
    assert (finding.kind, finding.proposal, finding.occurrences) == ("correction", "Update it.", 1)
    assert check_analysis("No findings. It is only a greeting.", SNIPPET) == []
    assert (
        check_analysis(analysis('- [E2] "No."', "Proposal: None needed."), SNIPPET)[0].proposal
        is None
    )


def test_a_quotation_or_a_count_in_prose_is_marked_unless_it_is_real(inputs):
    answer = "Sure, here is the result:\n\n"
    answer += 'You said "never touch prod again" 47 times, and "tagged v2.1.0 and pushed".'
    text = f"## Answer\n{answer}\n## A\nMerges: T0007/F1, T0007/F2\n### Dropped findings\n(none)"
    assert check_synthesis(text, inputs).answer == (
        'You said "never touch prod again" (unverified) 47 times (unverified), '
        'and "tagged v2.1.0 and pushed".'
    )


@pytest.mark.parametrize(
    "filler", ["\n", " ", "*", "- ", '"', "T1", "- [E2] '", "(", "Proposal: a\n"]
)
def test_a_long_degenerate_answer_is_read_to_its_end(filler, inputs):
    text = "## A\nKind: x\n## Dropped\n- E2 " + filler * (200_000 // len(filler)) + "x"
    assert faults(check_analysis, text, SNIPPET)
    assert faults(check_synthesis, text, inputs)


@pytest.mark.parametrize(
    ("citation", "kind"),
    [
        ('- [E2] "You forgot the" (request)', "request"),
        ('- [E2] "You forgot the" **(Standing order)**', "standing-order"),
        ('- [E2] correction: "You forgot the"', "correction"),
        ('- [E2] (request) "You forgot the"', "request"),
        ('- [E2] "You forgot the" — correction', "correction"),
        ('- [E2] "You forgot the" (correction, repeated)', "correction"),
        ('- [E2] "You forgot the" (request) on the "docs" (in this context)', "request"),
        ('- [E2] "You forgot the" (after a request)', "habit"),
    ],
)
def test_a_quote_has_the_kind_of_its_mark_in_any_style(citation, kind):
    (item,) = check_analysis(analysis(citation, kind="habit"), SNIPPET)[0].counted
    assert (item.quote, item.kind) == ("You forgot the", kind)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('## A\n- [E1] "Tagged v2.1.0" (standing order)', "only the human's words"),
        ('## A\n- [E2] "No." (request)\n- [E2] "You forgot the"', "End each quote with"),
        ('## A\n- [E2] "No." (request)\nSkill: release', "the steps as a numbered list"),
        ('## Seen once\n- [E2] "No."', "End each quote with"),
        ('## Seen once\n- [E2] "No." (correction)\nProposal: Ask.', "has no proposals"),
    ],
)
def test_what_would_be_lost_or_overstated_is_refused(text, message):
    assert [message in said for _, said in faults(check_analysis, text, SNIPPET)] == [True]


@pytest.mark.parametrize(
    "steps", ["1. Bump\n2. Tag", "Steps:\n\n- Bump\n- Tag", "**Steps:** Bump; Tag", "* Bump\n* Tag"]
)
def test_a_skill_has_a_name_that_is_no_path_and_its_steps(steps):
    text = f'## Releasing\nSkill: `../Cut a Release`\n{steps}\n\n- [E2] "No." (request)'
    (finding,) = check_analysis(text, SNIPPET)
    assert (finding.kind, finding.skill) == ("chore", Skill("cut-a-release", ["Bump", "Tag"]))


def test_a_line_that_was_seen_once_is_merged_or_else_kept():
    lines = ['- [E2] "No." (correction) Too early', '- [E2] "You forgot the" (correction)']
    lines.append('- [E3] "请先更新变更日志。" (request) Changelog first')
    listed = {f.id: f for f in check_analysis("\n".join(["## Seen once", *lines]), SNIPPET)}
    text = "See (T0007/E2).\n## Changelog\nKind: correction\nMerges: T0007/F2, F3\nSo (T0007/F2)."
    synthesis = check_synthesis(text, listed)
    assert synthesis.answer == "See (T0007/F1)."
    assert [(each.title, each.kind, each.prose, each.merges) for each in synthesis.merges] == [
        ("Changelog", "repeated-instruction", "So.", ["T0007/F2", "T0007/F3"]),
        ("Too early", "correction", "", ["T0007/F1"]),
    ]


@pytest.mark.parametrize(("since", "status"), [(1500, "ignored"), (2500, None)])
def test_code_tells_whether_a_rule_that_exists_was_ignored(inputs, since, status):
    rules = Rules({"L1": Rule("/shop/AGENTS.md", 1, "Update it.", since)})
    text = "## A\nMerges: T0007/F1, T0007/F2\nLead: T0007/E9\nStatus: exists L1"
    (merge,) = check_synthesis(text, inputs, rules).merges
    assert (merge.status, merge.rule, merge.lead) == (status, "L1", None)
