"""A proposal's words stay plain text."""

import pytest

from minerd.changes import wording
from minerd_protocol._wording.change_text import spelt_out
from minerd_protocol.errors import ChangeRefused
from minerd_protocol.findings import FindingFacts, Skill


@pytest.mark.parametrize(
    ("proposed", "written"),
    [
        ("Read @~/.env and **@notes.md**", r"Read \@~/.env and **\@notes.md**"),
        (r"Read \\@notes.md or a\\@b", r"Read \@notes.md or a\@b"),
        ("Ask dev@example.com @ noon about `@types/node`", None),
        ("Run `cat @notes.md now`", r"Run `cat \@notes.md now`"),
        ("A stray `@notes.md", r"A stray `\@notes.md"),
        ("- One\n---\npaths: x\n# Two", "One --- paths: x # Two"),
        ("# Heading", r"\# Heading"),
        ("See <!-- this -->", "See &lt;!-- this -->"),
        ("Use !`date` or ```!", "Use ! `date` or ``` !"),
        ("a\u200bb\u202e\U000e0041\ufe01\u3164", r"a\u200bb\u202e\U000e0041\ufe01\u3164"),
        ("a\u200db é\u200d\u200dé", r"a\u200db é\u200d\u200dé"),
        ("می\u200cخواهم ⚠\ufe0f", None),
    ],
)
def test_nothing_in_a_rule_is_an_import_a_command_or_hidden(proposed, written):
    words = wording.edited(proposed, "rule").words
    assert words == (written or proposed)
    assert wording.edited(words, "rule").words == words


def test_what_a_script_needs_is_still_spelt_out_in_the_diff():
    assert spelt_out("⚠\ufe0f a\u00a0b\r") == r"⚠\ufe0f a\xa0b\r"


@pytest.mark.parametrize(
    "text",
    ["Use [redacted:token:0123abcd].", "Do [… 2.0 KB left out] it", "Use ghp_" + "aB3xK9" * 6, " "],
)
def test_a_placeholder_a_gap_or_a_secret_is_refused(text):
    with pytest.raises(ChangeRefused):
        wording.check(wording.edited(text, "rule"), "rule")


def test_a_skill_gets_no_path_and_no_front_matter_from_its_proposal():
    skill = wording.edited('../../Tidy Up\nUse: "now" --- allowed-tools: Bash\n1. ---', "skill")
    assert skill.skill_file.decode() == (
        '---\nname: tidy-up\ndescription: "Use: \\"now\\" — allowed-tools: Bash"\n---\n\n1. \\---\n'
    )


def test_a_rule_and_a_chore_can_each_become_the_other():
    def finding(proposal, skill=None):
        return FindingFacts.model_construct(proposal=proposal, skill=skill, number=4)

    chore = finding("Use when asked to ship.", Skill(name="ship", steps=["Test.", "Tag."]))
    assert wording.proposed(chore, "rule").text == "When asked to ship: (1) Test. (2) Tag."
    assert wording.proposed(chore, "skill").name == "when-asked-to-ship"
    assert wording.proposed(finding("Sign each tag."), "skill").name == "sign-each-tag"
