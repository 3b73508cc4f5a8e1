import pytest

KIND = "repeated-instruction"


@pytest.fixture
def repeated(chat, merged):
    """What is found when each prompt opens a session of its own."""
    return lambda *prompts: merged(KIND, *(chat().human(text) for text in prompts)).merges


def test_a_common_instruction_is_recognised_in_any_wording(repeated):
    [group] = repeated("Read cart.ts in full first", "Please read the whole file, then fix it")
    assert group.title == "The human keeps asking for files to be read in full"


def test_the_opposite_of_a_common_instruction_is_not_counted_with_it(repeated):
    assert repeated("Read cart.ts in full first", "Don't read the whole file") == []


def test_a_rule_of_the_humans_own_becomes_the_proposal(repeated):
    [group] = repeated(
        "Add coupons to the cart page. Also, never edit the vendor folder",
        "Please don't edit anything in the vendor folders, ok?",
    )
    assert group.proposal == "Never edit the vendor folder."


def test_a_sentence_feeds_one_finding_in_the_humans_recurring_words(repeated):
    text = "Commit everything as a fixup, never push."
    [group] = repeated(text, f"OK. {text}")
    assert (group.title, group.proposal) == (f"The human keeps saying “{text}”", text)


def test_a_ban_on_pushing_is_no_ban_on_committing(repeated):
    [group] = repeated("Commit it, but never push.", "Please do not push anything.")
    assert group.title == "The human keeps saying not to push"
    assert group.proposal == "Do not push unless asked to."


def test_words_too_bare_for_a_rule_keep_the_prepared_one(repeated):
    [group] = repeated("Run the tests", "Run the tests")
    assert group.proposal == "Run the tests after each change, and report the result."


def test_dictated_text_is_no_instruction(repeated):
    assert repeated("Always greet {{name}} by title", "Always greet {{name}} by title") == []


def test_a_chore_is_reported_without_a_rule(repeated):
    [group] = repeated("restart the preview server", "ok, now restart the preview server")
    assert group.proposal is None


def test_an_instruction_and_its_prohibition_stay_apart(repeated):
    assert repeated("Always squash the fixups", "Never squash the fixups") == []


@pytest.mark.parametrize("text", ["yes please", "continue", "ls", "Reply with exactly: ready"])
def test_filler_is_no_instruction(repeated, text):
    assert repeated(text, text, text) == []


def test_an_instruction_seen_once_is_dropped_with_a_reason(chat, merged):
    synthesis = merged(KIND, chat().human("Always sort the imports"))
    assert [reason for _, reason in synthesis.dropped] == [
        "an instruction that was not repeated often enough"
    ]


def test_a_prompt_resent_after_an_error_counts_once(chat):
    session = chat().human("Run the tests").error().human("Run the tests")
    assert len(session.drafts(KIND)) == 1


def test_one_session_needs_an_instruction_three_times(chat, merged):
    session = chat().human("Run the tests").agent().human("now run the tests").agent()
    assert merged(KIND, session).merges == []
    assert len(merged(KIND, session.human("rerun all tests")).merges) == 1


def test_a_template_is_not_the_human_repeating_themselves(repeated):
    template = "Always label the ticket by area.\n" + "The tracker has many fields. " * 30
    assert repeated(f"{template}\nTicket one", f"{template}\nTicket two") == []
