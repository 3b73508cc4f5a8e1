import pytest
from hypothesis import given
from hypothesis import strategies as st

from minerd.analysts.signals.human.sentences import own_sentences

OWN = "The totals are rounded too early."


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nthis is wrong but it is code\n```",
        "TypeError: that is not a function\n    at total (src/cart.ts:4:2)",
        "| price | still wrong |\n|---|---|",
        "2031-04-01 10:00:00 worker did not start",
        "$ make check\nFAILED tests/test_cart.py",
        "> you said this earlier",
        "'/tmp/shots/Screen 4.png'",
        "[1 image left out]",
        "const total = price * count",
    ],
)
def test_pasted_text_is_not_the_humans_own(pasted):
    assert own_sentences(f"{pasted}\n{OWN}\n{pasted}") == [OWN]


def test_a_line_copied_from_the_agent_is_not_the_humans_own():
    copied = "Discounts never apply to gift cards"
    assert own_sentences(f"{copied}\n{OWN}", f"Note:\n- {copied}.") == [OWN]


def test_a_sentence_too_short_to_quote_stays_with_its_neighbour():
    assert own_sentences(f"No. {OWN} Please look at it once more.") == [
        f"No. {OWN}",
        "Please look at it once more.",
    ]


def test_words_on_both_sides_of_a_huge_paste_are_found():
    text = "Here is what the job printed.\n```\n" + "retrying the upload\n" * 250_000
    assert own_sentences(f"{text}```\n{OWN}") == ["Here is what the job printed.", OWN]


@given(st.text(st.sampled_from("ab .!?。`-\n\r\t\u2028\ud800"), max_size=300))
def test_every_sentence_is_one_line_that_occurs_in_the_text(text):
    for sentence in own_sentences(text):
        assert sentence.splitlines() == [sentence]
        assert sentence in " ".join(text.split())
