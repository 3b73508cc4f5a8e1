import pytest

KIND = "interruption"


def test_an_abort_after_a_mistyped_slash_command_is_none(chat):
    assert chat().human("/hlep").abort().human("Build the cart").drafts(KIND) == []


@pytest.mark.parametrize("then", ["continue", "Sorry, go on.", "Build the cart"])
def test_an_abort_after_which_the_same_work_goes_on_is_none(chat, then):
    assert chat().human("Build the cart").edit().abort().human(then).drafts(KIND) == []


def test_an_interruption_says_what_was_stopped_and_what_came_next(chat):
    [draft] = chat().human("Build it").edit().abort().human("Start with the API").drafts(KIND)
    assert (
        draft.title == "You stopped the agent while it edited cart.ts to say “Start with the API”"
    )
    assert [cited.label for cited in draft.citations if not cited.context] == ["E3"]


def test_an_abort_that_ends_the_session_names_the_request(chat):
    [draft] = chat().human("Build the cart").abort().drafts(KIND)
    assert draft.title == "You stopped the agent after asking “Build the cart”"


def test_aborts_of_one_command_merge(chat, merged):
    commands = "npm run dev", "cd web && PORT=1 npm run dev -- --open"
    sessions = [chat().human("Try it").run(command, "aborted").abort() for command in commands]
    [group] = merged(KIND, *sessions).merges
    assert group.title == "You keep stopping the agent while it runs `npm run dev`"
    assert group.proposal is None


def test_a_command_is_not_blamed_when_the_human_asks_about_something_else(chat):
    session = chat().human("Build it").run("git add -A", "aborted").abort()
    [draft] = session.human("Is shipping free?").drafts(KIND)
    assert draft.key is None


def test_an_abort_that_a_correction_explains_is_no_second_finding(chat):
    session = chat().human("Build it").edit().abort().human("No, shipping is free.")
    assert (len(session.drafts("correction")), session.drafts(KIND)) == (1, [])


def test_unrelated_interruptions_are_not_heaped_together(chat, merged):
    reasons = "Start with the API", "Lunch is here"
    sessions = [chat().human("Build it").abort().human(reason) for reason in reasons]
    assert [len(group.merges) for group in merged(KIND, *sessions).merges] == [1, 1]


def test_a_shared_file_name_does_not_explain_interruptions(chat, merged):
    reasons = "cart.ts needs a licence header", "Who wrote cart.ts?"
    sessions = [chat().human("Build it").edit().abort().human(reason) for reason in reasons]
    assert [len(group.merges) for group in merged(KIND, *sessions).merges] == [1, 1]
