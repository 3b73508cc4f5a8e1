import pytest

from minerd.analysts.signals.in_force import RulesInForce
from minerd.findings.instruction_files import Rule, Rules


def has(line, proposal):
    rules = Rules({"L1": Rule("/shop/AGENTS.md", 1, line, 0)})
    return RulesInForce(rules).label_of(proposal) == "L1"


@pytest.mark.parametrize(
    ("line", "proposal"),
    [
        ("- **Never** edit files in the `vendor` folder.", "Don't edit the vendor folder."),
        ("Prices are in cents. Always write short docstrings.", "Write short docstrings."),
        ("- Use `pnpm` for installing packages", "Use pnpm for installs."),
        ("- Use pnpm, not npm.", "Use pnpm."),
        ("- コメントは日本語で書くこと", "コメントを日本語で書いてください。"),
    ],
)
def test_a_rule_is_recognised_in_other_words(line, proposal):
    assert has(line, proposal)


@pytest.mark.parametrize(
    ("line", "proposal"),
    [
        ("- Never squash fixup commits.", "Squash fixup commits."),
        ("Use spaces, not tabs.", "Use tabs not spaces."),
        ("- Always use Python 3.11", "Always use python 3.12."),
        ("- Rebase before testing.", "Rebase after testing."),
        ("- Do not forget to sign the tags", "Never sign the tags."),
        ("## Short docstrings", "Write short docstrings."),
        ("- Use npm for installs.", "Use pnpm for installs."),
        ("The vendor folder holds patched forks of three parsers, which we edit yearly by script.",
         "Edit the vendor folder."),
    ],
)  # fmt: skip
def test_a_line_on_the_same_subject_is_not_that_rule(line, proposal):
    assert not has(line, proposal)


def test_a_list_below_never_forbids_what_it_names():
    lines = "## Never", "- Edit the generated files", "## Always", "- Sign the tags"
    rules = RulesInForce(
        Rules({f"L{n}": Rule("/a.md", n, line, 0) for n, line in enumerate(lines, 1)})
    )
    assert rules.label_of("Do not edit the generated files.") == "L2"
    assert rules.label_of("Edit the generated files.") is None
    assert rules.label_of("Sign the tags.") == "L4"


def test_another_command_of_the_same_words_is_not_the_rule():
    proposal = "Use `pipx run lint -- lint`, not `lint`."
    assert not has(proposal, "Use `pipx run lint-all`, which runs lint.")
    assert has(proposal, "Always use `pipx run lint -- lint` here.")
