"""What Codex writes more than once: running totals, a parent's turns, and imported sessions."""

import uuid

import pytest

from minerd.catalog.consumer import JobSinks
from minerd.catalog.pins import mask, pin
from minerd.catalog.reading import read_whole
from minerd.harnesses.file import open_session
from minerd.stats.tally import Tally
from support.harnesses import ClaudeCode, Codex

BEGAN = "2026-01-01T10:00:00Z"
ANSWER = "answer"  # In a list of totals, this stands for a response,
TURN = "turn"  # and this for a new turn.


def spent(entries):
    return [entry.usage.output for entry in entries if entry.usage]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (
            [(10, 10, "a"), (520, 20, "b"), (10, 10, "a"), (40, 30, "a"), (520, 20, "b")],
            [10, 20, 30],
        ),
        ([(10, 10, ""), (520, 20, ""), (10, 10, ""), (40, 30, ""), (520, 20, "")], [10, 20, 30]),
        ([(10, 10, "a"), (10, 10, "b"), (30, 20, "a"), (30, 20, "b")], [10, 20]),
        ([(10, 10, ""), (60, 30, ""), (30, 20, ""), (60, 30, ""), (65, 5, "")], [10, 30, 20, 5]),
        ([(100, 100, ""), (110, 10, ""), (109, 9, ""), (119, 10, "")], [100, 10, 10]),
        ([(100, 100, ""), (110, 10, ""), ANSWER, (109, 9, "")], [100, 10, 9]),
        ([(5, 5, ""), (10, 5, ""), TURN, ANSWER, (5, 5, ""), (10, 5, "")], [5] * 4),
        (
            [(10, None, ""), (30, None, ""), (20, None, ""), (10, None, ""), (40, None, "")],
            [10, 20, 10],
        ),
        ([(500, None, "b"), (10, None, "a"), (520, None, "b"), (40, None, "a")], [500, 10, 20, 30]),
    ],
)
def test_each_response_counts_once_in_whatever_order_the_totals_come(read, events, expected):
    session = Codex().human("Go")
    for event in events:
        if event == TURN:
            session.human("More")
        elif event == ANSWER:
            session.item("reasoning")
        else:
            total, last, limit = event
            info = {"total_token_usage": {"output_tokens": total}}
            info["last_token_usage"] = last and {"output_tokens": last}
            session.event("token_count", info=info, rate_limits={"limit_id": limit})
    assert spent(read(session, everything=True)) == expected


def test_totals_that_lag_behind_the_responses_own_records_add_nothing(read):
    session, steps = Codex().human("Go"), [(10, 10), (30, 20)]
    usages = [({"output_tokens": total}, {"output_tokens": last}) for total, last in steps]
    for total, last in [*usages, usages[0]]:
        session.add("token_usage_record", response_id="r", usage=last, thread_token_usage=total)
    for total, last in usages:
        session.event("token_count", info={"total_token_usage": total, "last_token_usage": last})
    assert spent(read(session, everything=True)) == [10, 20]


def turn(session, text, id, dated):
    start = {"started_at": int(session.now.timestamp())} if dated else {}
    return session.begin(turn_id=id and id(), **start).queued(text).assistant("Done.")


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("id", [None, lambda: str(uuid.uuid4()), lambda: "7"])
def test_a_subagent_skips_its_parents_turns_whatever_their_ids(read, id, dated):
    parent = turn(turn(Codex().turn("a"), "b", id, dated), "c", id, dated)
    child = turn(parent.fork(thread_source="subagent"), "own", id, dated)
    entries = read(child, everything=True)
    assert [entry.text for entry in entries if entry.kind == "prompt"] == ["own"]
    assert spent(entries) == [20]


def test_a_subagents_later_turn_is_its_own_whatever_the_header_says(read):
    child = Codex().turn("a").fork(thread_source="subagent", subagent_history_start_ordinal=99)
    for ordinal, record in enumerate(child.turn("own").records):
        record["ordinal"] = ordinal
    assert [entry.text for entry in read(child)] == ["own", "Done."]


