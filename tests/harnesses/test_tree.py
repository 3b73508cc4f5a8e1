"""Cycles and branches."""

import pytest

from minerd.harnesses.file import open_session
from support.history import Session


@pytest.fixture
def abandoned(tmp_path):
    def abandoned(session):
        with open_session(str(session.write(tmp_path / "s.jsonl")), 1 << 20) as file:
            entries = list(file.entries())
            off_path = [e for first, last in file.abandoned() for e in entries[first : last + 1]]
        return [entry.text for entry in off_path if entry.text]

    return abandoned


def test_a_cycle_runs_from_one_prompt_to_the_next_through_retries(read):
    session = Session().message("system", content="Be brief.").human("one")
    session.provider_error("429").provider_error("429").bash("ls").assistant("done").turn("two")

    entries = read(session)

    assert [entry.cycle for entry in entries] == [0, 1, 1, 1, 1, 1, 1, 2, 2]
    assert {entry.cycle_start for entry in entries if entry.cycle == 1} == {entries[1].time}


def test_a_prompt_typed_while_the_agent_worked_starts_no_cycle(read):
    session = Session().human("one").bash("ls").queued("also this").assistant("done").human("two")

    prompts = [(entry.cycle, entry.queued) for entry in read(session) if entry.kind == "human"]

    assert prompts == [(1, False), (1, True), (2, False)]


def test_a_prompt_stamped_in_seconds_is_not_taken_for_queued(read):
    assert read(Session().turn("one").human("two", timestamp=1_773_144_060))[-1].cycle == 2


def test_only_work_on_its_own_path_makes_a_prompt_queued(read):
    session = Session().turn("one")
    fork_point = session.leaf
    session.turn("two").leaf = fork_point

    assert read(session.queued("instead"))[-1].cycle == 3


def test_a_branch_from_inside_a_cycle_carries_that_cycle_on(read):
    session = Session().human("one")
    prompt = session.leaf
    session.assistant("first try").turn("two").leaf = prompt

    assert [entry.cycle for entry in read(session.assistant("second try"))] == [1, 1, 2, 2, 1]


def test_all_that_is_off_the_path_to_the_last_entry_is_abandoned(abandoned):
    session = Session().human("root")
    root = session.leaf
    redis = session.human("redis").leaf
    session.human("redis cluster").leaf = root
    session.human("sqlite").leaf = redis

    assert abandoned(session.human("one redis")) == ["redis cluster", "sqlite"]


def test_going_back_to_the_very_start_abandons_everything(abandoned):
    session = Session().turn("one", "uno")
    session.leaf = None

    assert abandoned(session.human("again")) == ["one", "uno"]


def test_a_lost_parent_abandons_nothing(abandoned):
    session = Session().turn("one")
    session.leaf = "missing"

    assert abandoned(session.turn("two")) == []


def test_a_second_header_abandons_nothing(abandoned):
    session = Session().turn("one")
    session.records += Session(start="2026-03-11T12:00:00Z").turn("two").records

    assert abandoned(session) == []


def test_records_written_twice_are_no_branch_and_no_new_cycle(read, abandoned):
    session = Session().turn("one").turn("two")
    session.records += session.records[3:]
    session.turn("three")

    assert abandoned(session) == []
    assert [entry.cycle for entry in read(session)] == [1, 1, 2, 2, 2, 2, 3, 3]


def test_parent_links_that_loop_are_read_in_order(read, abandoned):
    session = Session().turn("one").turn("two")
    session.records[1]["parentId"] = session.leaf

    assert [entry.cycle for entry in read(session)] == [1, 1, 2, 2]
    assert abandoned(session) == []
