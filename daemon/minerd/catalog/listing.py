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
    stamp: str = ""  # Changes whenever the file does.
    reason: str = ""
    harness: str = ""
    session_id: str = ""
    project: str = ""
    header_time: int = 0
    parent: str | None = None
    length: int = 0
    digest: str = ""
    entries: int = 0
    damaged: int = 0
    damage: bytes = b"[]"  # JSON: line and reason of the first damaged records.
    abandoned: bytes = b"[]"  # JSON: stretches of entries.
    cycle_starts: bytes = b""  # Packed 64-bit times.
    tapped: str = ""  # The epoch of the tap that saw all of it.
    # Those below are large or rarely needed, and are loaded only on request.
    fingerprints: bytes = b""  # Packed, one for each entry.
    bookmark: bytes = b""
    memo: bytes = b""  # The tap's.

    @property
    def starts(self) -> memoryview:
        return memoryview(self.cycle_starts).cast("q")
