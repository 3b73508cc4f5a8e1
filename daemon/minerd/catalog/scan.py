"""The inventory job: reads files, or what was appended to them, into listings."""

import os
import pickle
from array import array
from dataclasses import dataclass, replace

import orjson

from minerd.catalog.listing import Listing
from minerd.catalog.tap import Tap
from minerd.catalog.walk import identity_of, stamp_of, unreadable
from minerd.harnesses.digest import BLOCK_BYTES
from minerd.harnesses.file import NotASession, SessionFile, Unusable, open_session
from minerd.harnesses.tree import BranchedEarlier
from minerd_protocol import PROMPT_MARK

_DAMAGE_LISTED = 100
_PROMPTS = ("human", "prompt")


@dataclass(slots=True)
class ScanJob:
    files: list[tuple[str, Listing | None]]  # Each with its earlier listing, if it has grown.
    size: int
    max_line_bytes: int
    tap: Tap | None


def scan_files(job: ScanJob) -> tuple[list[Listing], Tap | None]:
    listings = (scan(path, earlier, job.max_line_bytes, job.tap) for path, earlier in job.files)
    return [listing for listing in listings if listing], job.tap


def scan(
    path: str, earlier: Listing | None, max_line_bytes: int, tap: Tap | None = None
) -> Listing | None:
    """None if the file has vanished."""
    try:
        info = os.stat(path)
        with open_session(path, max_line_bytes) as session:
            return _read(path, session, earlier, tap)
    except BranchedEarlier:
        return scan(path, None, max_line_bytes, tap)
    except NotASession:
        return Listing(path, "other", identity_of(info), stamp=stamp_of(info))
    except Unusable as error:
        return Listing(path, "unusable", identity_of(info), str(error), stamp=stamp_of(info))
    except FileNotFoundError:
        return None
    except OSError as error:
        return unreadable(path, error)
    except MemoryError:
        return Listing(path, "unreadable", reason="there was not enough memory to read it")


def _read(path: str, session: SessionFile, earlier: Listing | None, tap: Tap | None) -> Listing:
    header, identity = session.header, identity_of(session.stat)
    if (
        earlier
        and earlier.bookmark
        and earlier.identity == identity
        and session.resume(pickle.loads(earlier.bookmark))
    ):
        listing = replace(earlier)
    else:
        listing = Listing(
            path,
            "unsupported" if header.unsupported else "session",
            identity,
            reason=header.unsupported or "",
            harness=header.harness,
            session_id=header.session_id,
            project=header.project,
            header_time=header.time,
            parent=header.parent,
        )
    starts, fingerprints = array("q", listing.cycle_starts), array("Q", listing.fingerprints)
    damage = orjson.loads(listing.damage)
    entries = session.entries(fingerprints=True)
    for entry in tap.follow(path, header, entries, listing.memo) if tap else entries:
        fingerprints.append(entry.fingerprint)
        if entry.kind == "damaged":
            listing.damaged += 1
            if len(damage) < _DAMAGE_LISTED:
                damage.append((entry.line, entry.text))
        elif entry.kind == "bookkeeping" or entry.kind == "system":
            continue
        elif not starts or starts[-1] != entry.cycle_start:
            starts.append(entry.cycle_start)
        if entry.cycle == 1 and entry.kind in _PROMPTS and entry.text.startswith(PROMPT_MARK):
            listing.status = "own"
    # To resume, the last block is read again anyway.
    bookmark = session.bookmark() if session.length > BLOCK_BYTES else None
    listing.stamp = stamp_of(session.stat)
    listing.length, listing.digest = session.length, session.digest
    listing.entries = len(fingerprints)
    listing.damage = orjson.dumps(damage)
    listing.abandoned = orjson.dumps(orjson.loads(listing.abandoned) + session.abandoned())
    listing.cycle_starts, listing.fingerprints = starts.tobytes(), fingerprints.tobytes()
    listing.bookmark = pickle.dumps(bookmark) if bookmark else b""
    listing.memo = (
        tap.keep(resumable=bool(bookmark)) if tap and listing.status == "session" else b""
    )
    return listing
