"""Which session a copied entry belongs to."""

import os
from pathlib import Path

import orjson

from minerd.catalog.pins import mask, pin, stretches
from minerd.catalog.stored_pins import from_stored, to_stored
from support.history import Session


def copies(*listings):
    return {os.path.basename(item.source): item.copies for item in pin(listings)}


def test_an_entry_belongs_to_the_ancestor_whatever_the_headers_times_say(listed):
    parent = Session().turn("one")
    child = parent.fork(parentSession="/moved/z", timestamp="2020-01-02T00:00:00Z").turn("two")
    grandchild = child.fork(branchedFrom="/moved/y", timestamp="2020-01-01T00:00:00Z").turn("3")

    found = copies(listed(grandchild, "x"), listed(child, "y"), listed(parent, "z"))

    assert found == {"z": [], "y": [[1, 2]], "x": [[1, 4]]}


def test_without_an_ancestor_it_belongs_to_the_earliest_header_then_the_smallest_path(listed):
    original = Session().turn("one")

    found = copies(listed(original.fork(), "a"), listed(original, "c"), listed(original, "b"))

    assert found == {"b": [], "c": [[1, 2]], "a": [[1, 2]]}


def test_forks_of_a_parent_that_is_not_selected_count_its_entries_once(listed):
    parent = Session().turn("one")
    forks = [listed(parent.fork(parentSession="gone").turn(name, name), name) for name in "ab"]

    assert copies(*forks) == {"a": [], "b": [[1, 2]]}


def test_a_copy_is_known_under_new_ids(listed):
    original = Session().turn("one")
    renamed = original.fork()
    renamed.records[1:] = [
        {**r, "id": f"new{r['id']}", "parentId": "x"} for r in renamed.records[1:]
    ]

    assert copies(listed(original, "a"), listed(renamed, "b"))["b"] == [[1, 2]]


def test_an_export_whose_header_is_newer_than_its_entries_owns_them(listed):
    assert copies(listed(Session().turn("one").at("2027-01-01T00:00Z").fork(), "a")) == {"a": []}


def test_a_turn_written_twice_in_one_file_counts_once(listed):
    session = Session().turn("one")
    session.records *= 2

    assert copies(listed(session, "a")) == {"a": [[4, 5]]}


def test_sessions_that_name_each_other_as_parent_still_have_one_owner(listed):
    first = Session(parentSession="b").turn("one")

    found = copies(listed(first, "a"), listed(first.fork(parentSession="a"), "b"))

    assert sorted(found.values()) == [[], [[1, 2]]]


def test_stretches_and_masks_stand_for_the_same_numbers():
    assert stretches([1, 2, 2, 3, 5]) == [[1, 3], [5, 5]]
    assert list(mask([[1, 3], [5, 5]], 7)) == [0, 1, 1, 1, 0, 1, 0]


def test_the_released_pins_are_stored_again_byte_for_byte():
    files = list(Path(__file__).parents[1].glob("released/*/runs/*/selection.json"))
    stored = [each for file in files for each in orjson.loads(file.read_bytes())["files"]]

    assert stored
    assert orjson.dumps([to_stored(from_stored(each)) for each in stored]) == orjson.dumps(stored)