def test_a_forks_copy_of_a_turn_with_a_random_id_gets_its_time_back(read):
    parent = turn(Codex(), "a", lambda: str(uuid.uuid4()), True)
    original, copy = read(parent)[0], read(parent.fork())[0]
    assert (copy.fingerprint, copy.time // 60_000) == (
        original.fingerprint,
        original.time // 60_000,
    )


def test_an_imported_turn_is_taken_apart(read):
    call = "[external_agent_tool_call: Bash]\ncommand: make\n[/external_agent_tool_call]"
    result = "[external_agent_tool_result: error]\nno\n[/external_agent_tool_result]"
    session = Codex().imported(
        "<system-reminder>Be so.</system-reminder>\nGo", f"Trying.\n\n{call}", result, began=BEGAN
    )
    for text in ("[Request interrupted by user]", "<task-notification>Done</task-notification>"):
        session.imported(text, began=BEGAN)
    session.imported(
        "<command-name>/tidy</command-name><command-args>a</command-args>", began=BEGAN
    )
    entries = read(session)
    assert [(entry.kind, entry.text[:7], entry.outcome) for entry in entries] == [
        ("human", "Go", None),
        ("assistant", "Trying.", "ok"),
        ("assistant", "", "ok"),
        ("result", "no", "error"),
        ("assistant", "", "aborted"),
        ("note", "<task-n", None),
        ("human", "/tidy a", None),
    ]
    assert (entries[2].calls[0].target, entries[3].tool) == ("make", "Bash")


def imported(original):
    """The session as Codex imports it, with one more turn of its own."""
    session = Codex(start="2026-04-01T12:00:00Z")
    for record in original.records:
        if record["type"] == "user":
            session.imported(record["message"]["content"], "Done.", began=record["timestamp"])
    return session.begin().add("compacted", message="So far").queued("own").assistant("Done.")


@pytest.mark.parametrize(
    ("others", "shown"),
    [
        ([ClaudeCode().turn("a").turn("b")], ["a", "b", "own"]),
        ([], ["a", "b", "own"]),
        ([ClaudeCode().turn("a")], ["a", "b", "own"]),
        ([ClaudeCode(cwd="/elsewhere").turn("x")], ["x", "a", "b", "own"]),
        ([imported(ClaudeCode().turn("a").turn("b"))], ["a", "b", "own", "own"]),
    ],
)
def test_an_import_is_shown_as_far_as_its_original_is_not(tmp_path, others, shown):
    listings, prompts = [], []
    for number, session in enumerate([*others, imported(ClaudeCode().turn("a").turn("b"))]):
        path = str(session.write(tmp_path / f"{number}.jsonl"))
        with open_session(path, 1 << 20) as opened:
            listings.append(read_whole(opened, path, "", "", JobSinks({})))
    for each in pin(listings):
        copies = mask(each.copies, each.entries)
        with open_session(each.file, 1 << 20) as opened:
            prompts += [
                e.text for e in opened.entries() if e.kind == "human" and not copies[e.index]
            ]
    assert prompts == shown


def test_only_what_ran_in_codex_is_in_its_statistics(tmp_path):
    path = str(imported(ClaudeCode().turn("a").turn("b")).write(tmp_path / "s.jsonl"))
    with open_session(path, 1 << 20) as opened:
        tally = Tally(path, opened.header)
        for entry in opened.entries(fingerprints=True):
            tally.add(entry)
    cycles = [each.facts for each in tally.cycles.values()]
    assert (sum(c.prompted for c in cycles), sum(len(c.requests) for c in cycles)) == (1, 1)


@pytest.mark.parametrize(
    "text",
    [
        "[external_agent_tool_result]\n[/external_agent_tool_result]\n\nReady.",
        "<command-name>/clear</command-name><command-args></command-args>",
    ],
)
def test_not_every_imported_turn_began_with_a_prompt(read, text):
    assert [entry.kind for entry in read(Codex().imported(text, began=BEGAN))] == ["note"]
