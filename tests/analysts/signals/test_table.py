import pytest

from minerd.analysts.signals import table
from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.phrases import INTERRUPTED
from minerd.findings.checks import Snippet, check_analysis
from minerd.findings.finding import Draft, Synthesis
from minerd.findings.markdown import write_analysis, write_synthesis
from minerd.findings.merge_checks import check_synthesis


def detect_thanks(session):
    for turn in session.turns:
        for sentence in turn.sentences:
            if "thank you" in sentence:
                yield Draft(
                    "Thanks are given", "thanks", key="all", citations=[turn.cite(sentence)]
                )


def group_thanks(findings):
    groups = grouped(findings, lambda finding: finding.key).values()
    return Synthesis(merges=[merged_as(members[0], members) for members in groups])


@pytest.fixture
def with_thanks(monkeypatch):
    thanks = table.Signal("thanks", detect_thanks, group_thanks, "human")
    monkeypatch.setattr(table, "SIGNALS", (*table.SIGNALS, thanks))


def analysed(task, *texts):
    session = SessionRef(f"/history/{task}.jsonl", task, "/shop", "pi")
    passages = []
    for n, text in enumerate(texts, 1):
        kind = "interruption" if text == INTERRUPTED else "message"
        passages.append(
            Passage(text, session, "human", kind, n, n, n, n, follows="answer", label=f"E{n}")
        )
    return check_analysis(write_analysis(table.detect(passages)), Snippet(task, passages))


def test_one_line_takes_a_new_signal_from_detection_to_its_merge(with_thanks):
    findings = [f for task in ("T0001", "T0002") for f in analysed(task, "Lovely, thank you")]
    synthesis = check_synthesis(write_synthesis(table.merge(findings)), {f.id: f for f in findings})
    [merged] = synthesis.merges
    assert (merged.kind, merged.merges) == ("thanks", ["T0001/F1", "T0002/F1"])


def test_drafts_about_the_human_are_in_reading_order_whatever_their_kind(with_thanks):
    said = (
        "Lovely, thank you",
        INTERRUPTED,
        "Start with the API",
        "That is completely wrong.",
    )
    kinds = [finding.kind for finding in analysed("T0001", *said)]
    assert kinds == ["thanks", "interruption", "correction"]


def test_a_finding_of_a_kind_that_no_signal_has_is_kept(with_thanks, monkeypatch):
    findings = analysed("T0001", "Lovely, thank you")
    monkeypatch.undo()
    assert [merged.merges for merged in table.merge(findings).merges] == [["T0001/F1"]]


def test_no_two_signals_share_a_kind():
    assert len({signal.kind for signal in table.SIGNALS}) == len(table.SIGNALS)
