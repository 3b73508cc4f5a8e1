"""A worker's job: it reads sessions, or what was added to them, into listings."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import orjson

from minerd.catalog import reading
from minerd.catalog.consumer import JobSinks, Sink
from minerd.catalog.listing import Listing
from minerd.catalog.walk import stamp_of, unreadable
from minerd.harnesses import unread as unread_harnesses
from minerd.harnesses.copies import DAMAGED, copy_of, read_label
from minerd.harnesses.file import (
    IsDatabase,
    IsSideFile,
    identity_of,
    open_archived,
    open_original,
    open_regular,
)
from minerd.harnesses.formats import DatabaseSession
from minerd.harnesses.known_formats import known_formats
from minerd.harnesses.session import NotASession, Session, Unusable


class ScanTarget(NamedTuple):
    path: str
    size: int
    earlier: Listing | None  # Its last listing, if that may spare some reading.
    in_database: DatabaseSession | None = None
    archived: bool = False

    @property
    def key(self) -> str:
        return self.in_database.key if self.in_database else ""


@dataclass(slots=True)
class ScanJob:
    max_line_bytes: int
    sinks: dict[str, Sink]
    targets: list[ScanTarget] = field(default_factory=list)
    size: int = 0


class DatabaseContents(NamedTuple):
    stamp: str  # It was taken first, so the sessions are at least as new.
    sessions: list[DatabaseSession]


class ScanResult(NamedTuple):
    listings: list[Listing]
    databases: dict[str, DatabaseContents]  # By path. Later jobs read their sessions.
    # Each consumer is in one of these two, by its name.
    committed: dict[str, object]
    failures: dict[str, Any]


def scan_all(job: ScanJob) -> ScanResult:
    sinks, listings, databases = JobSinks(job.sinks), [], {}
    for target in job.targets:
        path, earlier, limit = target.path, target.earlier, job.max_line_bytes
        if target.archived:
            listing = _scan_archived(path, earlier, limit, sinks)
        else:
            listing = scan(path, earlier, limit, sinks, target.in_database)
        if listing and listing.status == "database":
            format = known_formats().databases[listing.harness]
            try:
                stamp = format.stamp(target.path)
                databases[target.path] = DatabaseContents(stamp, [*format.sessions(target.path)])
            except (Unusable, OSError) as error:
                # With no stamp it is tried again, since a write to its log alone may mend it.
                listing = _failed(listing, error)
        if listing:
            listings.append(listing)
    return ScanResult(listings, databases, sinks.commit(), sinks.failures)


def scan(
    path: str,
    earlier: Listing | None,
    max_line_bytes: int,
    sinks: JobSinks | None = None,
    in_database: DatabaseSession | None = None,
) -> Listing | None:
    """None if the session has vanished."""
    sinks, key = sinks or JobSinks({}), in_database.key if in_database else ""
    unread = Listing(path, "other", key=key, epochs=orjson.dumps(sinks.epochs))
    try:
        if in_database:
            unread.stamp = in_database.stamp
        else:
            info = os.stat(path)
            unread.identity, unread.stamp = identity_of(info), stamp_of(info)
            if not info.st_size and path.endswith(".jsonl"):
                unread.status = "empty"
        return _read(partial(open_original, path, max_line_bytes, key=key), unread, earlier, sinks)
    except IsSideFile:
        sinks.retract(path, max_line_bytes)
        return replace(unread, epochs=orjson.dumps(sinks.epochs))
    except IsDatabase as database:
        return Listing(path, "database", unread.identity, harness=database.harness)
    except (NotASession, Unusable, OSError, MemoryError) as error:
        if isinstance(error, NotASession | Unusable) and not key and (title := _foreign(path)):
            return replace(unread, status="foreign", reason=title)
        return _failed(unread, error)


def _foreign(path: str) -> str | None:
    with suppress(NotASession, OSError), open_regular(path) as file:
        return unread_harnesses.harness_of(
            path, os.pread(file.fileno(), unread_harnesses.OPENING_BYTES, 0)
        )
    return None


def _scan_archived(
    path: str, earlier: Listing | None, max_line_bytes: int, sinks: JobSinks
) -> Listing | None:
    unread, source = (
        Listing(path, "other", epochs=orjson.dumps(sinks.epochs)),
        os.path.dirname(path),
    )
    try:
        with open(copy_of(path), "rb") as copy:
            unread.stamp = stamp_of(os.fstat(copy.fileno()))
            source = read_label(copy)["source"]
        listing = _read(partial(open_archived, path, max_line_bytes), unread, earlier, sinks)
    except NotASession:  # It was one when it was copied.
        listing = replace(unread, status="unusable", reason=DAMAGED)
    except (Unusable, OSError, MemoryError) as error:
        if not (failed := _failed(unread, error)):
            return None
        listing = failed
    listing.archived_from = source
    return listing


def _read(
    open_it: Callable[[], AbstractContextManager[Session]],
    unread: Listing,
    earlier: Listing | None,
    sinks: JobSinks,
) -> Listing:
    if earlier and (earlier.resume_state or earlier.stamp == unread.stamp):
        # Whatever goes wrong with what was cached, a read from the start is still right.
        with suppress(Exception), open_it() as session:
            if listing := reading.read_again(session, earlier, unread.stamp, sinks):
                return listing
    with open_it() as session:
        return reading.read_whole(session, unread.path, unread.key, unread.stamp, sinks)


def _failed(unread: Listing, error: Exception) -> Listing | None:
    if isinstance(error, FileNotFoundError):
        return None
    if isinstance(error, OSError):
        return unreadable(unread.path, error, unread.key)
    if isinstance(error, MemoryError):
        reason = "there was not enough memory to read it"
        return Listing(unread.path, "unreadable", reason=reason, key=unread.key)
    if isinstance(error, Unusable):
        unread.status, unread.reason, unread.harness = "unusable", str(error), ""
    return unread
