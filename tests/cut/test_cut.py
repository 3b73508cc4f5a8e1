"""The cut as a whole: its ledger, its stability, and its check of the pinned bytes."""

import tracemalloc
from datetime import datetime

import anyio
import pytest

from minerd.cut.cutter import CutOptions, cut_sessions, plan_jobs
from minerd.cut.finished import Cut, publish, write_index
from minerd.processes.pool import Pool
from minerd_protocol.errors import RunDamaged, SourceChanged
from support.history import Session

APRIL = range(int(datetime.fromisoformat("2026-04-01T00:00Z").timestamp() * 1000), 1 << 62)


def test_every_entry_is_shown_or_listed_with_its_reason(cut):
    parent = Session(start="2026-03-31T23:00Z").turn("March").at("2026-04-01T09:00Z").turn("April")
    fork = parent.fork().entry("model_change").human("new").bash("ls").entry("message")

    first, second = cut(parent, fork, detail="conversation", window=APRIL).accounts

    assert first["omitted"]["outsideTimeframe"] == {"entries": 2, "lines": [[2, 3]]}
    assert (second["entries"], second["shown"], second["cycles"]) == (10, 1, 1)
    assert second["omitted"] == {
        "copy": {"entries": 4, "lines": [[2, 5]]},
        "belowDetail": {"entries": 2, "lines": [[8, 9]]},
        "bookkeeping": {"entries": 2, "lines": [[1, 1], [6, 6]]},
        "damaged": {"entries": 1, "lines": [[10, 10]]},
    }
    assert [damage["line"] for damage in second["damage"]] == [10]


def test_a_cycle_is_shown_whole_or_not_at_all_by_where_it_starts(cut):
    session = Session(start="2026-03-31T23:59Z").human("late").at("2026-04-01T00:05Z")
    session.assistant("after midnight").turn("early")

    assert cut(session, window=APRIL).texts == ["early", "Done."]
    assert cut(session, window=range(APRIL.start)).texts == ["late", "after midnight"]


def test_a_forks_first_prompt_knows_what_the_copied_entries_ended_in(cut):
    parent = Session().human("go").aborted()

    assert cut(parent, parent.fork().human("not so")).passages[-1].follows == "interruption"


def test_small_sessions_share_a_task_only_within_a_project_and_a_week(cut):
    made = cut(
        Session("/shop", "2026-03-09T00:00Z").human("Monday"),
        Session("/shop", "2026-03-15T23:00Z").human("Sunday"),
        Session("/blog", "2026-03-11T12:00Z").human("blog"),
        Session("/shop", "2026-03-16T00:00Z").human("next Monday"),
    )

    tasks = [[passage.text for passage in task] for task in made.by_task]

    assert tasks == [["blog"], ["Monday", "Sunday"], ["next Monday"]]


def test_new_history_leaves_older_snippets_byte_identical(cut):
    old = [Session(start=f"2026-03-{day}T12:00Z").turn(f"day {day}") for day in (10, 11, 18)]
    before = cut(*old).snippets
    new = Session(start="2026-04-01T12:00Z").turn("new")
    fork = old[0].at("2026-04-02T12:00Z").fork().turn("back to an old thread")

    after = cut(*old, new, fork).snippets

    assert after[:-1] == before


@pytest.fixture
def pinned(cut, tmp_path):
    session = Session().turn("before")
    path = session.write(tmp_path / "s.jsonl")
    return session, path, cut.pin(path)


def test_what_was_appended_after_the_confirmation_is_left_out(cut, pinned):
    session, path, pins = pinned
    session.turn("after").write(path)

    assert cut.pinned(pins).texts == ["before", "Done."]


@pytest.mark.parametrize("unwritten", [1, 40])
def test_a_line_that_was_being_written_may_be_finished(cut, tmp_path, unwritten):
    session, path = Session().turn("one"), tmp_path / "s.jsonl"
    path.write_bytes(session.encode()[:-unwritten])
    pins = cut.pin(path)
    session.turn("two").write(path)

    assert cut.pinned(pins).texts == (["one", "Done."] if unwritten == 1 else ["one"])


def replace_with_a_copy(path):
    path.with_name("copy").write_bytes(path.read_bytes())
    path.with_name("copy").replace(path)


@pytest.mark.parametrize(
    ("change", "how"),
    [
        (lambda p: p.write_bytes(p.read_bytes().replace(b"before", b"BEFORE")), "rewritten"),
        (
            lambda p: p.write_bytes(p.read_bytes().replace(b'"text"', b"\n" * 6 + b"x\n")),
            "rewritten",
        ),
        (lambda p: p.write_bytes(p.read_bytes()[:-50]), "rewritten"),
        (lambda p: p.write_bytes(b""), "rewritten"),
        (replace_with_a_copy, "replaced"),
        (lambda p: p.unlink(), "deleted"),
    ],
    ids=["edited", "more lines", "truncated", "emptied", "replaced", "deleted"],
)
def test_any_other_change_is_refused(cut, pinned, change, how):
    _, path, pins = pinned
    change(path)

    with pytest.raises(SourceChanged, match=f"{path} was {how}"):
        cut.pinned(pins)


@pytest.mark.anyio
async def test_a_refusal_in_a_worker_reaches_the_caller_with_the_path(pinned, tmp_path):
    _, path, pins = pinned
    [job] = plan_jobs(pins, CutOptions(APRIL, "standard", True, 1000, 1024, ""), tmp_path)
    path.unlink()

    with pytest.raises(SourceChanged) as refusal:
        await Pool(anyio.CapacityLimiter(1), 1).call(cut_sessions, job)

    assert refusal.value.details["path"] == str(path)


def test_a_published_cut_is_private_adds_up_and_notices_tampering(cut, tmp_path):
    secret = "DB_PASSWORD=" + "tulip42"
    made = cut(Session("/a").turn(secret), Session("/b").turn(f"{secret} again", "Noted."))
    plan = tmp_path / "plan"

    digest = write_index(made.stage, made.parts)
    publish(made.stage, plan)
    published = Cut.load(plan, digest)

    totals = published.totals
    assert [task.id for task in published.tasks] == ["T0001", "T0002"]
    assert (totals["entries"], totals["shown"], sum(totals["omitted"].values())) == (6, 4, 2)
    assert (totals["redactions"], totals["secrets"]) == (2, 1)
    assert published.sessions() == made.accounts
    assert not any(path.stat().st_mode & 0o077 for path in plan.rglob("*"))
    (plan / "T0002/snippet.md").write_text("forged")
    assert published.tasks[0].passages() == made.by_task[0]
    with pytest.raises(RunDamaged, match="was changed"):
        published.tasks[1].passages()


def test_a_session_of_images_is_streamed(cut, tmp_path):
    session = Session()
    for _ in range(200):
        session.message("user", content=[{"type": "image", "data": "A" * 100_000}])
    path = session.write(tmp_path / "s.jsonl")

    tracemalloc.start()
    try:
        cut.pinned(cut.pin(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak < path.stat().st_size / 4
