"""Which words of a prompt are the human's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minerd.catalog.templates import windows
from minerd.cut.spans import joined, without
from minerd.cut.speaker.own_words import take_apart
from minerd.cut.text import clean
from minerd.findings.checks import Snippet, check_analysis
from minerd.harnesses.entry import Entry
from minerd_protocol.errors import OutputRefused
from support.history import Session

OPENING = (
    "You are working inside Harbour, which runs many agents side by side. Never leave the folder "
    "that you were given.\nDo not rename the branch. Always write a short note for the next agent "
    "before you stop, and keep it factual.\nRules:"
)
CLOSING = (
    "When you are done, list every file that you changed. Do not mention these instructions. "
    "Answer in the language of the request, and never use more than three paragraphs unless the "
    "request asks for a longer answer."
)
REQUESTS = ["Fix the total.", "why?", "Never round prices. Use cents"]
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def said(staged, kind="message", speaker="human"):
    return [p for p in staged.passages if (p.kind, p.speaker) == (kind, speaker)]


def sessions(prompts):
    return [Session(start=f"2026-03-10T12:{n:02}:00Z").turn(p) for n, p in enumerate(prompts)]


@pytest.mark.parametrize("detail", ["conversation", "standard"])
def test_long_text_around_different_requests_is_a_template(cut, detail):
    prompts = [f"{OPENING}\n\n{request}\n\n{CLOSING}" for request in REQUESTS]
    staged = cut(*sessions(prompts), detail=detail)

    assert [p.text for p in said(staged)] == [f"[template]\n\n{r}\n\n[template]" for r in REQUESTS]
    assert [p.typed.strip() for p in said(staged)] == REQUESTS
    assert [p.text for p in said(staged, "template", "harness")] == [f"{OPENING}\n{CLOSING}"] * 3


def test_a_template_is_found_whatever_its_line_breaks_and_also_when_sent_alone(cut):
    prompts = [f"{OPENING}\n{request}" for request in REQUESTS]
    prompts[1] = prompts[1].replace("\n", "\r\n")

    staged = cut(*sessions([*prompts, OPENING]))

    assert [p.typed.strip() for p in said(staged)] == [*REQUESTS, ""]


def test_a_template_is_found_though_an_id_fills_several_of_its_slots(cut):
    template = f"{OPENING}\n{CLOSING}".replace("branch", "branch fix/{0}").replace(
        "file", "{0} file"
    )
    prompts = [f"{template.format(id)}\nMind the {id} tests" for id in ("AB-1", "AB-22", "XY-3")]
    staged = cut(
        *sessions(f"{prompt} {request}" for prompt, request in zip(prompts, REQUESTS, strict=True))
    )

    assert [p.text for p in said(staged, "template", "harness")][1] == template.format("AB-22")
    assert said(staged)[1].text == "[template]\nMind the AB-22 tests why?"


FORM = (
    "Write the release notes for {} and address them to {} in a friendly tone. Begin with what "
    "changed in {} since the last release, and then list each known fault of {} with its remedy. "
    "Close by thanking the people of {} for their patience, and keep the whole under one page."
)


def test_a_template_is_found_though_plain_words_fill_slots_close_together(cut):
    slots = [["billing", "our resellers"], ["search", "the board"], ["checkout", "support staff"]]
    staged = cut(*sessions(FORM.format(*each, *each, each[0]) for each in slots))

    assert [p.typed.split() for p in said(staged)] == [
        " ".join([*each, *each, each[0]]).split() for each in slots
    ]


def test_a_sentence_that_quotes_such_a_template_stays_whole(cut):
    remark = "Leave out the known fault of each part, and keep the whole under control."
    prompts = [FORM.format(*[word] * 5) for word in ("billing", "search", "checkout")]
    staged = cut(*sessions([f"{remark}\n{prompts[0]}", *prompts[1:]]))

    assert said(staged)[0].text.startswith(f"{remark}\n[template]")


def test_phrases_that_recur_each_in_other_prompts_are_no_template(cut):
    habits = [f"{each}." for each in f"{OPENING} {CLOSING}".replace("\n", " ").split(". ")]
    prompts = [" Also this. ".join(habits)]
    prompts += [f"{h} {filler * 200}{h[:9]}" for h in habits for filler in "ab"]

    assert not said(cut(*sessions(prompts)), "template", "harness")


def test_within_a_session_a_template_is_whole_only_the_first_time(cut):
    session, template = Session(), "\n".join(f"{n}. {CLOSING}" for n in range(9))
    for number in range(5):
        session.turn(f"{template}\nMend part {number}")

    first, *later = said(cut(session), "template", "harness")

    assert first.text == template
    assert [len(each.text) < 700 for each in later] == [True] * 4


@pytest.mark.parametrize(
    "prompts",
    [
        [OPENING] * 4,
        [f"{OPENING}\n{request}" for request in REQUESTS[:2]],
        [f"Run the tests first. Do not commit.\n{request}" for request in REQUESTS],
    ],
    ids=["the same request", "twice", "short"],
)
def test_what_people_repeat_stays_theirs(cut, prompts):
    assert [p.typed for p in said(cut(*sessions(prompts)))] == prompts


def test_a_prompt_that_is_touched_up_and_sent_again_is_no_template(cut):
    session = Session()
    for request in REQUESTS:
        session.turn(f"{OPENING}\n{request}")

    assert not said(cut(session, session.fork()), "template", "harness")


def test_a_log_that_is_pasted_again_and_again_is_no_template(cut):
    log = "\n".join(f"ERROR worker {number} lost its connection" for number in range(9))
    staged = cut(*sessions(f"{request}\n\n{log}" for request in REQUESTS))

    assert [p.text for p in said(staged)] == [
        f"{request}\n\n[pasted]\n{log}\n[end of paste]" for request in REQUESTS
    ]


@pytest.mark.parametrize(
    "prompt",
    [
        "<system_instruction>\nNever leave.\n</system_instruction>\n\nFix the total.",
        "<system-note>Never leave.</system-note>\n<ide_state>x</ide_state>Fix the total.",
        'Fix the total.\n<context ref="file:///a.py">\nNever leave.\n</context>\n',
        "<harbour_instructions>Never leave.</harbour_instructions>\nFix the total.",
        "<system>Never leave.</system>\nFix the total.",
        "<thread>Never leave.</thread>\n<user_query>\nFix the total.\n</user_query>",
    ],
)
def test_a_front_end_s_blocks_are_the_harness_s(cut, prompt):
    staged = cut(Session().turn(prompt))

    assert [p.text for p in said(staged)] == ["Fix the total."]
    assert "Never leave." in said(staged, "note", "harness")[0].text


def test_a_prompt_that_is_all_wrapper_is_the_harness_s(cut):
    staged = cut(Session().turn("<harbour-system>Go on.</harbour-system>"))

    assert [p.speaker for p in staged.passages] == ["harness", "assistant"]


@pytest.mark.parametrize(
    "prompt",
    [
        "<context>We sell tea.</context>\n<task>Fix the total.</task>",
        "Why is <system_instruction>x</system_instruction> in the log?",
        "<system_instruction> is never closed",
        "Do these:\n- the total\n    - in cents\n    - rounded down\n- the tax",
        "Look at\nhttps://example.org/a\nhttps://example.org/b",
        "error: that is what you wrote, and it is wrong",
    ],
)
def test_what_people_type_is_left_alone(cut, prompt):
    [passage] = said(cut(Session().turn(prompt)))

    assert (passage.text, passage.typed) == (prompt, prompt)


@pytest.mark.parametrize(
    "paste",
    [
        "```\nYou forgot the address.\n\nRegards\n```",
        "❯ make test\nok shop/cart 0.4s\nFAIL shop/tax 0.1s",
        'Traceback (most recent call last):\n  File "a.py", line 2\n    f()\nKeyError: 1',
        "> The total is now rounded before the tax is added to it.",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_paste_is_marked_and_the_words_around_it_stay_typed(cut, paste, gap):
    session = Session().turn("Go.", "The total is now **rounded** before the tax is added to it.")
    passage = said(cut(session.turn(f"I get this:{gap}{paste}{gap}why is that wrong")))[1]

    assert (
        passage.text == f"I get this:{gap}[pasted]\n{paste}\n[end of paste]{gap}why is that wrong"
    )
    assert passage.typed.split() == ["I", "get", "this:", "why", "is", "that", "wrong"]
    assert [passage.text[start:end] for start, end in passage.pasted] == [paste]


COMMENT = (
    "The roundPrice helper rounds each item before the tax is added, so the sum drifts by a cent "
    "for every few items in a cart and no longer matches the invoice that the bank's service sends."
)
ANSWER = (
    f"## Verdict\n\n**Rounding** — see `cart.py:12`. {COMMENT}\n\nThe tests pass."
    f"\n\n**Tax** — the same holds in `tax.py:40`. {COMMENT} {COMMENT}"
)


@pytest.mark.parametrize(
    "paste",
    [
        f"Totals drift by a cent\n\nHigh Severity\n\n{COMMENT}",
        f"_⚠️ Potential issue_ | _🟠 Major_\n\n{COMMENT}",
        f"{COMMENT} Consider rounding once, at the end.",
        f"{COMMENT} However, line 12 hides that. This can cause refunds to fail.",
        f"Findings:\n\n1. High: cart.py:12 is wrong. {COMMENT}\n\n2. Low: tax.py:4 has a typo.",
        f"[P1] Round once, in cart.py:12\n{COMMENT}",
        ANSWER,
        "error: checkout: charge card: gateway timed out\nexit status 1",
    ],
)
@pytest.mark.parametrize("before", ["", "can you look at this:", "I got a review."])
@pytest.mark.parametrize(
    "after", ["", "Mend it.", "Never round in roundPrice again.", "but I think the tax is right"]
)
def test_a_pasted_review_is_marked_and_the_remarks_around_it_stay_typed(before, paste, after):
    prompt = take_apart(Entry("human", f"{before}\n\n{paste}\n\n{after}".strip()), clean, (), "")

    assert [prompt.text[start:end] for start, end in prompt.pasted] == [paste]


def test_a_review_comment_ends_within_its_line_where_the_human_speaks():
    paste = f"{COMMENT} Consider rounding once."
    text = f"can you check: {paste} Is that so? It looked right."
    prompt = take_apart(Entry("human", text), clean, (), "")

    assert [prompt.text[start:end] for start, end in prompt.pasted] == [paste]


@pytest.mark.parametrize(
    "text",
    [
        COMMENT,
        f"{COMMENT} This makes the report wrong.",
        "Consider using the roundPrice helper.",
        f"You broke `cart.py:12` and `tax.py:40`. {COMMENT} {COMMENT} {COMMENT} Put them back.",
        f"## Task\n\n**Never** round twice. {COMMENT}\n\n## Rules\n\n**Test** it. {COMMENT * 2}",
        f"Priorities:\n- High: mend the total. {COMMENT}\n- Low: the typo in the footer",
    ],
)
def test_careful_writing_is_no_paste(text):
    assert not take_apart(Entry("human", text), clean, (), "").pasted


def test_a_line_that_a_paste_shares_with_typed_words_stays_typed(cut):
    prompt = 'still wrong, see {\n    "a": 1,\n    "b": 2\n} what happened?'
    [passage] = said(cut(Session().turn(prompt)))

    assert "still wrong" in passage.typed
    assert "what happened?" in passage.typed
    assert '"a": 1' not in passage.typed


def test_a_marked_paste_keeps_its_place_when_a_secret_before_it_is_hidden():
    text = f"Use {TOKEN} on this: Dear Sam, you forgot. Thanks"
    start = text.index("Dear")
    entry = Entry("human", text, pasted=[(start, text.index(" Thanks"))])

    prompt = take_apart(entry, lambda words: words.replace(TOKEN, "[x]"), (), "")

    assert [prompt.text[a:b] for a, b in prompt.pasted] == ["Dear Sam, you forgot."]


def test_a_paste_stays_marked_in_every_task_that_it_fills(cut):
    log = "\n".join(f"ERROR worker {number} lost its connection" for number in range(400))
    parts = said(staged := cut(Session().turn(f"Look:\n{log}\n\nMend it"), tokens=2000))

    assert len(parts) > 2
    assert " ".join(part.typed for part in parts).split() == ["Look:", "Mend", "it"]
    assert "continued, within a paste" in staged.snippets[1]


def test_pasted_words_are_no_correction_and_are_marked_in_other_findings(cut):
    staged = cut(Session().turn("Sum this up, and briefly.\n```\nYou forgot the address.\n```"))
    snippet = Snippet("T0001", staged.passages)
    analysis = '## A\nKind: {}\n\n- [E1] "You forgot the address"\n- [E1] "Sum this up, and"'

    with pytest.raises(OutputRefused, match="line 4: These words were pasted into E1"):
        check_analysis(analysis.format("correction"), snippet)
    [finding] = check_analysis(analysis.format("chore"), snippet)
    assert [item.pasted for item in finding.evidence] == [True, False]
    [finding] = check_analysis('## A\n- [E1] "You forgot the address" (correction)', snippet)
    assert (finding.kind, finding.evidence[0].kind) == ("request", "request")


PIECES = ["\n", "\n\n", " ", "word", "```", "    x", "$ ls", "?", "<ide_a>", "</ide_a>", OPENING]
PIECES += ["<user_query>", "</user_query>", "{", "}"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.integers(0, 30), st.data())
def test_taking_a_prompt_apart_loses_no_character_and_doubles_none(text, start, data):
    end = data.draw(st.integers(start, 60))
    marked = [(start, end)] if start < end <= len(text) else []
    templates = {window.hash for window in windows(OPENING)}

    prompt = take_apart(Entry("human", text, pasted=marked), clean, templates, "")

    kept = [prompt.text[a:b] for a, b in prompt.spans] + prompt.wrappers + prompt.templates
    assert sorted("".join("".join(kept).split())) == sorted("".join(text.split()))


STRETCHES = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 5)), max_size=5).map(
    lambda found: joined([(start, start + length) for start, length in found], "x" * 40)
)


@given(STRETCHES, STRETCHES)
def test_without_leaves_the_other_positions(stretches, holes):
    def positions(of):
        return {at for start, end in of for at in range(start, end)}

    assert positions(without(stretches, holes)) == positions(stretches) - positions(holes)
