"""What the catalog knows of a session or of some other file. It holds no conversation text."""

from dataclasses import dataclass
from typing import Literal

from minerd.catalog.projects.place import Place
from minerd.harnesses.session import Snapshot, source_of

ListingStatus = Literal[
    "session",
    "unsupported",
    "own",  # A session of minerd's own making.
    "unusable",  # Its content is no use; `reason` says why.
    "unreadable",  # The system would not give its content. It is tried again by every query.
    "other",
    "foreign",  # The harness that `reason` names wrote it, and minerd does not read that one.
    "empty",  # It is named like a session. Harnesses leave such files behind, so it is no damage.
    "database",  # Each session in it has a listing of its own. No query returns this one.
]


@dataclass(slots=True)
class Listing:
    """One row of the catalog. Its lists stay packed, since a query may load 50,000 rows."""

    path: str
    status: ListingStatus
    identity: str = ""  # For a file, its device and inode.
    reason: str = ""
    key: str = ""  # It tells the session from the others in its database.
    archived_from: str = ""  # If only the archive has it, the source in which it was found.
    harness: str = ""
    session_id: str = ""
    project: str = ""  # This and the next two are its `Place`.
    address: str = ""
    main: str = ""
    branch: str = ""
    added: bytes = b""  # The worktrees that it made, as `projects/strays.py` packs them.
    header_time: int = 0
    length: int = 0
    damaged: int = 0
    damage: bytes = b"[]"  # JSON: line and reason of the first damaged records.
    cycle_starts: bytes = b""  # Packed 64-bit times.
    prompts: int = 0  # Those that a human wrote.
    started_by: str = ""
    # The fields from here on are loaded only to pin a selection.
    parent: str | None = None
    digest: str = ""
    end: str = ""
    entries: int = 0
    abandoned: bytes = b"[]"  # JSON: stretches of entries.
    fingerprints: bytes = b""  # Packed, one for each entry.
    imported: bytes = b""  # Entries that came from another harness, as `imports.py` packs them.
    long_prompts: bytes = b""  # Hashes of their text, as `templates.py` packs them.
    # The fields from here on are loaded only to keep the listing up to date.
    stamp: str = ""  # It changes whenever the session does.
    epochs: bytes = b"{}"  # JSON: the epoch under which each consumer saw all of the session.
    resume_state: bytes = b""  # A pickle: the session's own state, and each consumer's.

    @property
    def source(self) -> str:
        return source_of(self.path, self.key)

    @property
    def archived(self) -> bool:
        """Its harness has deleted it. It is read from the archive, as if it were still there."""
        return bool(self.archived_from)

    @property
    def name(self) -> str:
        """A fork names its parent by this."""
        return self.key or self.path.rpartition("/")[2]

    @property
    def place(self) -> Place:
        return Place(self.project, self.address, self.main)

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.identity, self.length, self.digest, self.end)

    @property
    def starts(self) -> memoryview:
        return memoryview(self.cycle_starts).cast("q")
