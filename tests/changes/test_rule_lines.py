"""A rule goes into a file as its owner saved it, and comes out again."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minerd.changes.files import Edit
from minerd.changes.patch import patch
from minerd.changes.rule_lines import HEADING, Lines, reworded, with_rule
from support.proposals import repository
from support.repository import git

SECTION = f"{HEADING}\n\n- New.\n".encode()
SAVED = {
    "empty": (b"", b"- New.\n"),
    "a list": (b"# Shop\n\n* Old.\n", b"# Shop\n\n* Old.\n* New.\n"),
    "prose": (b"Be brief.\n", b"Be brief.\n\n- New.\n"),
    "no last line break": (b"- Old.", b"- Old.\n- New.\n"),
    "Notepad": (b"\xef\xbb\xbf- Old.\r\n", b"\xef\xbb\xbf- Old.\r\n- New.\r\n"),
    "old Mac": (b"- Old.\r", b"- Old.\r- New.\r"),
    "mixed endings": (b"- a\r\n- b\n- c\r\n", b"- a\r\n- b\n- c\r\n- New.\r\n"),
    "Windows-1252": (b"- Caf\xe9.\n", b"- Caf\xe9.\n- New.\n"),
    "sections": (b"# A\n## Never\n- Push.\n", b"# A\n## Never\n- Push.\n\n" + SECTION),
    "one heading that governs": (b"## Never\n- Push.\n", b"## Never\n- Push.\n\n" + SECTION),
    "a list that is led in": (b"Never:\n- Push.\n", b"Never:\n- Push.\n\n" + SECTION),
    "its own section": (
        f"{HEADING}\n\n- Old,\n  wrapped.\n\n## Next\n".encode(),
        f"{HEADING}\n\n- Old,\n  wrapped.\n- New.\n\n## Next\n".encode(),
    ),
    "an open fence": (b"# A\n\n```sh\nmake\n", b"# A\n\n- New.\n\n```sh\nmake\n"),
    "an open comment": (
        b"---\nx: y\n---\n<!-- old\n",
        b"---\nx: y\n---\n\n- New.\n\n<!-- old\n",
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_rule_fits_the_file_and_git_takes_the_patch(tmp_path, name):
    before, after = SAVED[name]
    assert with_rule(before, "New.") == after
    path = repository(tmp_path, {'my "notes"\t.md': before}) / 'my "notes"\t.md'
    (tmp_path / "patch").write_bytes(patch([Edit(path, before, after)], Path(tmp_path)))
    git(tmp_path, "apply", "patch")
    assert path.read_bytes() == after


@given(st.lists(st.sampled_from([*b"\n\r \t#-*`:a\xe9"])).map(bytes))
def test_whatever_the_file_holds_a_rule_is_one_insertion(before):
    after = with_rule(before, "New.")
    assert Lines(after).says("new")
    added = len(after) - len(before)
    assert any(after[:at] + after[at + added :] == before for at in range(len(before) + 1))


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        (b"1. A.\r\n2. Old.\r\n3. C.\r\n", 1, b"1. A.\r\n2. New.\r\n3. C.\r\n"),
        (b"- A\n  - Old and\n    wrapped.\n- C\n", 2, b"- A\n  - New.\n- C\n"),
        (b"Use tabs\nOld\nBe brief\n", 1, b"Use tabs\nNew.\nBe brief\n"),
        (b"- Old\n  - Its detail\n", 0, b"- New.\n  - Its detail\n"),
        (b"Use tabs. Old. Be brief.\n", 0, b"Use tabs. New. Be brief.\n"),
        (b"- A. Old, e.g. `x. y`\r\n  here! B\r\n  c.\r\n", 0, b"- A. New. B\r\n  c.\r\n"),
        (b"- **Style:** Old.\n", 0, b"- **Style:** New.\n"),
        ("短く。Old。\n".encode(), 0, "短く。New.\n".encode()),
    ],
)
def test_rewording_replaces_the_whole_sentence_and_no_neighbour(before, line, after):
    lines = Lines(before)
    assert reworded(lines, lines.rule_at(line), "New.", "the old one") == after
    assert Lines(after).says("New.")
