"""Which of the archive's copies stand in for a session. All of it blocks.

A copy is listed only while its original is gone, and then under the original's path. That of a
session in a database is its source, `PATH#KEY`.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from minerd.catalog.listing import Listing
from minerd.catalog.walk import FoundFile, stamp_of, unreadable
from minerd.harnesses.copies import SUFFIX, copy_of
from minerd.harnesses.known_formats import known_formats
from minerd.harnesses.session import Unusable, under

_USUAL_RATIO = 5  # An unpacked size only spreads the work and drives the progress bar.


def copied_names(folder: str, failures: list[OSError]) -> Iterator[tuple[str, set[str]]]:
    """Each folder that had originals, with their names. `failures` gets what cannot be listed."""

    def note(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            failures.append(error)

    for below, _, names in os.walk(folder, onerror=note):
        if copied := {name[: -len(SUFFIX)] for name in names if name.endswith(SUFFIX)}:
            yield below.removeprefix(folder), copied


def is_gone(path: str) -> bool:
    """A crash can leave a file empty. One that may not be looked at is not known to be gone."""
    try:
        return not os.stat(path).st_size
    except (FileNotFoundError, NotADirectoryError):
        return not _is_in_database(path)
    except OSError:
        return False


def _is_in_database(source: str) -> bool:
    path, _, key = source.rpartition("#")
    if not os.path.isfile(path):
        return False
    for name, format in known_formats().databases.items():
        try:
            if key in _keys(name, path, format.stamp(path)):
                return True
        except OSError:
            return True
    return False


@lru_cache(16)
def _keys(harness: str, path: str, _stamp: str) -> Collection[str]:
    try:
        return known_formats().databases[harness].keys(path)
    except Unusable:  # It is damaged, or another harness's.
        return ()


def stand_ins(folder: str, empty: Iterable[str]) -> tuple[list[FoundFile], list[Listing]]:
    """Also returns what could not be looked at, which must not hold up the rest of history.

    Every query runs this, so it goes by names alone, and is told which files are empty.
    """
    found: list[FoundFile] = []
    failures: list[OSError] = []
    gone = {path for path in empty if is_gone(path)}
    for above, names in copied_names(folder, failures):
        gone.update(f"{above}/{name}" for name in _missing(above or "/", names))
    for path in sorted(gone):
        try:
            info = os.stat(copy_of(path, folder))
            found.append(FoundFile(path, stamp_of(info), info.st_size * _USUAL_RATIO))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            failures.append(error)
    return found, [unreadable(error.filename, error) for error in failures]


def _missing(folder: str, names: set[str]) -> set[str]:
    try:
        with os.scandir(folder) as entries:
            missing = names - {entry.name for entry in entries if entry.is_file()}
    except OSError:
        return {name for name in names if is_gone(os.path.join(folder, name))}
    return {name for name in missing if "#" not in name or not _is_in_database(f"{folder}/{name}")}


def with_archived(
    on_disk: list[Listing], archived: Sequence[Listing], roots: Iterable[Path]
) -> list[Listing]:
    """A copy belongs to the sources that its original was in. If the folder in which it was found
    is gone too, or is not known, no caller can name that, and so it belongs to all."""
    is_below, exists = under(*map(str, roots)), cache(os.path.lexists)
    taken = {item.source for item in on_disk if item.harness}
    wanted = [
        item
        for item in archived
        if item.path not in taken and (is_below(item.path) or not exists(item.archived_from))
    ]
    moved = moves(wanted, on_disk)
    kept = {item.path: item for item in wanted if item.path not in moved}
    return [*(item for item in on_disk if item.source not in kept), *kept.values()]


def moves(archived: Sequence[Listing], on_disk: Iterable[Listing]) -> dict[str, Listing]:
    """By its old path, where each archived session is that was moved or packed, and not deleted."""
    ids, gone = {item.session_id for item in archived}, {item.path for item in archived}
    alike: defaultdict[tuple[str, int], list[Listing]] = defaultdict(list)
    for item in on_disk:
        # One that was deleted between the two looks is in both lists, and carries nothing on.
        if item.harness and item.session_id in ids and item.path not in gone:
            alike[item.session_id, item.header_time].append(item)
    return {
        old.path: new
        for old in archived
        for new in alike[old.session_id, old.header_time]
        if _carries_on(new, old)
    }


def _carries_on(new: Listing, old: Listing) -> bool:
    """A fork may begin as its parent does, id and all, but it is another file by another name."""
    is_renamed = new.identity.rpartition(":")[2] == old.identity.rpartition(":")[2]
    return (
        (is_renamed or plain_name(new.path) == plain_name(old.path))
        and new.length >= old.length
        and new.cycle_starts.startswith(old.cycle_starts)
    )


def plain_name(path: str) -> str:
    """It stays when a harness moves the file or packs it."""
    return os.path.basename(path).removesuffix(SUFFIX)
