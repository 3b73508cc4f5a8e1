import errno
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from minerd.catalog.scan import scan
from minerd.catalog.walk import unreadable, walk
from support.history import Session

NOBODY = 65534


@contextmanager
def without_privileges():
    """Root may read anything."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.fixture
def open_folder():
    """Unlike `tmp_path`, any user may enter it."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


def test_links_are_followed_but_loops_dead_ends_and_fifos_are_not(tmp_path):
    source = tmp_path / "source"
    Session().write(source / "deep/er/a.jsonl")
    Session().write(tmp_path / "elsewhere/b.jsonl")
    (source / "linked").symlink_to(tmp_path / "elsewhere")
    (source / "deep/up").symlink_to(source)
    (source / "itself").symlink_to("itself")
    (source / "dead").symlink_to("nowhere")
    os.mkfifo(source / "fifo.jsonl")

    found = [item.path for item in walk(str(source))]

    assert found == [f"{source}/deep/er/a.jsonl", f"{source}/linked/b.jsonl"]


def test_a_file_that_vanishes_during_the_walk_is_passed_over(tmp_path):
    _, second, third = (Session().write(tmp_path / name) for name in "abc")
    walking = walk(str(tmp_path))
    next(walking)
    second.unlink()

    assert [item.path for item in walking] == [str(third)]


def test_a_folder_that_cannot_be_entered_is_reported(open_folder):
    (open_folder / "locked").mkdir(0)

    with without_privileges():
        [item] = walk(str(open_folder))

    assert (item.path, item.status) == (f"{open_folder}/locked", "unreadable")


def test_a_file_that_cannot_be_read_is_reported_and_left_to_be_tried_again(open_folder):
    path = Session().write(open_folder / "s.jsonl")
    path.chmod(0)

    with without_privileges():
        listing = scan(str(path), None, 1024)

    assert (listing.reason, listing.stamp) == ("it cannot be read: Permission denied", "")


def test_a_name_that_is_not_utf8_is_reported(tmp_path):
    Session().write(tmp_path / os.fsdecode(b"caf\xe9.jsonl"))

    [item] = walk(str(tmp_path))

    assert (item.path, item.status) == (f"{tmp_path}/caf\ufffd.jsonl", "unreadable")


def test_running_out_of_descriptors_fails_the_query_instead_of_shrinking_its_answer():
    with pytest.raises(OSError, match="Too many"):
        unreadable("s.jsonl", OSError(errno.EMFILE, "Too many open files"))
