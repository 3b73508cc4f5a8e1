"""Odd and damaged files: a fault costs only the record that has it."""

import codecs
import json
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minerd.harnesses.file import open_session
from minerd.harnesses.pi.reader import is_record
from minerd.harnesses.records import salvage
from minerd.harnesses.session import NotASession, Unusable
from support.harnesses import ClaudeCode, Codex
from support.history import Session

SESSION = Session().turn("one", "uno").turn("two", "dos")
HEADER, ONE, UNO, TWO, DOS = SESSION.encode().splitlines(keepends=True)
TEXTS = ["one", "uno", "two", "dos"]


def texts(entries):
    return [entry.text for entry in entries if entry.kind != "damaged"]


def damaged_lines(entries):
    return [entry.line for entry in entries if entry.kind == "damaged"]


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (HEADER + ONE.rstrip() + UNO + TWO + DOS, [2, 2, 3, 4]),
        (SESSION.encode().rstrip(), [2, 3, 4, 5]),
        (SESSION.encode() + TWO[:60], [2, 3, 4, 5]),
        (b'{"type":"title","title":"x"}\n' + SESSION.encode(), [3, 4, 5, 6]),
        (HEADER + ONE + UNO + HEADER + TWO + DOS, [2, 3, 5, 6]),
        (codecs.BOM_UTF8 + SESSION.encode().replace(b"\n", b"\r\n\r\n"), [3, 5, 7, 9]),
    ],
    ids=["two on a line", "no last newline", "being written", "title", "two headers", "windows"],
)
def test_an_odd_layout_is_no_damage(read, content, lines):
    assert [(entry.text, entry.line) for entry in read(content)] == list(
        zip(TEXTS, lines, strict=True)
    )


@pytest.mark.parametrize(
    "line",
    [
        b"not JSON",
        b"[1]",
        b"\0" * 50,
        b'{"no":"type"}',
        b'{"type":"message"}',
        b'{"type":"message","message":{"role":"user"}}',
        b'{"type":"message","message":{"role":"user","content":7}}',
        b'{"type":"message","message":{"role":"user","content":[{"type":"text","text":7}]}}',
        b'{"a":' * 5000,
    ],
    ids=lambda line: repr(line[:50]),
)
def test_a_damaged_line_is_reported_and_the_rest_is_read(read, line):
    entries = read(HEADER + ONE + UNO + line + b"\n" + TWO + DOS)

    assert (texts(entries), damaged_lines(entries)) == (TEXTS, [4])


def test_a_record_is_recovered_wherever_the_one_before_it_was_torn():
    torn = Session().call("read", None, path='a{"b', nested={"type": "x"}).encode().splitlines()[1]

    for length in range(1, len(torn)):
        lost, whole = salvage(torn[:length] + TWO, is_record)
        assert (lost, whole) == ("not a whole JSON record", SESSION.records[3])


@settings(derandomize=True, max_examples=60)
@given(st.binary(max_size=40) | st.text('{}[]":,\\ a1', max_size=40).map(str.encode))
def test_whatever_is_salvaged_is_a_record_or_a_reason(data):
    assert all(isinstance(item, dict | str) for item in salvage(data, is_record))


def test_only_a_newline_ends_a_line(read):
    text = "a\u2028b\u2029c\x85d\r\ne"

    assert texts(read(Session().human(text))) == [text]


def test_a_lone_surrogate_is_replaced_and_is_no_damage(read):
    [entry] = read(Session().human("half \ud83d, whole 😀"))

    assert entry.text == "half \ufffd, whole 😀"


def test_bytes_that_are_not_utf8_are_reported_and_the_record_is_kept(read):
    entries = read(HEADER + ONE.replace(b"one", b"caf\xe9"))

    assert (texts(entries), damaged_lines(entries)) == (["caf\ufffd"], [2])


def test_a_line_of_megabytes_is_read_whole(read):
    assert texts(read(Session().human("x" * 3_000_000))) == ["x" * 3_000_000]


@pytest.mark.parametrize(("excess", "damaged"), [(0, []), (1, [2]), (3_000_000, [2])])
def test_a_line_over_the_limit_is_damage_that_names_the_setting(read, excess, damaged):
    line = ONE.rstrip().ljust(1024 + excess) + b"\n"
    entries = read(HEADER + line + UNO, limit=1024)

    assert damaged_lines(entries) == damaged
    assert ("max_session_line_bytes" in entries[0].text) == bool(damaged)
    assert (entries[1].text, entries[1].line) == ("uno", 3)


def test_a_line_over_the_limit_is_held_in_memory_only_once(read):
    limit = 16 << 20
    data = HEADER + b"x" * 2 * limit + b"\n" + UNO
    tracemalloc.start()
    entries = read(data, limit=limit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert (damaged_lines(entries), texts(entries)) == ([2], ["uno"])
    assert peak < 1.5 * limit


def test_the_length_ends_at_the_last_whole_record(tmp_path):
    (tmp_path / "s").write_bytes(HEADER + ONE + UNO[:50])

    with open_session(str(tmp_path / "s"), 1024) as session:
        list(session.entries())
        assert session.snapshot().length == len(HEADER + ONE)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (ONE + UNO, "no session header"),
        (ONE.replace(b"one", b"x" * 200_000), "no session header"),
        (HEADER[:30] + b"\n" + ONE, "no session header"),
        (SESSION.encode().decode().encode("utf-16"), "not UTF-8 JSON"),
    ],
    ids=["headerless", "headerless with a long line", "torn header", "utf-16"],
)
def test_a_session_that_cannot_be_used_says_why(read, content, reason):
    with pytest.raises(Unusable, match=reason):
        read(content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.jsonl", b""),
        ("starting.jsonl", HEADER[:30]),
        ("log.jsonl", b'{"recordType":"message","text":"hello"}\n'),
        ("notes.md", b"# Notes\n"),
        ("picture.png", bytes(range(256))),
    ],
)
def test_other_files_are_not_sessions(read, name, content):
    with pytest.raises(NotASession):
        read(content, name=name)


def test_a_session_is_known_by_its_content_whatever_its_name(read):
    assert texts(read(SESSION, name="notes.txt")) == TEXTS


def test_opening_a_fifo_does_not_wait_for_a_writer(tmp_path):
    os.mkfifo(tmp_path / "s.jsonl")

    with pytest.raises(NotASession), open_session(str(tmp_path / "s.jsonl"), 1024):
        pass


@pytest.mark.parametrize("harness", [Session, ClaudeCode, Codex])
@pytest.mark.parametrize(("name", "indent"), [("s.json", 2), ("s.json", None), ("s.jsonl", None)])
def test_a_session_saved_as_one_array_is_refused_with_the_cause(read, harness, name, indent):
    array = json.dumps(harness().turn("Go").records, indent=indent).encode()
    with pytest.raises(Unusable, match="one JSON array"):
        read(array, name=name)


def test_an_array_of_other_things_is_no_session(read):
    with pytest.raises(NotASession):
        read(b'[{"content": "Fix it", "status": "pending"}, 3]', name="todo.json")
