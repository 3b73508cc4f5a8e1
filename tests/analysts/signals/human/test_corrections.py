import pytest

KIND = "correction"


@pytest.mark.parametrize(
    "text",
    [
        "You forgot the tax.",
        "No, the discount comes first.",
        "Thanks, but the total is still off by a cent.",
        "Unfortunately that didn't help.",
        "Please don't edit the lock file.",
        "We use pnpm here, not npm.",
        "that's worng",
        "ok, undo please",
        "I meant the billing address.",
        "We're still using the old tax table.",
        "The coupon isn't being applied.",
        "That wasn't my question.",
        "Das ist falsch.",
        "Eso no funciona.",
        "Tu as oublié la taxe.",
        "Я же просил без скидки",
        "不对，先算折扣",
        "それは違います",
    ],
)
def test_saying_that_the_agent_erred_is_a_correction(reply, text):
    [draft] = reply(text).drafts(KIND)
    assert [cited.quote for cited in draft.citations if not cited.context] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Now add a checkout page.",
        "Can you keep the old route?",
        "Could you ignore the build folder?",
        "No thanks, that is all.",
        "My mistake, I said the wrong port.",
        "If it still fails, tell me.",
        'Show "That is wrong" under the field.',
        "Don't forget the release notes.",
        "Tag the release, don't publish it",
        "Don't stop before the last page.",
        "Do we still have a staging server?",
        "Wait, let me fetch the logo first.",
        "See this:\n```\nyou forgot to call init\n```",
        "这样对不对？",
    ],
)
def test_other_replies_are_not_corrections(reply, text):
    assert reply(text).drafts(KIND) == []


def test_the_first_prompt_of_a_session_has_nothing_to_correct(chat):
    assert chat().human("The export still fails.").drafts(KIND) == []


def test_a_correction_is_found_when_a_task_begins_with_it(reply):
    session = reply("You forgot the tax.")
    del session.passages[:-1]
    assert len(session.drafts(KIND)) == 1


def test_only_the_human_corrects(chat):
    session = chat().human("Go").agent().add("You forgot the tax.", "harness", "message", "work")
    assert session.drafts(KIND) == []


def test_no_in_answer_to_a_question_is_not_a_correction(chat):
    session = chat().human("Build it").edit().agent("Shall I add coupons too?").human("No, later.")
    assert session.drafts(KIND) == []


def test_an_apology_reveals_a_correction_that_has_no_cue(reply):
    assert reply("Prices are in cents.").agent("Noted.").drafts(KIND) == []
    assert len(reply("Prices are in cents.").agent("My mistake.").drafts(KIND)) == 1


def test_the_quote_is_the_correcting_sentence_with_the_agents_words_as_context(chat):
    session = chat().human("Build it").agent("The cart is finished.")
    session.human("Here is the output of the job.\nError: no rate\nYou forgot the tax rate.")
    [draft] = session.drafts(KIND)
    assert [(cited.quote, cited.context) for cited in draft.citations] == [
        ("The cart is finished.", True),
        ("You forgot the tax rate.", False),
    ]


def test_undoing_unrelated_things_is_no_pattern(reply, merged):
    synthesis = merged(KIND, reply("Revert the banner."), reply("Undo that migration."))
    assert [len(group.merges) for group in synthesis.merges] == [1, 1]


def test_a_lead_in_is_quoted_with_what_it_leads_to(reply):
    [draft] = reply("You forgot the following checkout steps:\n\n- round the grand total").drafts(
        KIND
    )
    assert draft.citations[-1].quote.endswith("steps: - round the grand total")


def test_among_light_cues_the_opening_objection_is_quoted(chat):
    opening = "Why does the shopping cart empty itself?"
    session = chat().human("Build it").edit().abort()
    [draft] = session.human(
        f"{opening} After a login it is meant to stay full instead, no?"
    ).drafts(KIND)
    assert draft.citations[-1].quote == opening
