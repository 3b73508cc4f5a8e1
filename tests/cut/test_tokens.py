import base64
import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minerd.cut.tokens import estimate_tokens

NOISE = hashlib.shake_128(b"noise").digest(1500)
SAMPLES = {
    "prose": "Please run the tests before you say that they pass, and leave the rest alone. " * 20,
    "code": "def total(items):\n    return sum(item.price * item.count for item in items)\n" * 20,
    "log": "2026-10-05T09:14:03.120Z WARN [db] pool=3/10 GET /v1/orders/8841 503 1204ms\n" * 20,
    "chinese": "请帮我检查一下这个函数为什么会返回错误的结果。" * 20,
    "base64": base64.b64encode(NOISE).decode(),
    "hex": NOISE.hex(),
}
# Counted with the tokenizer of HuggingFaceTB/SmolLM2-135M-Instruct.
REAL_COUNTS = {"prose": 341, "code": 440, "log": 1140, "chinese": 760, "base64": 1590, "hex": 2679}

TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("aA1 .\n"))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_estimate_is_above_a_real_count_but_not_twice_it(name):
    assert REAL_COUNTS[name] <= estimate_tokens(SAMPLES[name]) < 2 * REAL_COUNTS[name]


def test_plain_words_cost_no_more_than_the_floor():
    assert estimate_tokens("plain words " * 100) == 400


def test_a_lone_surrogate_is_counted():
    assert estimate_tokens("\ud83d") == 3


@settings(derandomize=True, deadline=None)
@given(TEXT)
def test_the_estimate_lies_between_a_third_of_the_bytes_and_four_a_character(text):
    assert len(text.encode("utf-8", "surrogatepass")) / 3 <= estimate_tokens(text) <= 4 * len(text)


@settings(derandomize=True, deadline=None)
@given(TEXT, TEXT)
def test_parts_that_fit_a_budget_still_fit_it_when_joined(first, second):
    assert estimate_tokens(first + second) <= estimate_tokens(first) + estimate_tokens(second)
