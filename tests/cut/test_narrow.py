"""The detail level `prompts`."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minerd.cut.cutter import CutOptions
from minerd.cut.finished import Cut, write_index
from minerd.cut.narrow.excerpts import ends_of, with_short_pastes
from minerd.cut.narrow.job import NarrowJob, narrow
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.stored import SNIPPET
from support.history import Session

FILLER = "Some detail that nobody needs here. " * 30
LOG = "\n".join(f"ERROR worker {number} lost its connection" for number in range(200))


@pytest.fixture
def narrowed(cut, tmp_path):
    def make(*sessions, tokens=28_000, wide_tokens=28_000, detail="standard", earlier=()):
        paths = [s.write(tmp_path / f"{s.records[0]['id']}.jsonl") for s in sessions]
        staged = cut.pinned(cut.pin(*paths), detail=detail, tokens=wide_tokens)
        wide = Cut.load(staged.stage, write_index(staged.stage, staged.parts))
        stage = Path(tempfile.mkdtemp(dir=tmp_path))
        options = CutOptions(range(1 << 62), "prompts", True, tokens, 1 << 20, "Instructions.")
        return Cut.load(stage, narrow(NarrowJob(wide, options, stage, dict(earlier))))

    return make


def snippets(made):
    return [task.read(SNIPPET).decode() for task in made.tasks]


def passages(made):
    return [passage for task in made.tasks for passage in task.passages()]


def working_session():
    session = Session().human("Fix the total.").assistant(f"I will look first. {FILLER}")
    session.call("read", path="a.py", offset=5, limit=2).call("read", path="b.py").bash("ls")
    session.edit("a.py").bash("npm test", "1 failed", 1).bash("git commit -m x && git push")
    session.assistant(f"{FILLER}\nIt is pushed. Shall I tag it?").human("Why did you push?")
    session.assistant("You are right.").bash("git push --force", None).aborted()
    return session.human("Stop that.").assistant("Stopped.")


def test_a_snippet_has_the_prompts_and_just_enough_around_them(narrowed):
    [snippet] = snippets(narrowed(working_session()))

    detail = "Some detail that nobody needs here."
    assert snippet.split("\n\n## ") == [
        "# Session 1 in `/home/dev/shop` · 2026-03-10",
        "[E1] human\n\n    Fix the total.",
        f"[E2] assistant\n\n    I will look first. {detail} [… 1.0 KB]",
        "[E3] assistant\n\n"
        "    [1 partial read, 1 read, 1 look, 1 edit, npm test (failed), git commit, git push]\n"
        f"    [… 936 B] {detail} {detail} {detail} {detail}  It is pushed. Shall I tag it?",
        "[E4] human\n\n    Why did you push?",
        "[E5] assistant\n\n    You are right.",
        "[E6] assistant, no result recorded\n\n    $ git push --force",
        "[E7] human\n\n    [interrupted by the human]",
        "[E8] human\n\n    Stop that.",
        "[E9] assistant\n\n    Stopped.\n\n",
    ]


@pytest.mark.parametrize("detail", ["conversation", "standard", "full"])
def test_every_entry_is_accounted_for_whatever_the_cut_was_narrowed_from(narrowed, detail):
    session = working_session()
    made = narrowed(session, Session().message("system", content="Be brief."), detail=detail)

    account = next(each for each in made.sessions() if each["shown"])
    shown = {entry for p in passages(made) for entry in (p.entry, p.call_entry)} - {None}
    omitted = account["omitted"].values()
    assert account["shown"] == len(shown)
    assert len(shown) + sum(each["entries"] for each in omitted) == len(session.records)
    listed = {
        n for each in omitted for first, last in each["lines"] for n in range(first, last + 1)
    }
    assert listed | {p.line for p in passages(made)} == set(range(1, len(session.records) + 1))
    assert not listed & {p.line for p in passages(made)}
    assert made.totals["standardTokens"] == sum(task.tokens for task in made.wide_tasks)


@pytest.mark.parametrize("wide_tokens", [28_000, 800])
def test_typed_words_stay_whole_and_a_paste_is_cut_and_shown_once(narrowed, wide_tokens):
    typed = FILLER.strip()
    sessions = [
        Session(start=f"2026-03-1{day}T12:00:00Z").turn(f"{typed}\n\n{LOG}\n\nMend it.")
        for day in (0, 1)
    ]

    first, second = passages(narrowed(*sessions, wide_tokens=wide_tokens))[::2]

    assert first.typed.split() == second.typed.split() == [*typed.split(), "Mend", "it."]
    assert "worker 0 " in first.text
    assert "worker 199 " in first.text
    assert "worker 100 " not in first.text
    assert "[pasted again]" in second.text


def test_a_template_is_cut_to_its_ends_and_shown_once(narrowed):
    template = " ".join(
        f"Mind the rule {name} at all times." for name in "abcdefghijklmnopqrstuvwxyz"
    )
    made = passages(narrowed(*(Session().turn(f"{template}\nMend {part}") for part in "abc")))

    [shown] = [passage.text for passage in made if passage.kind == "template"]
    assert shown.startswith("Mind the rule a ")
    assert shown.endswith("rule z at all times.")
    assert len(shown) < 200
    assert sum(passage.text.startswith("[template]") for passage in made) == 3


def days(count):
    return [
        Session(start=f"2026-03-{day + 1:02}T{day * 7 % 24:02}:00:00Z").turn(f"Day {day}. " * 40)
        for day in range(count)
    ]


def test_sessions_of_many_weeks_share_tasks_in_order_and_new_ones_change_only_the_last(narrowed):
    sessions = days(28)
    before, after = (narrowed(*some, tokens=2500) for some in (sessions[:20], sessions))

    assert 1 < len(before.tasks) < 5
    assert all(task.tokens <= 2500 for task in after.tasks)
    assert [p.text.split(".")[0] for p in passages(after)[::2]] == [f"Day {n}" for n in range(28)]
    assert snippets(after)[: len(before.tasks) - 1] == snippets(before)[:-1]


def test_a_repeat_keeps_every_earlier_task_whose_sessions_are_as_they_were(narrowed):
    sessions = days(28)
    before = narrowed(*sessions[:20], tokens=2500)
    groups = {s["source"]: n for n, task in enumerate(before.tasks) for s in task.labels()}

    after = narrowed(*sessions[2:], tokens=2500, earlier=groups)

    assert snippets(after)[1 : len(before.tasks)] == snippets(before)[1:]


@given(st.text("ab .\n", min_size=1, max_size=600), st.integers(0, 120), st.integers(0, 120))
def test_an_excerpt_s_spans_hold_only_the_ends_of_the_text(text, head, tail):
    whole = Passage(text, SessionRef("s", "s", "p", "pi"), "human", "message", 0, 1, 1, 0)
    pasted = Passage(**{name: getattr(whole, name) for name in whole.__slots__})
    pasted.pasted = [(0, len(text))]

    for short in ends_of(whole, head, tail), with_short_pastes(pasted, set()):
        pieces = [short.text[a:b].split() for a, b in short.spans or ()]
        assert all(" ".join(piece) in " ".join(text.split()) for piece in pieces)
    assert not short.typed.strip()
