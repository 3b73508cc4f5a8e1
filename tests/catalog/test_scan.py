import random
from dataclasses import replace

import orjson
import pytest

from minerd.catalog.scan import scan
from minerd.harnesses.digest import BLOCK_BYTES
from minerd_protocol import PROMPT_MARK
from support.history import Session

LIMIT = 2 * BLOCK_BYTES


def content(listing):
    return replace(listing, resume_state=b"")


def eventful_history(chance):
    session = Session()

    def branch():
        session.leaf = chance.choice([None, "lost", *(r["id"] for r in session.records)])

    steps = [
        lambda: session.turn("go on"),
        lambda: session.queued("and this"),
        lambda: session.bash("ls", "x" * chance.choice([5, 5, 5, BLOCK_BYTES // 2, LIMIT])),
        lambda: session.entry("label"),
        lambda: session.records.append(chance.choice(session.records)),
        branch,
    ]
    for step in chance.choices(steps, [6, 2, 4, 1, 1, 1], k=20):
        step()
    header, *lines = session.encode().splitlines(keepends=True)
    for number in chance.sample(range(len(lines)), 2):
        lines[number] = lines[number][: chance.choice([-1, 40])]
    return [header, *lines]


@pytest.mark.parametrize("seed", range(25))
def test_a_listing_that_followed_every_append_equals_one_from_scratch(tmp_path, seed):
    chance, path, listing = random.Random(seed), tmp_path / "s.jsonl", None

    with path.open("wb", buffering=0) as file:
        for line in eventful_history(chance):
            tear = chance.choice([0, 0, 0, chance.randrange(len(line)), len(line) - 1])
            for part in filter(None, (line[:tear], line[tear:])):
                file.write(part)
                if chance.random() < 0.5:
                    listing = scan(str(path), listing, LIMIT)
                    assert content(listing) == content(scan(str(path), None, LIMIT))


def long_session():
    return Session().bash("ls", "a" * BLOCK_BYTES).bash("ls", "b" * BLOCK_BYTES).turn("the end")


def test_an_append_is_listed_without_reading_the_middle_of_the_file_again(tmp_path):
    session, path = long_session(), tmp_path / "s.jsonl"
    before = scan(str(session.write(path)), None, LIMIT)
    expected = scan(str(session.turn("more").write(path)), None, LIMIT)
    with path.open("r+b") as file:
        file.seek(BLOCK_BYTES // 2)
        file.write(b"\n")

    assert scan(str(path), before, LIMIT).digest == expected.digest


@pytest.mark.parametrize(("old", "new"), [(b"/shop", b"/blog"), (b"the end", b"THE END")])
def test_a_change_at_the_top_or_the_end_is_noticed_behind_an_append(tmp_path, old, new):
    session, path = long_session(), tmp_path / "s.jsonl"
    before = scan(str(session.write(path)), None, LIMIT)
    path.write_bytes(session.turn("more").encode().replace(old, new))

    assert content(scan(str(path), before, LIMIT)) == content(scan(str(path), None, LIMIT))


def test_a_file_that_has_vanished_has_no_listing(tmp_path):
    assert scan(str(tmp_path / "gone.jsonl"), None, LIMIT) is None


def test_all_damage_is_counted_and_the_first_hundred_are_listed(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_bytes(Session().encode() + b"junk\n" * 150)

    listing = scan(str(path), None, LIMIT)

    assert listing.damaged == 150
    assert [line for line, _ in orjson.loads(listing.damage)] == list(range(2, 102))


def test_only_a_session_that_starts_with_minerds_mark_is_its_own(listed):
    assert listed(Session().turn(f"{PROMPT_MARK}\nAnalyse this.")).status == "own"
    assert listed(Session().turn("hello").turn(PROMPT_MARK)).status == "session"


def test_an_empty_file_is_noted_until_it_holds_a_session(tmp_path):
    (file := tmp_path / "s.jsonl").touch()
    empty = scan(str(file), None, LIMIT)
    Session().turn("Go").write(file)

    assert (empty.status, scan(str(file), empty, LIMIT).status) == ("empty", "session")
