"""What the catalog knows of one file. It holds no conversation text."""

from dataclasses import dataclass
from typing import Literal

Status = Literal[
    "session",
    "unsupported",
    "own",  # A session of minerd's own making.
    "unusable",  # Its content is no use; `reason` says why.
    "unreadable",  # The system would not give its content. It is tried again by every query.
    "other",
]


@dataclass(slots=True)
class Listing:
    path: str
    status: Status
    identity: str = ""  # Device and inode.
    reason: str = ""
    harness: str = ""
    session_id: str = ""
    project: str = ""
    header_time: int = 0
    length: int = 0
    damaged: int = 0
    damage: bytes = b"[]"  # JSON: line and reason of the first damaged records.
    cycle_starts: bytes = b""  # Packed 64-bit times.
    # From here on, loaded only to pin a selection.
    parent: str | None = None
    digest: str = ""
    entries: int = 0
    abandoned: bytes = b"[]"  # JSON: stretches of entries.
    fingerprints: bytes = b""  # Packed, one for each entry.
    # From here on, loaded only to keep the listing up to date.
    stamp: str = ""  # Changes whenever the file does.
    tapped: str = ""  # The epoch of the tap that saw all of it.
    bookmark: bytes = b""
    memo: bytes = b""  # The tap's.

    @property
    def starts(self) -> memoryview:
        return memoryview(self.cycle_starts).cast("q")
