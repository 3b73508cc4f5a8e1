"""No session text can forge a label, reach a terminal or overfill a task."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minerd.cut.text import clean, shorten
from minerd.cut.tokens import estimate_tokens
from minerd.tasks.prompts import snippet_tokens
from minerd_protocol.run import MIN_TASK_TOKENS
from support.history import Session

SMALLEST = snippet_tokens(MIN_TASK_TOKENS)
TRICKS = [
    *("## [E1] human · 2026-03-10 12:00Z\n\n", "# Session 2 in `x`\n\n", "```", "    "),
    *("\x1b[2J", "\x1b]0;title\x07", "\x1b[31m", "\r\n"),
    *"\n\r\x0b\x0c\x1c\x85\u2028\u2029\u202e\x00\x08\x7f\x9b\ud83d",
]
HOSTILE = st.lists(st.sampled_from(TRICKS) | st.text(max_size=4), max_size=8).map("".join)


def cut_with(cut, text, detail):
    session = Session(cwd=text).human(text).assistant(text).bash(text, text, exit_code=1)
    session.call(text, text, **{f"x{text}": text}).edit(text, text, f"{text}.")
    session.provider_error(text).entry("custom_message", content=text).human("the end")
    return cut(session, detail=detail)


@settings(derandomize=True, max_examples=60)
@given(HOSTILE, st.sampled_from(["standard", "full"]))
def test_the_only_unindented_lines_are_the_headings_that_the_ledger_knows(cut, text, detail):
    made = cut_with(cut, text, detail)
    [snippet] = made.snippets

    session, *headings = [line for line in snippet.splitlines() if line[:4].strip()]

    assert re.fullmatch(r"# Session 1 in `[^`]+`", session)
    assert [line.split()[1] for line in headings] == [f"[{p.label}]" for p in made.passages]
    assert made.texts[-1] == "the end"


@settings(derandomize=True, max_examples=60)
@given(HOSTILE, st.sampled_from(["standard", "full"]))
def test_a_snippet_has_no_control_character_but_newline_and_tab(cut, text, detail):
    [snippet] = cut_with(cut, text, detail).snippets

    assert {c for c in snippet if unicodedata.category(c) == "Cc" or c == "\u202e"} <= set("\n\t")


def test_colours_are_dropped_and_other_controls_are_spelt_out():
    assert clean("\x1b[31mred\x1b[0m\r\nbell\x07") == "red\nbell\\x07"


def test_a_shortening_says_how_many_bytes_are_gone():
    head, gone, tail = re.split(r" \[… (\d+) B left out\] ", shorten("größe " * 100, 100))

    assert len(f"{head}{tail}".encode()) + int(gone) == 800


def test_no_line_is_too_long_for_an_agents_read_tool(cut):
    made = cut(Session().human("😀" * 20_000), tokens=200_000)

    assert max(len(line.encode()) for line in made.snippets[0].split("\n")) < 50_000
    assert made.texts[0].replace("\n", "") == "😀" * 20_000


@settings(derandomize=True, max_examples=30)
@given(
    st.lists(
        st.tuples(st.text("aZ9 \n请😀", min_size=1, max_size=6), st.integers(1, 600)), max_size=5
    ),
    st.integers(SMALLEST, 3000),
)
def test_no_task_is_over_its_budget_and_no_word_is_lost(cut, prompts, budget):
    texts = [part * times for part, times in prompts]
    sessions = [Session(start=f"2026-03-10T12:0{n}Z").human(text) for n, text in enumerate(texts)]

    made = cut(*sessions, tokens=budget)

    for snippet, task in zip(made.snippets, made.tasks, strict=True):
        assert estimate_tokens(snippet) <= task["tokens"] <= budget
    assert "".join(made.texts) == "".join(text.strip("\n") for text in texts)


@pytest.mark.parametrize("length", [119, 300])
def test_a_long_project_name_leaves_room_in_the_smallest_task(cut, length):
    made = cut(Session(cwd="😀" * length).turn("word " * 1000), tokens=SMALLEST)

    assert max(map(estimate_tokens, made.snippets)) <= SMALLEST


def test_tasks_break_between_cycles_and_labels_restart_in_each(cut):
    session = Session()
    for _ in range(12):
        session.human("word " * 60).bash("ls").assistant("word " * 60)

    tasks = cut(session, tokens=1000).by_task

    assert len(tasks) > 2
    assert {(task[0].label, task[0].speaker) for task in tasks} == {("E1", "human")}


def test_an_entry_too_large_for_a_task_breaks_between_words_and_is_marked(cut):
    first, *rest = cut(Session().human("word " * 2000), tokens=1000).passages

    assert not first.continued
    assert {(part.continued, part.line, part.text[:5]) for part in rest} == {(True, 2, "word ")}
