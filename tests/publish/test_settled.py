"""Which of an answer's points are set aside when findings are marked."""

from types import SimpleNamespace

import pytest

from minerd.publish.answer import open_and_settled

A, B = "T0001/F1", "T0001/F12"


@pytest.mark.parametrize(
    ("answer", "open_", "settled"),
    [
        (f"One. ({A})\n\nTwo. ({B})", [f"Two. ({B})"], [f"One. ({A})"]),
        (
            f"1. One,\n   wrapped ({A})\n2. Two ({B})",
            [f"2. Two ({B})"],
            [f"1. One,\n   wrapped ({A})"],
        ),
        (f"One. Do it ({A}). Two ({B}).", [f"Two ({B})."], [f"One. Do it ({A})."]),
        (f"Two ({B})\nOne ({A})", [f"Two ({B})"], [f"One ({A})"]),
        (f"In short:\n- One ({A}). Do it.", ["In short:"], [f"- One ({A}). Do it."]),
        # Each of these would lose something that is still open.
        (f"Both ({A}, {B}).", None, []),
        (f"One ({A}), and two ({B}).", None, []),
        (f"One ({A}). Do it. Two ({B}). Do that.", None, []),
        ("No ids.", None, []),
    ],
)
def test_a_point_is_settled_when_all_of_its_findings_are(answer, open_, settled):
    findings = [SimpleNamespace(id=A, mark="applied"), SimpleNamespace(id=B, mark=None)]

    assert open_and_settled(answer, findings) == (open_ or [answer], settled)
