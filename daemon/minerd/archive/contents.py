"""Lists the files in the archive by their labels. It blocks."""

import os
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from minerd.archive.stored import ArchiveFolder
from minerd.catalog.archived import copied_names
from minerd.catalog.listing import Listing
from minerd.harnesses.copies import Label, copy_of, read_label
from minerd.harnesses.session import Unusable


class Copy(NamedTuple):
    file: str
    size: int
    is_earlier: bool  # A rewrite of its session dropped entries that it has.
    # It is made from the label, and its only cycles are the first and the last. If the label cannot
    # be read, it has only a path.
    session: Listing


def all_copies(folder: ArchiveFolder) -> list[Copy]:
    return [*_copies(folder.copies, is_earlier=False), *_copies(folder.earlier, is_earlier=True)]


def _copies(folder: str, *, is_earlier: bool) -> Iterator[Copy]:
    failures: list[OSError] = []
    found = copied_names(folder, failures)
    for name in (f"{above}/{name}" for above, names in found for name in sorted(names)):
        file, path = copy_of(name, folder), os.path.dirname(name) if is_earlier else name
        with suppress(FileNotFoundError):
            session = Listing(path, "unusable")
            with suppress(Unusable, PermissionError), open(file, "rb", 4096) as copy:
                session = _listing(path, read_label(copy))
            yield Copy(file, os.stat(file).st_size, is_earlier, session)
    if failures:  # `forget` must not say that it is done.
        raise failures[0]


def _listing(path: str, label: Label) -> Listing:
    return Listing(
        path,
        "session",
        harness=label["harness"],
        session_id=label["sessionId"],
        project=label["folder"],
        address=label["repository"],
        main=label["mainWorktree"],
        branch=label["branch"],
        header_time=label["began"],
        length=label["bytes"],
        cycle_starts=array("q", (label["firstCycle"], label["lastCycle"])).tobytes(),
    )
